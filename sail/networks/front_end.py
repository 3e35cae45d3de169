"""The features that an embedding model takes, by its shape and by sherpa-onnx's metadata."""

from collections.abc import Mapping, Sequence

import numpy as np

from sail.arrays import Floats
from sail.errors import SailError
from sail.features.filterbank import Filterbank
from sail.io.audio import SAMPLE_RATE
from sail.networks.engine import ModelError

_USUAL_BINS, _USUAL_FRAME_MS = 80, 25.0
_WINDOWS = {"3d-speaker": "povey", "wespeaker": "hamming"}  # by the toolkit that trained the model
# What the metadata must say, if it has the key. `normalize_samples` is only a gain, which the mean removes.
_FIXED = {"sample_rate": SAMPLE_RATE, "window_stride_ms": 10, "feature_normalize_type": "global-mean"}


def filterbank_for(input_shape: Sequence[int | None], metadata: Mapping[str, str]) -> Filterbank:
    for key, value in _FIXED.items():
        if metadata.get(key, str(value)).removesuffix(".0") != str(value):
            raise ModelError(f"its metadata gives {key} as {metadata[key]!r}, and only {value} is supported")
    toolkit = metadata.get("framework", "3d-speaker").lower()
    if toolkit == "nemo":
        raise ModelError("its metadata says that it takes NeMo's features, which are not Kaldi's")
    try:
        bins = input_shape[-1] or int(metadata.get("feat_dim", _USUAL_BINS))
        if not 20 <= bins <= 120:
            raise ModelError(f"its last axis has size {bins}, which is no number of mel bins")
        window = metadata.get("window_type", _WINDOWS.get(toolkit, "povey"))
        return Filterbank(bins, float(metadata.get("window_size_ms", _USUAL_FRAME_MS)), window)
    except (ValueError, SailError) as error:
        raise ModelError(f"its metadata asks for features that cannot be made ({error})") from error


def normalised(log_energies: Floats, floor: float) -> Floats:
    """ln(e + floor × mean power of a frame) for each band's energy e, less its mean over time."""
    energies = np.exp(log_energies)
    logs: Floats = np.log(energies + floor * energies.sum() / len(energies))
    logs -= logs.mean(axis=0)
    return logs
