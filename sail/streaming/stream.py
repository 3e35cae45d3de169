"""`sail.Stream`: audio in as it arrives, and turns out a fixed time later."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from sail.api import chosen_config
from sail.arrays import Floats
from sail.config import SystemConfig, warn_of_unused
from sail.errors import SailError
from sail.inputs import as_array, as_path, checked_overrides, model_paths
from sail.io.resampling import Resampler
from sail.io.samples import SAMPLE_RATE, check_finite, checked_rate, full_scale
from sail.pipeline import warn_if_too_few
from sail.results.diarization import File
from sail.settings import instantiate
from sail.streaming.online import LATENCIES, OnlineDiarizer
from sail.streaming.system import is_streaming, streamable
from sail.system import SpeakerBounds
from sail.turns import Turn

if TYPE_CHECKING:
    from sail.voices.naming import KnownSpeakers

_NAME = "the stream"
_MOST_CHANNELS = 64


class Stream:
    """Diarizes one stream of audio. `push` and `close` each give the turns that have become final.

    What is said about a time depends on no audio that is more than `latency` seconds later (by default 2),
    and is never taken back. The other keywords are those of `sail.diarize`. Use one thread at a time.
    """

    def __init__(
        self,
        system: File | None = None,
        *,
        latency: float | None = None,
        sample_rate: int = SAMPLE_RATE,
        num_speakers: int | None = None,
        min_speakers: int | None = None,
        max_speakers: int | None = None,
        voices: File | None = None,
        settings: File | None = None,
        overrides: Mapping[str, Any] | None = None,
        segmentation_model: File | None = None,
        embedding_model: File | None = None,
    ) -> None:
        self._bounds = SpeakerBounds.of(num_speakers, min_speakers, max_speakers)
        self._chunks = _Chunks(int(checked_rate(sample_rate, _NAME)))
        overrides = checked_overrides(overrides)
        if latency is not None:
            LATENCIES.check("latency", latency)
            overrides = {**overrides, "system.latency": float(latency)}
        given = model_paths(segmentation_model, embedding_model)
        offline, streaming = _configs(chosen_config(system, settings, given), overrides)
        warn_of_unused({**given, "embedding": None} if voices else given, [offline])
        own = streaming.parts()["system"]
        self.system, self.latency, online = offline.name, own["latency"], instantiate(own["online"])
        known: KnownSpeakers | None = None
        if voices is not None:
            from sail.voices import naming

            known = naming.KnownSpeakers.open(as_path(voices, "voices"), given["embedding"])
        cascade = streamable(offline.build(given), offline.name)
        self._diarizer: OnlineDiarizer | None = OnlineDiarizer(
            online, self.latency, cascade, self._bounds, known
        )
        self._heard: dict[str, Turn] = {}  # a turn of each speaker

    def push(self, samples: ArrayLike | bytes) -> list[Turn]:
        """The next audio, of any length: an array, or the bytes of mono 16-bit little-endian PCM.

        An array holds floats from -1 to 1, or integers at full scale. Several channels are mixed.
        """
        if self._diarizer is None:
            raise SailError("the stream is closed, and takes no more audio")
        return self._noted(self._diarizer.push(self._chunks.push(samples)))

    def close(self) -> list[Turn]:
        """End the stream, and give its last turns."""
        diarizer, self._diarizer = self._diarizer, None
        if diarizer is None:
            return []
        turns = self._noted(diarizer.push(self._chunks.flush()) + diarizer.close())
        warn_if_too_few(list(self._heard.values()), self._bounds, _NAME)
        return turns

    def _noted(self, turns: list[Turn]) -> list[Turn]:
        self._heard |= {turn.speaker: turn for turn in turns}
        return turns


class _Chunks:
    """From a caller's chunks to 16 kHz mono."""

    def __init__(self, rate: int) -> None:
        self._resampler, self._odd_byte = Resampler(rate), b""
        self._channel_axis: int | None = None  # from the first chunk; a later one may be very short

    def push(self, chunk: ArrayLike | bytes) -> Floats:
        if isinstance(chunk, bytes | bytearray):
            data = self._odd_byte + chunk
            chunk, self._odd_byte = np.frombuffer(data, "<i2", len(data) // 2), data[len(data) // 2 * 2 :]
        array = as_array(chunk)
        if array.ndim not in (1, 2) or array.dtype.kind not in "fiu":
            raise SailError(f"a stream takes an array of samples, or the bytes of PCM, not {chunk!r:.100}")
        samples = full_scale(array)
        check_finite(samples, _NAME)
        if samples.ndim == 2 and samples.size:
            if self._channel_axis is None:
                self._channel_axis = int(samples.shape[1] <= _MOST_CHANNELS)
            samples = samples.mean(axis=self._channel_axis, dtype=np.float64).astype(np.float32)
        return self._resampler.push(samples.ravel())

    def flush(self) -> Floats:
        return self._resampler.flush()


def _configs(chosen: SystemConfig, overrides: Mapping[str, Any]) -> tuple[SystemConfig, SystemConfig]:
    """The offline system and its streaming form, from either one, each with its own overrides."""
    if is_streaming(chosen):
        offline, streaming = SystemConfig.load(chosen.system["cascade"]), chosen
    else:
        offline = chosen
        streaming = SystemConfig.load("neural_stream" if "embedding" in chosen.models else "hybrid_stream")
    own = {
        key: overrides[key] for key in overrides if str(key).startswith(("system.latency", "system.online."))
    }
    rest = {key: overrides[key] for key in overrides if key not in own}
    return offline.updated(rest), streaming.updated(own)
