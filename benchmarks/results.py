"""What a result costs after the first call: another cut, and the page for three hours of audio.

python benchmarks/results.py AUDIO [--embedding-model FILE]

The page repeats AUDIO, with made-up turns and words. It needs Playwright, and `chromium` on the PATH.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import sail
from sail.io.audio import SAMPLE_RATE, AudioFile, read_samples

HOURS = 3


def seconds_for(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_recut(system: str, audio: Path, embedding_model: Path | None) -> None:
    diarizer = sail.Diarizer(system, embedding_model=embedding_model if system == "neural" else None, nj=1)
    result = diarizer(audio)
    call = seconds_for(lambda: diarizer(audio))
    recut = seconds_for(lambda: result.recut(len(result.speakers) + 1))
    print(f"{system}: a call takes {call:.2f} s, and a recut {recut / call:.1%} of that")


def time_page(audio: Path, page: Path) -> None:
    rng, seconds = np.random.default_rng(0), HOURS * 3600
    edges = np.cumsum(rng.uniform(0.5, 3.5, seconds)).round(3)
    spans = list(pairwise(edges[edges < seconds].tolist()))
    turns = [sail.Turn(start, end, f"speaker{rng.integers(1, 9)}") for start, end in spans]
    cues = [{"start": start, "end": end, "text": "word " * round(4 * (end - start))} for start, end in spans]
    samples = np.resize(read_samples(AudioFile(audio)), seconds * SAMPLE_RATE)
    result = sail.Diarization(turns, "long", seconds).with_transcript(cues).with_audio(samples, SAMPLE_RATE)
    print(
        f"page: written in {seconds_for(lambda: result.save(page)):.0f} s, {page.stat().st_size / 1e6:.0f} MB"
    )
    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        is_playable = "() => document.querySelector('audio').readyState > 2"
        opening = seconds_for(lambda: (tab.goto(page.as_uri()), tab.wait_for_function(is_playable)))
    print(f"page: ready to play after {opening:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audio", type=Path)
    parser.add_argument("--embedding-model", type=Path)
    options = parser.parse_args()
    for system in ("neural", "hybrid", "sail_plus", "sail"):
        time_recut(system, options.audio, options.embedding_model)
    with tempfile.TemporaryDirectory() as folder:
        time_page(options.audio, Path(folder, "long.html"))


if __name__ == "__main__":
    main()
