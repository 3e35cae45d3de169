"""The built-in corpus: the `sim` recipe over six synthetic voices that ship with the package.

recipes/demo/README.md credits the voices, and recipes/demo/make_voices.py made them.
"""

from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any

from sail.dataset import Dataset
from sail.errors import SailError
from sail.io.audio import KeptAudio
from sail.simulation import Voice

from .sim import simulate
from .speakers import find_voices


def prepare(corpus_dirs: list[Path], scratch: Path, **settings: Any) -> Dataset:
    if corpus_dirs:
        raise SailError(
            "the demo has its own audio and takes no --corpus-dir; "
            "name a recipe for that folder, such as --corpus custom"
        )
    dataset = simulate(voice_bank(), scratch, **settings)
    return replace(dataset, notes=("The voices are synthetic (Piper text-to-speech).", *dataset.notes))


def voice_bank() -> list[Voice]:
    """The six voices, by name. A clip is decoded when it is first needed, and then kept."""
    folder = Path(str(resources.files("sail.recipes") / "demo" / "voices"))
    return [Voice(voice.name, tuple(map(KeptAudio, voice.sources))) for voice in find_voices([folder])]
