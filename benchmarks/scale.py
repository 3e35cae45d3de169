"""Whole commands by the clock on the wall: small jobs, two cores, long recordings and large corpora."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from material import Material
from measure import SAIL, Row, Usage, process

import sail
from sail.io.rttm import read_rttm
from sail.scoring.result import Score
from sail.turns import Turn


def _recipe(corpus: Path, work: Path, *options: object, repeats: int = 1) -> Usage:
    command = ("run", "--corpus", "custom", "--corpus-dir", corpus, "--work-dir", work, *options)
    return process(*SAIL, *command, repeats=repeats)


def small(material: Material) -> Iterator[Row]:
    """Once compiled code is cached."""
    yield {"command": "sail --help", "seconds": process(*SAIL, "--help", repeats=3).wall}
    for system in material.systems:
        usage = process(*SAIL, "diarize", material.clip, *material.options(system), repeats=3)
        yield {"command": f"sail diarize --system {system}, 30 s", "seconds": usage.wall}


def cores(material: Material) -> Iterator[Row]:
    """--nj 1 against --nj 2, which must give the same output."""
    corpus, runs = material.corpus("meetings", 18, None), {}
    works = [material.folder / f"nj{nj}" for nj in (1, 2)]
    runs["sail run, 18 recordings"] = [_recipe(corpus, work, "--nj", nj) for nj, work in enumerate(works, 1)]
    runs["the same again"] = [
        _recipe(corpus, work, "--nj", nj, repeats=2) for nj, work in enumerate(works, 1)
    ]
    batch, system = sorted(corpus.glob("*/*.wav")), material.options("sail_plus")
    runs["sail diarize, 18 recordings"] = [
        process(*SAIL, "diarize", *batch, *system, "--nj", nj) for nj in (1, 2)
    ]
    for name in {"sail_plus", "hybrid"}.intersection(material.systems):
        single = (*SAIL, "diarize", material.wavs[0], *material.options(name))
        runs[f"one recording, {name}"] = [process(*single, "--nj", nj) for nj in (1, 2)]
    for what, (one, two) in runs.items():
        times = {"--nj 1 (s)": one.wall, "--nj 2 (s)": two.wall, "ratio": one.wall / two.wall}
        yield {"what": what, **times, "same output": str(one.printed == two.printed)}


def long(material: Material) -> Iterator[Row]:
    """One hour and ten that do not repeat, on one core. Forgiving DER of the recordings, apart and joined."""
    (hour, _), (ten, _), once = map(material.joined, (1, 10, sum(material.lengths) / 3600))

    def run(system: str, path: Path) -> Usage:
        return process(*SAIL, "diarize", path, "--nj", 1, *material.options(system))

    def score(system: str, path: Path, reference: list[Turn]) -> Score:
        (rttm := material.folder / "hyp.rttm").write_text(run(system, path).printed, encoding="utf-8")
        found = [turn for annotation in read_rttm(rttm).values() for turn in annotation.turns]
        whole = [(0, max(turn.end for turn in reference))]
        return sail.score(reference, found, whole, collar=0.25, skip_overlap=True)

    for system in material.systems:
        apart = (score(system, wav, material.reference(n)) for n, wav in enumerate(material.wavs))
        short, usage, joined = run(system, hour), run(system, ten), score(system, *once)
        yield {
            "system": system,
            "1 h CPU (s)": short.cpu,
            "10 h CPU (s)": usage.cpu,
            "ratio": usage.cpu / short.cpu,
            "1 h peak (GB)": short.peak_gb,
            "10 h peak (GB)": usage.peak_gb,
            "DER apart": sum(apart, Score()).der,
            "DER joined": joined.der,
            "speakers": f"{joined.hypothesis_speakers} of {joined.reference_speakers}",
        }


def many(material: Material) -> Iterator[Row]:
    """Each stage on 200 recordings of 10 s, and on 2,000."""
    seconds = []
    for count in (200, 2000):
        work, corpus = material.folder / f"work{count}", material.corpus(f"clips{count}", count, 10)
        _recipe(corpus, work, "--systems", "sail,sail_plus")
        log = (work / "exp/custom/log/run.log").read_text(encoding="utf-8")
        seconds.append(list(map(float, re.findall(r"stage \d took (\S+) s", log))))
        shutil.rmtree(corpus)
    for stage, (few, lots) in enumerate(zip(*seconds, strict=True)):
        yield {"stage": stage, "200 (s)": few, "2,000 (s)": lots, "ratio": lots / few}
