"""The training loop: Adam, a moving average of the weights, early stopping, and checkpoints."""

import logging
import math
import shutil
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from sail import threads
from sail.activity.network import levelled
from sail.activity.posteriors import STEPS
from sail.arrays import Floats
from sail.dataset import Recording
from sail.errors import OutputError, SailError
from sail.io.npz import read_npz, write_npz
from sail.training.loss import errors, powerset_loss
from sail.training.network import Network
from sail.training.plan import Check, Curves, Training
from sail.training.windows import Corpus, Decoded, Window

log = logging.getLogger(__name__)

# Each thread works on this many windows, and their gradients are added in order.
# So the result does not depend on the number of threads.
_CPU_WINDOWS = 4


def adapt(
    model: Path,
    train: Sequence[Recording],
    held_out: Sequence[Recording],
    training: Training,
    folder: Path,
    progress: Callable[[Curves], None] = lambda curves: None,
) -> tuple[bytes, Curves]:
    """The ONNX file that did best on `held_out`, which may be `model` as it is, and how training went.

    `folder` holds the decoded audio and the checkpoint. A call that finds a checkpoint there goes on from it,
    and gives the same result as a call that was never stopped. So give each set of arguments its own folder.
    """
    torch.set_num_threads(1)
    trainer = _Trainer(model, training, _device(training.device))
    checkpoint, audio = folder / "checkpoint.npz", folder / "audio"
    try:
        corpus, unseen = _decoded(train, audio / "train"), _decoded(held_out, audio / "held_out")
        if not trainer.resume(checkpoint):
            trainer.check(unseen)
        progress(trainer.curves)
        while trainer.step < training.steps and trainer.curves.checks_since_best < training.patience:
            trainer.train_one_step(corpus)
            if training.is_checked(trainer.step):
                trainer.check(unseen)
            if trainer.step % training.checkpoint_steps == 0:
                trainer.save(checkpoint)
            progress(trainer.curves)
    finally:
        shutil.rmtree(audio, ignore_errors=True)
    return trainer.best_model() if trainer.curves.best.step else model.read_bytes(), trainer.curves


def _device(name: str) -> str:
    if name == "cpu" or not torch.cuda.is_available():
        if name == "cuda":
            raise SailError("cannot train on the device cuda: PyTorch finds no GPU")
        return "cpu"
    torch.backends.cudnn.allow_tf32 = False  # TF32 has three digits, too few to equal the ONNX model
    torch.backends.cudnn.deterministic = True
    return "cuda"


def _decoded(recordings: Sequence[Recording], folder: Path) -> Corpus:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        decoded = [Decoded.of(each, folder / f"{number}.raw") for number, each in enumerate(recordings)]
    except OSError as error:
        raise OutputError(
            f"cannot write decoded audio (115 MB an hour) to {folder}: {error.strerror}"
        ) from error
    if not any(each.has_speech for each in decoded):
        names = ", ".join(each.id for each in recordings[:5]) + ", ..." * (len(recordings) > 5)
        raise SailError(f"cannot adapt the network: no reference speech is in the scored region of {names}")
    return Corpus(decoded)


