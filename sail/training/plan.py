"""The settings of a training run, and the record of how it went. Neither needs PyTorch."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from sail.errors import SailError
from sail.settings import Count, Positive, Share, Whole, Within, configured
from sail.training.augmentation import Augmentation

Decay = Annotated[float, Within(0, 0.9999)]


@configured
class Training:
    """conf/adapt/segmentation.yaml explains the settings."""

    device: str
    held_out_share: Annotated[float, Within(0.001, 0.9)]
    seed: Whole
    steps: Count
    batch_windows: Count
    level: Positive
    learning_rate: Positive
    warmup_share: Share
    gradient_decay: Decay
    square_decay: Decay
    max_gradient_norm: Positive
    average_share: Share
    blends: Sequence[float]
    checks: Count
    patience: Count
    check_windows: Count
    checkpoint_steps: Count
    augmentation: Augmentation

    def __post_init__(self) -> None:
        if self.device not in ("auto", "cpu", "cuda"):
            raise SailError(f"the setting device is {self.device!r}; choose from auto, cpu, cuda")
        if not (isinstance(self.blends, list | tuple) and self.blends):
            raise SailError(f"the setting blends is {self.blends!r}; it must be a list, such as [0.5,1]")
        for blend in self.blends:
            Within(0.01, 1).check("blends", blend)

    def rate_at(self, step: int) -> float:
        """The learning rate of a step, counted from 1."""
        warmup = max(1.0, self.warmup_share * self.steps)
        return self.learning_rate * min(step / warmup, (self.steps + 1 - step) / (self.steps + 1 - warmup))

    def is_checked(self, step: int) -> bool:
        """The checks are evenly spaced, and the last follows the last step."""
        return step * self.checks // self.steps > (step - 1) * self.checks // self.steps


class Check(NamedTuple):
    """The network after some steps, on the held-out windows. Step 0 is before any training."""

    step: int
    loss: float  # nats for each output step of the network
    der: float  # percent, with speakers mapped in each window: it leaves out the errors of clustering
    blend: float  # the one that did best: 0 is the stock weights, and 1 the trained ones


class Curves(NamedTuple):
    losses: Sequence[float]  # on each step's training windows
    checks: Sequence[Check]

    @property
    def best(self) -> Check:
        """The first check with the lowest DER."""
        return min(self.checks, key=lambda check: check.der)

    @property
    def checks_since_best(self) -> int:
        return len(self.checks) - 1 - self.checks.index(self.best)
