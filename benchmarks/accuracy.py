"""Print every accuracy table of the docs, the peers' rows too.

    python benchmarks/accuracy.py DATA --embedding-model FILE --peers PEERS --rooms ROOMS

DATA holds the sets of docs/results.md. Each folder under PEERS that holds RTTM files is another tool's row.
ROOMS holds the simulated arrays of docs/microphones.md. All parts take about two hours of one core.
"""

import argparse
import logging
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from acoustics import amplitude, in_room
from labelled import labelled_files
from measure import Row
from source_voices import read_halves

import sail
from sail.arrays import Floats
from sail.config import SystemConfig
from sail.io.audio import SAMPLE_RATE, read_samples
from sail.io.rttm import read_rttm
from sail.scoring.protocol import PROTOCOLS
from sail.scoring.result import Score
from sail.scoring.scorer import Scorer
from sail.steps.tables import format_markdown
from sail.turns import Turn, shifted

SETS = ("standin/test", "real", "ami_clips", "calls")
OURS = ("neural", "hybrid", "sail_plus")
PAPERS = ("sail", "bic", "gmm_kl")


@dataclass(frozen=True)
class Bench:
    data: Path
    systems: Sequence[str]
    embedding_model: Path | None
    overrides: Mapping[str, bool]
    peers: Sequence[Path]

    def diarizers(self, among: Iterable[str]) -> Iterator[sail.Diarizer]:
        for name in filter(self.systems.__contains__, among):
            model = self.embedding_model if "embedding" in SystemConfig.load(name).models else None
            yield sail.Diarizer(name, embedding_model=model, overrides=self.overrides)


def sets(bench: Bench) -> Iterator[Row]:
    """DER, full / forgiving; forgiving confusion; and in brackets the recordings with the right count."""
    for diarizer in bench.diarizers(OURS + PAPERS):
        yield {"system": diarizer.system} | {name: _cell(bench.data / name, diarizer) for name in SETS}
    for folder in bench.peers:
        complete = (name for name in SETS if _has_all(folder, bench.data / name))
        cells = {name: _cell(bench.data / name, partial(_peer_turns, folder)) for name in complete}
        yield {"system": "/".join(folder.parts[-2:])} | cells


def stability(bench: Bench) -> Iterator[Row]:
    """Percent of speech that changes speaker when a real recording starts 0.1 s later, in faint noise."""
    files = [each.audio for name in ("real", "calls") for each in labelled_files(bench.data / name)]
    for diarizer in bench.diarizers(OURS):
        moved = {}
        for file in files:
            samples = read_samples(file)
            later = np.pad(samples, (SAMPLE_RATE // 10, 0))
            later += np.random.default_rng(0).normal(0, samples.std() * amplitude(-35), len(later))
            before = shifted(diarizer(samples, SAMPLE_RATE), 0.1)
            moved[file.path.stem] = sail.score(before, diarizer(later, SAMPLE_RATE)).confusion
        yield {"system": diarizer.system, **moved, "worst": max(moved.values())}


def alone(bench: Bench) -> Iterator[Row]:
    """Checking voices that are one speaker: as they are, and 8 dB quieter and reverberant from half way."""
    voices = [voice.samples[: 70 * SAMPLE_RATE] for voice in read_halves(bench.data)["check"]]
    cases = {"alone": voices, "stepping back": list(map(_stepping_back, voices))}
    for diarizer in bench.diarizers(OURS):
        counts = {case: [len(diarizer(x, SAMPLE_RATE).speakers) for x in cases[case]] for case in cases}
        yield {"system": diarizer.system} | {k: f"{v.count(1)} of {len(v)}" for k, v in counts.items()}


def _stepping_back(samples: Floats) -> Floats:
    near, far = np.array_split(samples, 2)
    times = np.arange(0.4 * SAMPLE_RATE) / SAMPLE_RATE
    response = np.random.default_rng(0).normal(0, 0.05, len(times)) * 10 ** (-7.5 * times) * (times > 0.005)
    response[0] = 1
    return np.concatenate([near, amplitude(-8) * in_room(far, response)[: len(far)]])


def _cell(folder: Path, diarize: Callable[[Path], Sequence[Turn]]) -> str:
    turns_of = cache(diarize)
    full, forgiving = (
        sum(
            (
                Scorer(reference, uem, PROTOCOLS[protocol]).score(turns_of(audio.path))
                for audio, reference, uem in labelled_files(folder)
            ),
            Score(),
        )
        for protocol in ("full", "forgiving")
    )
    return f"{full.der:.1f} / {forgiving.der:.1f}; {forgiving.confusion:.1f} ({full.right_counts})"


def _has_all(peer: Path, folder: Path) -> bool:
    return all((peer / file.name).exists() for file in folder.glob("*.rttm"))


def _peer_turns(peer: Path, audio: Path) -> list[Turn]:
    return [turn for each in read_rttm(peer / f"{audio.stem}.rttm").values() for turn in each.turns]


def _scripts(data: Path, rooms: Path | None) -> dict[str, list[Path]]:
    """The tables that have a script of their own, and its arguments."""
    arrays = [rooms / name for name in ("circle", "line", "headsets")] if rooms else []
    return {
        "microphones": [*arrays, data / "headsets", data / "calls_stereo"],
        "streaming": [each.audio.path for name in SETS[:2] for each in labelled_files(data / name)],
        "voices": [data],
        "gmm_kl": [data],
    }


def main() -> None:
    tables = {each.__name__: each for each in (sets, stability, alone)}
    parts = [*tables, "microphones", "streaming", "voices", "gmm_kl"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--systems", nargs="+", choices=OURS + PAPERS, default=OURS + PAPERS)
    parser.add_argument("--embedding-model", type=Path, metavar="FILE")
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--rooms", type=Path)
    parser.add_argument("--floats", action="store_true", help="run the networks with optimise=false")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    peers = sorted({file.parent for file in options.peers.rglob("*.rttm")}) if options.peers else []
    overrides = {"optimise": False} if options.floats else {}
    bench = Bench(options.data, options.systems, options.embedding_model, overrides, peers)
    for name in options.parts:
        if name in tables:
            print(
                f"\n{name}: {tables[name].__doc__}\n\n{format_markdown(list(tables[name](bench)))}",
                flush=True,
            )
        else:
            print(f"\n{name}:\n", flush=True)
            command = [Path(__file__).with_name(f"{name}.py"), *_scripts(options.data, options.rooms)[name]]
            if options.embedding_model and name != "gmm_kl":
                command += [f"--embedding-model={options.embedding_model}"]
            subprocess.run([sys.executable, *command], check=True)


if __name__ == "__main__":
    main()
