"""Made-up features and network output, whose right answer is known."""

import numpy as np

from sail.activity.evidence import Activity, Evidence
from sail.activity.overlap import SpeakerCounter
from sail.activity.posteriors import Posteriors
from sail.features.frames import Features

NOBODY, FIRST, SECOND, BOTH = 0, 1, 2, 4  # classes of the network


def evidence_of(*script, speech=None):
    """Each row of the script is (seconds, the network's class, the voice in the cepstra)."""
    seconds, classes, voices = np.array(script).T
    lengths = np.rint(seconds * 100).astype(int)
    classes, voices = (np.repeat(column.astype(int), lengths) for column in (classes, voices))
    rng = np.random.default_rng(0)
    frames = rng.normal(0, 1, (8, 6))[voices] + rng.normal(0, 1, (len(voices), 6))
    starts = 1000 * np.arange(-(-len(classes) // 1000))
    steps = starts[:, None] + (np.arange(589) * 270 + 495) // 160
    heard = np.eye(7, dtype=np.float16)[classes.take(steps, mode="clip")]
    posteriors = Posteriors(starts, heard, np.zeros((len(starts), 100, 0), np.float16))
    features = Features(frames.astype(np.float32), np.ones(len(frames), np.float32), len(frames) / 100)
    allowed = Activity.wherever_audible(features, speech)
    counts = SpeakerCounter()(posteriors.count_probabilities(len(features))) * allowed.counts
    return Evidence(None, features, posteriors, Activity(counts, allowed.sounding, allowed.music), speech)


def clouds(count, voices, gap, seed=0, dimension=40):
    """Points of unit variance around centres that are `gap` apart, and the centre of each."""
    labels = np.arange(count) * voices // count
    points = np.random.default_rng(seed).normal(size=(count, dimension))
    return (points + gap / np.sqrt(2) * np.eye(dimension)[labels]).astype(np.float32), labels


def same_partition(first, second):
    return len(set(zip(first.tolist(), second.tolist(), strict=True))) == len(set(first)) == len(set(second))
