"""The pretrained models' files: the one given, the one in the folder SAIL_MODELS, or a pinned download."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path

from sail.errors import SailError
from sail.networks.hub import Download, DownloadError, Patience

log = logging.getLogger(__name__)

DOWNLOADS = {
    "segmentation": Download(
        "onnx-community/pyannote-segmentation-3.0",
        "733a93b6473d019a773298e08cefa686894b1854",
        "onnx/model.onnx",
        5_986_908,
        "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
    ),
    "embedding": Download(
        "csukuangfj/speaker-embedding-models",
        "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
        "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
        28_281_164,
        "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    ),
}
# What a model's file may be called in SAIL_MODELS, best first. The second is for a copy from the hub.
_FILE_NAMES = {
    "segmentation": ("segmentation.onnx", "model.onnx", "*segmentation*.onnx"),
    "embedding": ("embedding.onnx", DOWNLOADS["embedding"].file, "*campplus*.onnx"),
}
_NEEDED = Patience(answer=20, transfer=None)
_OPTIONAL = Patience(answer=4, transfer=15)

# Why a download that the default system wanted has failed. One process waits for it only once.
_failures: dict[Download, str] = {}


def models_folder() -> Path | None:
    named = os.environ.get("SAIL_MODELS")
    return Path(os.path.expanduser(named)) if named else None


def on_disk(name: str, given: Path | None) -> Path | None:
    """The file of the model `segmentation` or `embedding`, if there is one. It never touches the network."""
    if given is None:
        return _in_folder(name) or DOWNLOADS[name].cached()
    if not given.is_file():
        raise SailError(f"{given}: no such file, given as --{name}-model")
    return given


def locate(name: str, given: Path | None) -> Path:
    """Like `on_disk`, but a model that is not there is downloaded."""
    try:
        return on_disk(name, given) or DOWNLOADS[name].fetch(_NEEDED)
    except DownloadError as error:
        raise SailError(
            f"{_missing(name, str(error))}. Get {DOWNLOADS[name]} (revision {DOWNLOADS[name].revision}) "
            f"and {_how_to_give(name)}. The system sail_plus needs no model"
        ) from error


def default_system(given: Mapping[str, Path | None]) -> str:
    """`neural`, or `hybrid` if the embedding model cannot be had within seconds."""
    wanted = DOWNLOADS["embedding"]
    if on_disk("embedding", given.get("embedding")):
        return "neural"
    if wanted not in _failures:
        try:
            wanted.fetch(_OPTIONAL)
            return "neural"
        except DownloadError as error:
            _failures[wanted] = str(error)
    log.warning(
        f"using the system hybrid, not the more accurate neural: {_missing('embedding', _failures[wanted])}. "
        f"Run `sail models --download`, or get the file that it names and {_how_to_give('embedding')}"
    )
    return "hybrid"


def _in_folder(name: str) -> Path | None:
    if not (folder := models_folder()):
        return None
    for pattern in _FILE_NAMES[name]:
        found = sorted(path for path in folder.glob(pattern) if path.is_file() and path.name[0] != ".")
        if len(found) > 1:
            names = " and ".join(path.name for path in found)
            raise SailError(f"{folder} (SAIL_MODELS) has {names}; name the one to use {name}.onnx")
        if found:
            return found[0]
    return None


def _missing(name: str, cause: str) -> str:
    place = f"in {models_folder()}" if models_folder() else "on disk"
    return f"the {name} model is not {place}, and its download failed ({cause})"


def _how_to_give(name: str) -> str:
    return f"pass it as --{name}-model FILE or put it in the folder SAIL_MODELS as {name}.onnx"
