"""Speech on which a model's faster form is compared with the model: two voices of the demo recipe."""

from importlib import resources
from pathlib import Path

import numpy as np

from sail.arrays import Floats
from sail.io.audio import SAMPLE_RATE, AudioFile, read_samples
from sail.networks.engine import Engine
from sail.networks.front_end import filterbank_for, normalised

_VOICES = ("john", "kristin")
_WINDOW = 10 * SAMPLE_RATE
_FRAMES = (60, 230, 450)  # of one, two and three of CAM++'s segments, the last of which is not full
_FLOOR = 1e-7


def probes(role: str, engine: Engine) -> list[Floats]:
    """Batches of one input each."""
    folder = Path(str(resources.files("sail.recipes")), "demo", "voices")
    voices = [read_samples(AudioFile(folder / name / "1.opus"))[: _WINDOW // 2] for name in _VOICES]
    speech = np.concatenate(voices)
    if role == "segmentation":
        sounds = (speech, speech + np.roll(speech, _WINDOW // 3))  # in turn, and both at once
        return [np.resize(sound, (1, 1, engine.input_shape[2] or _WINDOW)) for sound in sounds]
    features = filterbank_for(engine.input_shape, engine.metadata)(speech)[0]
    lengths = [engine.input_shape[1]] if engine.input_shape[1] else _FRAMES
    return [normalised(features[100 : 100 + length], _FLOOR)[None] for length in lengths]
