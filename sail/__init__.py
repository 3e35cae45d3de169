"""SAIL: who spoke when."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sail.api import Diarizer, diarize
    from sail.errors import Cancelled, SailError
    from sail.results.diarization import Diarization
    from sail.scoring.corpus import score
    from sail.streaming.stream import Stream
    from sail.turns import Turn

__version__ = "0.2.0"
__all__ = ["Cancelled", "Diarization", "Diarizer", "SailError", "Stream", "Turn", "diarize", "score"]

_HOMES = {
    "Cancelled": "errors",
    "Diarization": "results.diarization",
    "Diarizer": "api",
    "SailError": "errors",
    "Stream": "streaming.stream",
    "Turn": "turns",
    "diarize": "api",
    "score": "scoring.corpus",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `sail --help` waits for no library."""
    if name not in _HOMES:
        raise AttributeError(f"module 'sail' has no attribute {name!r}")
    return getattr(importlib.import_module(f"sail.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
