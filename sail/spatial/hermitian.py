"""A Hermitian matrix of size M as M² real numbers, so that tr(AB) is the dot product of two vectors."""

from math import isqrt, sqrt

import numpy as np

from sail.arrays import Array, Floats


def outer_products(vectors: Array) -> Floats:
    """(M², n): z zᴴ for each column z of an (M, n) array."""
    size = len(vectors)
    pairs = size * (size - 1) // 2
    packed = np.empty((size * size, vectors.shape[1]), np.float32)
    packed[:size] = vectors.real**2 + vectors.imag**2
    conjugates, at = sqrt(2) * vectors.conj(), size
    for row in range(size - 1):
        products = vectors[row] * conjugates[row + 1 :]
        packed[at : at + len(products)] = products.real
        packed[at + pairs : at + pairs + len(products)] = products.imag
        at += len(products)
    return packed


def pack(matrices: Array) -> Floats:
    upper = sqrt(2) * matrices[..., *np.triu_indices(matrices.shape[-1], 1)]
    diagonal = matrices.diagonal(axis1=-2, axis2=-1).real
    return np.concatenate([diagonal, upper.real, upper.imag], axis=-1, dtype=np.float32)


def unpack(packed: Floats) -> Array:
    size = isqrt(packed.shape[-1])
    real, imaginary = np.split(packed[..., size:] / sqrt(2), 2, axis=-1)
    matrices = np.zeros((*packed.shape[:-1], size, size), np.complex64)
    matrices[..., *np.triu_indices(size, 1)] = real + 1j * imaginary
    matrices += matrices.conj().mT
    matrices[..., np.arange(size), np.arange(size)] = packed[..., :size]
    return matrices


def trace(packed: Floats) -> Floats:
    return np.asarray(packed[..., : isqrt(packed.shape[-1])].sum(axis=-1))


def isotropic(length: int) -> Floats:
    """I / M: the mean of z zᴴ over unit vectors z that come from everywhere alike."""
    size = isqrt(length)
    return pack(np.eye(size) / size)


def transformed(packed: Floats, matrices: Array) -> Floats:
    """W A Wᴴ for each A and its W, scaled to the trace of A."""
    moved = matrices / np.abs(matrices).max(axis=(-2, -1), keepdims=True)
    result = pack(moved @ unpack(packed) @ moved.conj().mT)
    return np.asarray(result * (trace(packed) / np.maximum(trace(result), 1e-30))[..., None])
