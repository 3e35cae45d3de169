"""Kaldi's power spectrum of every frame, by an FFT that works on many frames at once.

Frames lie along the last axis of every array here, so the processor handles eight or more in each step.
That is what makes it faster than numpy's FFT, which was the largest cost of every front end.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from sail.arrays import Array, Floats, Ints, compiled
from sail.features.frames import HOP

_BATCH = 72  # frames at a time: their transforms stay in the processor's cache


class _Plan(NamedTuple):
    roots: Array  # W^k = exp(−2πi k / FFT size)
    steps: Ints  # (steps, 3): the first point of a block, half its length, and the k of its root
    places: Ints  # the point in which each Z(k) ends


def power_spectra(
    samples: Floats, count: int, taper: Floats, preemphasis: float, fft_size: int
) -> tuple[Floats, Floats]:
    """The (FFT bins, frames) power of the first `count` frames, and each one's energy before pre-emphasis."""
    power, energy = np.empty((fft_size // 2 + 1, count), np.float32), np.empty(count, np.float32)
    samples = np.ascontiguousarray(samples, np.float32)
    _fill_spectra(samples, taper, np.float32(preemphasis), _plan(fft_size), power, energy, _BATCH)
    return power, energy


@cache
def _plan(fft_size: int) -> _Plan:
    """Cooley and Tukey's FFT: Z(k) is the value at W^2k of the polynomial whose coefficients are the points.

    Modulo z^2h − r², a polynomial a + z^h b splits into a + r b and a − r b, modulo z^h − r and z^h + r.
    Each half is finished before the next is begun, so most steps work within the fastest cache.
    """
    size = fft_size // 2
    steps, places = [], np.empty(size, np.int64)

    def split(first: int, length: int, k: int) -> None:
        """The points from `first` on are a polynomial modulo z^length − W^2k."""
        if length == 1:
            places[k] = first
            return
        steps.append((first, length // 2, k))
        split(first, length // 2, k // 2)
        split(first + length // 2, length // 2, (k + size) // 2)

    split(0, size, 0)
    roots = np.exp(-2j * np.pi * np.arange(size + 1) / fft_size)
    return _Plan(roots.astype(np.complex64), np.array(steps), places)


@compiled
def _fill_spectra(
    samples: Floats,
    taper: Floats,
    preemphasis: np.float32,
    plan: _Plan,
    power: Floats,
    energy: Floats,
    batch: int,
) -> None:
    # A real frame of n samples is transformed as n / 2 complex points: even samples real, odd ones imaginary.
    points = np.empty((2, len(plan.places), batch), np.float32)
    hops = np.empty((HOP, batch + len(taper) // HOP), np.float32)
    for first in range(0, len(energy), batch):
        _split_into_hops(samples[first * HOP :], hops)
        _cut_frames(hops, taper, preemphasis, points, energy[first : first + batch])
        _transform(points, plan)
        _unpack_power(points, plan, power, first)


@compiled
def _split_into_hops(samples: Floats, hops: Floats) -> None:
    """Column t gets hop t, so sample i of frame t is hops[i % HOP, t + i // HOP]. Zeros follow the end."""
    for t in range(hops.shape[1]):
        hop = samples[t * HOP : (t + 1) * HOP]
        for i in range(len(hop)):
            hops[i, t] = hop[i]
        for i in range(len(hop), HOP):
            hops[i, t] = 0


@compiled
def _cut_frames(hops: Floats, taper: Floats, preemphasis: np.float32, points: Floats, energy: Floats) -> None:
    """Remove each frame's mean, note its energy, pre-emphasise it, taper it and pad it with zeros."""
    length, batch = len(taper), points.shape[2]
    totals = np.zeros(batch)  # in double precision, so that a constant signal leaves exactly nothing
    for i in range(length):
        raw = hops[i % HOP, i // HOP :]
        for t in range(batch):
            totals[t] += raw[t]
    means, squares = np.empty(batch, np.float32), np.zeros(batch, np.float32)
    previous = np.empty(batch, np.float32)
    for t in range(batch):
        means[t] = totals[t] / length
        previous[t] = hops[0, t] - means[t]
    for i in range(length):
        raw, tapered, weight = hops[i % HOP, i // HOP :], points[i % 2, i // 2], taper[i]
        for t in range(batch):
            centred = raw[t] - means[t]
            squares[t] += centred * centred
            tapered[t] = (centred - preemphasis * previous[t]) * weight
            previous[t] = centred
    for i in range(length, 2 * points.shape[1]):
        for t in range(batch):
            points[i % 2, i // 2, t] = 0
    for t in range(len(energy)):
        energy[t] = squares[t]


@compiled
def _transform(points: Floats, plan: _Plan) -> None:
    """The FFT of (real or imaginary, points, frames), in place."""
    real, imag, batch = points[0].ravel(), points[1].ravel(), points.shape[2]
    for first, half, exponent in plan.steps:
        a, b, end = first * batch, (first + half) * batch, (first + 2 * half) * batch
        _butterflies(real[a:b], imag[a:b], real[b:end], imag[b:end], plan.roots[exponent])


@compiled
def _butterflies(a_real: Floats, a_imag: Floats, b_real: Floats, b_imag: Floats, root: np.complex64) -> None:
    """a, b = a + root × b, a − root × b."""
    for t in range(len(a_real)):
        real = b_real[t] * root.real - b_imag[t] * root.imag
        imag = b_real[t] * root.imag + b_imag[t] * root.real
        own_real, own_imag = a_real[t], a_imag[t]
        a_real[t], a_imag[t] = own_real + real, own_imag + imag
        b_real[t], b_imag[t] = own_real - real, own_imag - imag


@compiled
def _unpack_power(transform: Floats, plan: _Plan, power: Floats, first: int) -> None:
    """|X|² of the real frames from `first` on, from the transform Z of their m complex points.

    2 X(k) = E + W^k O, where E = Z(k) + Z*(m − k) and O = −i (Z(k) − Z*(m − k)).
    """
    size, batch = transform.shape[1:]
    for k in range(size + 1):
        own, mirror = plan.places[k % size], plan.places[(size - k) % size]
        root, row = plan.roots[k], power[k, first : first + batch]
        for t in range(len(row)):
            a_real, b_real = transform[0, own, t], transform[0, mirror, t]
            a_imag, b_imag = transform[1, own, t], transform[1, mirror, t]
            odd_real, odd_imag = a_imag + b_imag, b_real - a_real
            real = a_real + b_real + odd_real * root.real - odd_imag * root.imag
            imag = a_imag - b_imag + odd_real * root.imag + odd_imag * root.real
            row[t] = (real * real + imag * imag) * np.float32(0.25)
