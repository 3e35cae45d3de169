"""A job's memory keeps to its budget."""

import tracemalloc

import numpy as np

from sail.features.frames import Features
from sail.steps.cache.memory import Memory

MB = 2**20


def features(megabytes):
    return Features(np.zeros((megabytes, MB), np.uint8), np.zeros(0), 1.0)


def test_what_is_kept_fits_the_budget_and_is_what_was_used_last():
    memory, made = Memory(10 * MB), []
    tracemalloc.start()
    for name in "abcadaefa":
        memory.get(name, lambda name=name: made.append(name) or features(3))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert made == list("abcdef")
    assert 9 * MB < held < 10 * MB


def test_a_value_over_the_budget_lives_only_while_it_is_in_use():
    memory = Memory(MB)
    small, large = memory.get("small", lambda: [1]), memory.get("large", lambda: features(2))
    assert memory.get("large", lambda: None) is large
    del large
    assert memory.get("large", lambda: "made again") == "made again"
    assert memory.get("small", lambda: None) is small
