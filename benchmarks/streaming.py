"""Accuracy and speed of live diarization at several latencies, and its cost over many hours.

python benchmarks/streaming.py RECORDING... [--embedding-model FILE] [--latencies 0.5 1 2 5] [--seconds N]
python benchmarks/streaming.py RECORDING --hours 10

Each recording needs its .rttm and .uem beside it. With --hours the first one is played in a loop. The
networks cost the same in each step, so their answers are then kept from its first round. All else runs.
"""

import argparse
import resource
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from labelled import labelled_file

import sail
from sail.activity.network import SegmentationNetwork
from sail.arrays import Floats
from sail.config import SystemConfig
from sail.features.frames import HOP
from sail.io.audio import SAMPLE_RATE, AudioFile, read_samples
from sail.settings import instantiate
from sail.streaming.online import Online, OnlineDiarizer
from sail.streaming.system import streamable
from sail.system import SpeakerBounds
from sail.turns import Turn, merged


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("recordings", type=Path, nargs="+")
    parser.add_argument("--systems", nargs="+", default=["neural", "hybrid"])
    parser.add_argument("--embedding-model", type=Path)
    parser.add_argument("--latencies", type=float, nargs="+", default=[0.5, 1, 2, 5])
    parser.add_argument("--seconds", type=int, default=10**6, help="only the start of each recording")
    parser.add_argument("--hours", type=float)
    options = parser.parse_args()
    audio = {
        path: read_samples(AudioFile(path))[: options.seconds * SAMPLE_RATE] for path in options.recordings
    }
    for system in options.systems:
        model = options.embedding_model if system == "neural" else None
        if options.hours:
            _endurance(system, model, audio[options.recordings[0]], options.hours)
        else:
            _accuracy(system, model, audio, options.latencies)


def _accuracy(system: str, model: Path | None, audio: dict[Path, Floats], latencies: list[float]) -> None:
    diarizer = sail.Diarizer(system, embedding_model=model, nj=1)
    offline = {path: list(diarizer(samples, SAMPLE_RATE)) for path, samples in audio.items()}
    print(f"{system}, offline: {_scored(offline, audio)}", flush=True)
    for latency in latencies:
        step, turns, times = _online(system).schedule(latency).step * HOP, {}, []
        for path, samples in audio.items():
            stream, parts = sail.Stream(system, latency=latency, embedding_model=model), []
            for first in range(0, len(samples), step):
                began = time.process_time()
                parts += stream.push(samples[first : first + step])
                times.append(time.process_time() - began)
            turns[path] = merged(parts + stream.close())
        shares = np.array(times) * SAMPLE_RATE / step
        print(
            f"{system}, {latency:g} s: {_scored(turns, audio)}; {1 / shares.mean():.1f} times real time; "
            f"99% of steps take under {np.percentile(shares, 99):.2f} of their length",
            flush=True,
        )


def _scored(turns: dict[Path, list[Turn]], audio: dict[Path, Floats]) -> str:
    references, regions = {}, {}
    for path, samples in audio.items():
        labelled = labelled_file(path)
        references[path.stem] = labelled.reference.turns
        regions[path.stem] = labelled.uem.clip(0, len(samples) / SAMPLE_RATE)
    score = sail.score(references, {path.stem: each for path, each in turns.items()}, regions)
    return (
        f"full DER {score.der:.1f}, confusion {score.confusion:.1f}, "
        f"{score.hypothesis_speakers} labels for {score.reference_speakers} speakers"
    )


def _endurance(system: str, model: Path | None, samples: Floats, hours: float) -> None:
    cascade = streamable(SystemConfig.load(system).build({"embedding": model}), system)
    cascade = replace(cascade, network=_RememberingNetwork(**vars(cascade.network)))
    online = _online(system)
    if online.cutter.embed_once:
        cascade = replace(cascade, embedder=_remembering(cascade.embedder))
    diarizer = OnlineDiarizer(online, 2.0, cascade, SpeakerBounds())
    steps = _looped(samples, diarizer.schedule.step * HOP)
    labels: set[str] = set()
    for tenth in range(1, 11):
        began = time.process_time()
        for _ in range(round(hours * 360 * SAMPLE_RATE / HOP / diarizer.schedule.step)):
            labels |= {turn.speaker for turn in diarizer.push(next(steps))}
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        spent = time.process_time() - began
        print(
            f"{system}, to {hours * tenth / 10:g} h: {spent:.0f} s, {peak:.0f} MB, {len(labels)} labels",
            flush=True,
        )


def _online(system: str) -> Online:
    config = SystemConfig.load(f"{system}_stream")
    online: Online = instantiate(config.parts()["system"]["online"])
    return online


def _looped(samples: Floats, step: int) -> Iterator[Floats]:
    while True:
        yield from samples[: len(samples) // step * step].reshape(-1, step)


_REMEMBERED: dict[bytes, Any] = {}


class _RememberingNetwork(SegmentationNetwork):
    def run(self, session: Any, batch: Any) -> Any:
        if (key := batch[0][1][::997].tobytes()) not in _REMEMBERED:
            _REMEMBERED[key] = super().run(session, batch)
        return _REMEMBERED[key]


def _remembering(embedder: Any) -> Any:
    def embed(evidence: Any, segments: Any) -> Any:
        if (key := evidence.features.log_energy[::9].tobytes() + segments.spans.tobytes()) not in _REMEMBERED:
            _REMEMBERED[key] = embedder(evidence, segments)
        return _REMEMBERED[key]

    return embed


if __name__ == "__main__":
    main()
