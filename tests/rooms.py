"""Short scripted meetings as several microphones hear them, made without the project's own simulation."""

from functools import cache

import numpy as np
from meetings import voices
from scipy import signal

from sail.io.audio import SAMPLE_RATE, read_samples
from sail.turns import Turn


@cache
def speech(name):
    """A minute of one voice, without its longer pauses."""
    samples = np.concatenate([read_samples(source) for source in voices()[name].sources[:4]])
    frames = samples[: len(samples) // 1600 * 1600].reshape(-1, 1600)
    return frames[frames.std(axis=1) > 0.1 * samples.std()].ravel() / samples.std()


def array_seat(degrees, channels=4):
    """(taps, channels): a plane wave at a circle of 10 cm radius, and reverberation 8 dB under it."""
    rng = np.random.default_rng(degrees)
    delays = 0.1 / 343 * SAMPLE_RATE * np.cos(np.radians(degrees - np.arange(channels) * 360 / channels))
    taps = np.arange(4000)[:, None]
    tail = rng.standard_normal((len(taps), channels)) * np.exp(-taps / 700) * (taps > 100)
    return np.sinc(taps - 20 - delays) + 0.4 * tail / np.linalg.norm(tail, axis=0)


def own_channel(number, channels=2):
    """(taps, channels): a line of a call, or a headset with a little cross-talk."""
    return np.where(np.arange(channels) == number, 1.0, 0.03)[None]


def render(script):
    """(channels, samples) and the turns of a script of (start, end, voice, seat)."""
    mix = np.zeros((round((max(line[1] for line in script) + 1) * SAMPLE_RATE), script[0][3].shape[1]))
    used = {}
    for start, end, name, seat in script:
        first, length = used.get(name, 0), round((end - start) * SAMPLE_RATE)
        used[name] = first + length
        heard = signal.oaconvolve(speech(name)[first : first + length, None], seat, axes=0)
        mix[round(start * SAMPLE_RATE) :][: len(heard)] += heard
    mix += 0.01 * np.random.default_rng(0).standard_normal(mix.shape)
    return (0.03 * mix.T).astype(np.float32), [Turn(*line[:3]) for line in script]


def in_turn(people, turns, start=0.5, seconds=3.0):
    """A script in which (voice, seat) pairs talk one after another."""
    starts = start + (seconds + 0.5) * np.arange(turns)
    return [(at, at + seconds, *people[n % len(people)]) for n, at in enumerate(starts.tolist())]
