"""The GMM-KL paper's baseline (Table 2): an LSTM on the MFCCs. It needs PyTorch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import numpy as np

from sail.accents.classifier import Model, Utterance, balancing_weights, check_counts
from sail.arrays import Floats, Ints
from sail.errors import SailError
from sail.settings import Count, Positive, configured


@configured
class LstmClassifier:
    """One layer reads short excerpts; its mean state goes to a softmax, and a recording's excerpts vote."""

    hidden_units: int
    epochs: int
    learning_rate: float
    dropout: float
    stacked_frames: Count
    excerpt_steps: Count
    batch_size: Count
    max_gradient_norm: Positive

    def __post_init__(self) -> None:
        if not find_spec("torch"):
            raise SailError("the system lstm needs PyTorch: pip install 'sail-diarization[lstm]'")
        check_counts(hidden_units=(self.hidden_units, 1024), epochs=(self.epochs, 1000))
        if not (0 < self.learning_rate < 1 and 0 <= self.dropout < 1):
            raise SailError("system.learning_rate and system.dropout must be between 0 and 1")

    def fit(self, utterances: Sequence[Utterance], labels: Ints, speakers: Ints) -> Model:
        random = np.random.default_rng(0)
        spoken = [self._long_enough(each.spoken) for each in utterances]
        chances = balancing_weights(labels) / len(labels)
        updates = self.epochs * -(-sum(map(len, spoken)) // (self.batch_size * self._excerpt_frames))
        with _repeatable() as torch:
            network = self._network(torch, spoken[0].shape[1], int(labels.max()) + 1)
            optimiser = torch.optim.AdamW(network.parameters(), self.learning_rate)
            schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, updates)
            for _ in range(updates):
                drawn = random.choice(len(spoken), self.batch_size, p=chances)
                starts = [random.integers(len(spoken[index]) - self._excerpt_frames + 1) for index in drawn]
                batch = [
                    self._excerpt(spoken[index], start) for index, start in zip(drawn, starts, strict=True)
                ]
                logits = _logits(network, torch.from_numpy(np.stack(batch)))
                optimiser.zero_grad()
                torch.nn.functional.cross_entropy(logits, torch.from_numpy(labels[drawn])).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), self.max_gradient_norm)
                optimiser.step()
                schedule.step()
            return {name: tensor.numpy() for name, tensor in network.state_dict().items()}

    def scores(self, model: Model, utterances: Sequence[Utterance]) -> Floats:
        with _repeatable() as torch, torch.no_grad():
            network = self._network(torch, utterances[0].frames.shape[1], len(model["output.bias"])).eval()
            network.load_state_dict({name: torch.from_numpy(array) for name, array in model.items()})
            rows = []
            for frames in (self._long_enough(utterance.spoken) for utterance in utterances):
                starts = range(0, len(frames) - self._excerpt_frames + 1, max(1, self._excerpt_frames // 2))
                batch = torch.from_numpy(np.stack([self._excerpt(frames, start) for start in starts]))
                rows.append(_logits(network, batch).log_softmax(1).mean(0).numpy())
        return np.array(rows)

    def _network(self, torch: Any, dimension: int, classes: int) -> Any:
        layers = {
            "dropout": torch.nn.Dropout(self.dropout),
            "lstm": torch.nn.LSTM(dimension * self.stacked_frames, self.hidden_units, batch_first=True),
            "output": torch.nn.Linear(self.hidden_units, classes),
        }
        return torch.nn.ModuleDict(layers)

    @property
    def _excerpt_frames(self) -> int:
        return self.excerpt_steps * self.stacked_frames

    def _long_enough(self, frames: Floats) -> Floats:
        return np.tile(frames, (-(-self._excerpt_frames // len(frames)), 1))

    def _excerpt(self, frames: Floats, start: int | np.integer[Any]) -> Floats:
        return frames[start : start + self._excerpt_frames].reshape(self.excerpt_steps, -1)


def _logits(network: Any, batch: Any) -> Any:
    states = network["lstm"](network["dropout"](batch))[0]
    return network["output"](network["dropout"](states.mean(1)))


@contextmanager
def _repeatable() -> Iterator[Any]:
    """PyTorch, seeded and on one thread, so that the same input gives the same weights."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            yield torch
    finally:
        torch.set_num_threads(threads)