class _Trainer:
    def __init__(self, model: Path, training: Training, device: str) -> None:
        self._training = training
        self._network, self._checked = Network(model, device), Network(model, device)
        self._stock, self._average, self._best = (
            [weight.detach().clone() for weight in self._network.weights] for _ in range(3)
        )
        decays = (training.gradient_decay, training.square_decay)
        self._adam = torch.optim.Adam(self._network.weights, betas=decays)
        self._group = _CPU_WINDOWS if device == "cpu" else training.batch_windows
        self._losses: list[float] = []
        self._checks: list[Check] = []

    @property
    def step(self) -> int:
        """How many are done."""
        return len(self._losses)

    @property
    def curves(self) -> Curves:
        return Curves(self._losses, self._checks)

    def train_one_step(self, corpus: Corpus) -> None:
        training, weights, step = self._training, self._network.weights, self.step + 1
        rng = np.random.default_rng([training.seed, step])  # so a checkpoint needs no generator's state
        windows = (training.augmentation.draw(corpus, rng) for _ in range(training.batch_windows))
        self._adam.zero_grad()
        total = 0.0
        for loss, gradients in threads.ordered_map(self._gradients, self._groups(windows)):
            total += loss
            for weight, gradient in zip(weights, gradients, strict=True):
                weight.grad = gradient if weight.grad is None else weight.grad + gradient
        if not math.isfinite(torch.nn.utils.clip_grad_norm_(weights, training.max_gradient_norm)):
            raise SailError(f"training diverged at step {step}; try a lower learning_rate")
        self._adam.param_groups[0]["lr"] = training.rate_at(step)
        self._adam.step()
        with torch.no_grad():
            for average, weight in zip(self._average, weights, strict=True):
                average.lerp_(weight, 1 / min(step, max(1.0, training.average_share * training.steps)))
        self._losses.append(total)

    def check(self, corpus: Corpus) -> None:
        """Score each blend of the stock and the averaged weights, and record the best."""
        blends = self._training.blends if self.step else [0.0]
        best = min((self._scored(blend, corpus) for blend in blends), key=lambda check: check.der)
        self._checks.append(best)
        if not self.curves.checks_since_best:
            _copy(self._blended(best.blend), self._best)

    def best_model(self) -> bytes:
        _copy(self._best, self._network.weights)
        return self._network.to_onnx()

    def save(self, path: Path) -> None:
        arrays = {name: tensor.detach().cpu().numpy() for name, tensor in self._state().items()}
        write_npz(path, {**arrays, "losses": self._losses, "checks": self._checks})

    def resume(self, path: Path) -> bool:
        """Whether there was a checkpoint to go on from."""
        if not path.exists():
            return False
        try:
            arrays = read_npz(path)
        except SailError as error:
            log.warning("%s; training starts again", error)
            return False
        for weight in self._network.weights:  # Adam makes its state in its first step; this one moves nothing
            weight.grad = torch.zeros_like(weight)
        self._adam.step()
        state = self._state()
        _copy([torch.tensor(arrays[name]) for name in state], list(state.values()))
        self._losses = arrays["losses"].tolist()
        self._checks = [Check(int(step), *rest) for step, *rest in arrays["checks"].tolist()]
        log.info("  training goes on from step %d", self.step)
        return True

    def _state(self) -> dict[str, Tensor]:
        state: dict[str, Tensor] = {}
        for number, weight in enumerate(self._network.weights):
            own = {"weight": weight, "average": self._average[number], "best": self._best[number]}
            state |= {f"{name}_{number}": tensor for name, tensor in (own | self._adam.state[weight]).items()}
        return state

    def _blended(self, blend: float) -> list[Tensor]:
        """stock + blend · (average − stock). A blend below 1 overfits less."""
        return [stock.lerp(average, blend) for stock, average in zip(self._stock, self._average, strict=True)]

    def _scored(self, blend: float, corpus: Corpus) -> Check:
        _copy(self._blended(blend), self._checked.weights)
        groups = self._groups(corpus.spread(self._training.check_windows))
        loss, scored, wrong, spoken = np.sum(list(threads.ordered_map(self._sums, groups)), axis=0).tolist()
        return Check(self.step, loss / max(1, scored), 100 * wrong / max(1, spoken), blend)

    def _groups(self, windows: Iterator[Window]) -> Iterator[list[Window]]:
        return iter(lambda: list(islice(windows, self._group)), [])

    def _inputs(self, windows: list[Window]) -> Floats:
        return np.stack([levelled(window.samples, self._training.level) for window in windows])

    def _gradients(self, windows: list[Window]) -> tuple[float, Sequence[Tensor]]:
        """These windows' part of a step's mean loss, and of its gradient."""
        torch.set_flush_denormal(True)  # for this thread: saturated gates give tiny numbers, which are slow
        try:
            loss = powerset_loss(self._network(self._inputs(windows)), windows)
            loss = loss / (self._training.batch_windows * STEPS)
            return loss.item(), torch.autograd.grad(loss, self._network.weights)
        finally:
            torch.set_flush_denormal(False)

    def _sums(self, windows: list[Window]) -> tuple[float, int, float, int]:
        """The checked network's loss and the scored steps; its errors and the reference's speaker steps."""
        with torch.no_grad():
            output = self._checked(self._inputs(windows))
        return (
            powerset_loss(output, windows).item(),
            sum(int(window.scored.sum()) for window in windows),
            sum(map(errors, output.cpu().numpy(), windows)),
            sum(int(window.talking[window.scored].sum()) for window in windows),
        )


def _copy(sources: Sequence[Tensor], targets: Sequence[Tensor]) -> None:
    with torch.no_grad():
        for source, target in zip(sources, targets, strict=True):
            target.copy_(source)
