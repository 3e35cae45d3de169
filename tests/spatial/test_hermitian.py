"""Packed Hermitian matrices, against complex arithmetic."""

import numpy as np
import pytest

from sail.spatial import hermitian


def complex_normal(seed, *shape):
    return (np.random.default_rng(seed).standard_normal((*shape, 2)) @ [1, 1j]).astype(np.complex64)


@pytest.mark.parametrize("size", [2, 5])
def test_a_dot_product_with_an_outer_product_is_the_quadratic_form(size):
    vectors, root = complex_normal(0, size, 7), complex_normal(1, size, size)
    matrix = root @ root.conj().T
    forms = [(z.conj() @ matrix @ z).real for z in vectors.T]
    assert hermitian.pack(matrix) @ hermitian.outer_products(vectors) == pytest.approx(forms, rel=1e-4)
    assert hermitian.unpack(hermitian.pack(matrix)) == pytest.approx(matrix, abs=1e-5)


def test_a_transformed_scatter_is_that_of_the_transformed_vectors():
    vectors, matrix = complex_normal(0, 3, 20), complex_normal(1, 3, 3)
    before, after = (hermitian.outer_products(each).sum(axis=1) for each in (vectors, matrix @ vectors))
    scale = hermitian.trace(before) / hermitian.trace(after)
    assert hermitian.transformed(before, matrix) == pytest.approx(scale * after, abs=1e-3)
