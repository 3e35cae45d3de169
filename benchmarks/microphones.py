"""The table of docs/microphones.md: each system on the mix of the channels, and on all of them.

    python benchmarks/microphones.py ROOMS/circle ROOMS/line ROOMS/headsets --embedding-model FILE

Each folder holds audio files with several channels, each with its .rttm and .uem.
"""

import argparse
import time
from pathlib import Path
from typing import NamedTuple

from labelled import labelled_files

import sail
from sail.io.mixing import Channel
from sail.scoring.protocol import PROTOCOLS
from sail.scoring.result import Score
from sail.scoring.scorer import Scorer

SYSTEMS = ["neural", "hybrid", "sail_plus"]
CHANNELS: dict[str, Channel] = {"mix": "mix", "all": None}


class Result(NamedTuple):
    score: Score
    speed: float  # times real time, on one core


def measure(diarizer: sail.Diarizer, folder: Path, channel: Channel) -> Result:
    score, audio_seconds, cpu_seconds = Score(), 0.0, 0.0
    for file, reference, uem in labelled_files(folder):
        began = time.process_time()
        turns = diarizer(file.path, channel=channel, nj=1)
        cpu_seconds += time.process_time() - began
        score += Scorer(reference, uem, PROTOCOLS["full"]).score(turns)
        audio_seconds += turns.duration
    return Result(score, audio_seconds / cpu_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--systems", nargs="+", default=SYSTEMS)
    parser.add_argument("--channels", nargs="+", choices=CHANNELS, default=list(CHANNELS))
    parser.add_argument("--embedding-model", type=Path)
    options = parser.parse_args()
    print("Each cell: full DER (confusion), right speaker counts, times real time.\n")
    print("| system | channels |", " | ".join(folder.name for folder in options.folders), "|")
    print("|---" * (2 + len(options.folders)) + "|")
    for system in options.systems:
        model = options.embedding_model if system == "neural" else None
        diarizer = sail.Diarizer(system=system, embedding_model=model)
        diarizer(next(labelled_files(options.folders[0]))[0].path, channel="mix")  # loads what is loaded late
        for name in options.channels:
            results = (measure(diarizer, folder, CHANNELS[name]) for folder in options.folders)
            print(f"| `{system}` | {name} |", " | ".join(map(_cell, results)), "|", flush=True)


def _cell(result: Result) -> str:
    score, speed = result
    return f"{score.der:.1f} ({score.confusion:.1f}), {score.right_counts}/{score.recordings}, {speed:.0f}x"


if __name__ == "__main__":
    main()
