"""The powerset loss (Plaquet and Bredin, Interspeech 2023), and the DER inside windows.

The network names at most three speakers in a window, and two at a time. Where the reference has more, several
classes are equally right: those with as many speakers as possible, and as many of the right ones.
"""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from sail.activity.posteriors import TALKING
from sail.arrays import Bools, Floats
from sail.training.windows import Window

_LOCAL_SPEAKERS = TALKING.shape[1]
_SIZES = TALKING.sum(axis=1)  # how many talk in each class
_ORDERS = list(permutations(range(_LOCAL_SPEAKERS)))


def powerset_loss(log_probabilities: Tensor, windows: Sequence[Window]) -> Tensor:
    """The sum over windows of  min over speaker orders of  -Σ_steps ln Σ_{right classes c} p(c).

    Outside the UEM every class is right, so those steps add nothing.
    """
    right = torch.tensor(
        np.stack([_right_classes(window) for window in windows]), device=log_probabilities.device
    )
    by_order = -log_probabilities[:, None].masked_fill(~right, -torch.inf).logsumexp(dim=-1).sum(dim=-1)
    return by_order.min(dim=1).values.sum()


def errors(log_probabilities: Floats, window: Window) -> float:
    """Miss, false alarm and confusion in steps:  Σ_steps max(R, S) - K  under the best map of speakers.

    R reference speakers, S speakers of the likeliest class and K mapped pairs talk in a step.
    """
    said, talking = TALKING[log_probabilities.argmax(axis=-1)][window.scored], window.talking[window.scored]
    together = said.T @ talking
    mapped = linear_sum_assignment(together, maximize=True)
    return float(np.maximum(said.sum(axis=1), talking.sum(axis=1)).sum() - together[mapped].sum())


def _right_classes(window: Window) -> Bools:
    """(orders, steps, classes). The local speakers are the three who talk most in the window."""
    talking = np.pad(window.talking & window.scored[:, None], ((0, 0), (0, _LOCAL_SPEAKERS)))
    local = talking[:, np.argsort(-talking.sum(axis=0), kind="stable")[:_LOCAL_SPEAKERS]]
    size = np.minimum(talking.sum(axis=1, keepdims=True), _SIZES.max())
    named = local[:, _ORDERS].transpose(1, 0, 2) @ TALKING.T
    right = (size == _SIZES) & (named == np.minimum(local.sum(axis=1, keepdims=True), size))
    return np.asarray(right | ~window.scored[:, None])
