"""The hash of a recording's audio, by which its stored results are named."""

from sail.io.audio import Audio, AudioFile, AudioPipe
from sail.settings import part_defaults

from ..cache.fingerprints import FileDigests, code_digest, digest
from .descriptions import described, parts_of


def audio_key(audio: Audio, files: FileDigests) -> str:
    """Of the contents of its files, and of what is done with them. Where the files lie does not count."""
    if isinstance(audio, AudioFile) and audio == AudioFile(audio.path):
        return files.of_file(audio.path)
    parts = list(parts_of(audio))
    commands = [files.of_command(part.command) for part in parts if isinstance(part, AudioPipe)]
    return digest(described(audio, files.of_file), commands, [class_digest(type(part)) for part in parts])


def class_digest(kind: type) -> str:
    """Of the code of a kind of audio, and of the settings of its module."""
    module = kind.__module__
    settings = {name: values for name, values in part_defaults().items() if name.startswith(f"{module}.")}
    return digest(code_digest(module), settings)
