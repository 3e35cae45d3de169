"""Speed of each network in floats and in its integer form, and how far the two agree.

python benchmarks/networks.py RECORDING [--embedding-model FILE]
"""

import argparse
import time
from itertools import islice
from pathlib import Path

import numpy as np

from sail import threads
from sail.arrays import Floats
from sail.features.filterbank import Filterbank
from sail.io.audio import SAMPLE_RATE, AudioFile, windows
from sail.networks.front_end import normalised
from sail.networks.models import locate
from sail.networks.runtime import Runtime
from sail.networks.session import open_session

_WINDOW, _WINDOWS = 10 * SAMPLE_RATE, 24
_SUBSEGMENT = 200  # frames


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--embedding-model", type=Path)
    options = parser.parse_args()
    cut = islice(windows(AudioFile(options.recording), _WINDOW, _WINDOW), _WINDOWS)
    sound = np.stack([window for window in cut if len(window) == _WINDOW])
    sound *= 0.1 / sound.std(axis=1, keepdims=True)

    floats, integers = _both_forms(locate("segmentation", None), "segmentation", sound[:, None], 10)
    print(f"  frames with the same class: {(floats.argmax(axis=2) == integers.argmax(axis=2)).mean():.2%}")

    filterbank = Filterbank(80, 25.0, "povey")
    features = np.stack([normalised(filterbank(window)[0][:_SUBSEGMENT], 1e-7) for window in sound])
    floats, integers = _both_forms(locate("embedding", options.embedding_model), "embedding", features, 2)
    cosines = np.vecdot(floats, integers) / np.linalg.norm(floats, axis=1) / np.linalg.norm(integers, axis=1)
    print(f"  least cosine: {cosines.min():.5f}")


def _both_forms(model: Path, role: str, inputs: Floats, seconds: float) -> list[Floats]:
    """Prints the speed of each form, by the CPU time of its median batch, and gives its outputs."""
    results = []
    for optimise in (False, True):
        session, outputs, costs = open_session(model, role, Runtime(optimise=optimise)), [], []
        for first in range(0, len(inputs), session.batch_size):
            began = time.process_time()
            outputs.append(session(inputs[first : first + session.batch_size])[0])
            costs.append((time.process_time() - began) / len(outputs[-1]))
        print(f"{role}, {session.form}: {seconds / np.median(costs):.0f} times real time")
        results.append(np.concatenate(outputs))
    return results


if __name__ == "__main__":
    with threads.using(1):
        main()
