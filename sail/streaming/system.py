"""A streaming system as a row of a recipe: it gets a finished recording as if that were arriving."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sail.config import SystemConfig
from sail.errors import SailError
from sail.networks.runtime import Runtime
from sail.pipeline import Cascade
from sail.streaming.online import LATENCIES, Online, OnlineDiarizer
from sail.system import System, SystemInput
from sail.turns import Turn, fitted_to_speech, merged


@dataclass(frozen=True)
class StreamingSystem:
    cascade: str  # the offline system whose parts it runs: a name, or a file
    latency: float
    online: Online
    runtime: Runtime
    segmentation_model: Path
    embedding_model: Path | None = None

    def __post_init__(self) -> None:
        LATENCIES.check("latency", self.latency)
        _ = self._cascade  # one that cannot stream is refused now

    def __call__(self, recording: SystemInput) -> list[Turn]:
        diarizer = OnlineDiarizer(self.online, self.latency, self._cascade, recording.bounds)
        turns = [turn for block in recording.audio.blocks() for turn in diarizer.push(block)]
        turns = merged(turns + diarizer.close())
        return turns if recording.speech is None else fitted_to_speech(turns, recording.speech)

    @cached_property
    def _cascade(self) -> Cascade:
        config = SystemConfig.load(self.cascade)
        config = config.updated({"device": self.runtime.device, "optimise": self.runtime.optimise})
        models = {"segmentation": self.segmentation_model, "embedding": self.embedding_model}
        return streamable(config.build(models), config.name)


def streamable(system: System, name: str) -> Cascade:
    if not (isinstance(system, Cascade) and OnlineDiarizer.can_run(system)):
        raise SailError(
            f"the system {name} cannot stream; choose neural or hybrid, or a file that keeps their network, "
            "clusterer and refiner"
        )
    return system


def is_streaming(config: SystemConfig) -> bool:
    return config.system.get("_target_") == f"{StreamingSystem.__module__}.{StreamingSystem.__name__}"
