"""The hash of a recording's audio, by which its stored results are named."""

from sail.io.audio import Audio, AudioFile, AudioPipe

from ..cache.fingerprints import FileDigests, code_digest, digest
from .descriptions import described, parts_of


def audio_key(audio: Audio, files: FileDigests) -> str:
    """Of the contents of its files, and of what is done with them. Where the files lie does not count."""
    if isinstance(audio, AudioFile) and audio == AudioFile(audio.path):
        return files.of_file(audio.path)
    parts = list(parts_of(audio))
    commands = [files.of_command(part.command) for part in parts if isinstance(part, AudioPipe)]
    code = code_digest(*sorted({type(part).__module__ for part in parts}))
    return digest(described(audio, files.of_file), commands, code)
