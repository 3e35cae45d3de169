"""Training as one stored result: one job, which is cached and which resumes from its checkpoint."""

import json
import logging
import shutil
import sys
from collections.abc import Mapping
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from sail.errors import SailError
from sail.io.atomic import write_bytes, write_text
from sail.settings import instantiate
from sail.training.plan import Check, Curves, Training

from ..cache.fingerprints import code_digest
from ..cache.store import Cache, Stored, read_json
from ..diarization.systems.setup import HashedFile
from .split import Split

log = logging.getLogger(__name__)

_NO_RESULT_DEPENDS_ON = ("device", "checkpoint_steps")


class Adapted(NamedTuple):
    model: bytes  # an ONNX file
    curves: Curves


class StoredAdaptation(Stored[Adapted]):
    """The curves go in the .json, which is written last, and the model beside it."""

    kind = "adaptation"

    def __init__(self, model: HashedFile, split: Split, settings: Mapping[str, Any]) -> None:
        self.model, self.split, self.settings = model, split, dict(settings)
        data = [
            [(each.audio_key, each.reference_key) for each in own] for own in (split.train, split.held_out)
        ]
        kept = {name: value for name, value in settings.items() if name not in _NO_RESULT_DEPENDS_ON}
        super().__init__(None, model.digest, data, kept, code_digest("sail.training.trainer"))

    def compute(self, cache: Cache) -> Adapted:
        from sail.training.trainer import adapt

        training: Training = instantiate(self.settings)
        train, held_out = (
            [each.recording for each in own] for own in (self.split.train, self.split.held_out)
        )
        folder = _work_folder(cache.store.path(self))
        with _Progress(training.steps) as progress:
            return Adapted(*adapt(self.model.path, train, held_out, training, folder, progress.show))

    def files(self, path: Path) -> list[Path]:
        return [path.with_suffix(".onnx"), path]

    def save(self, path: Path, value: Adapted) -> None:
        write_bytes(path.with_suffix(".onnx"), value.model)
        write_text(path, json.dumps({"model": sha256(value.model).hexdigest(), **value.curves._asdict()}))
        shutil.rmtree(_work_folder(path), ignore_errors=True)

    def load(self, path: Path) -> Adapted:
        stored, model = read_json(path), path.with_suffix(".onnx").read_bytes()
        if sha256(model).hexdigest() != stored["model"]:
            raise ValueError("the model is damaged")
        return Adapted(model, Curves(stored["losses"], list(map(Check._make, stored["checks"]))))


def check_installed() -> None:
    if not (find_spec("torch") and find_spec("onnx")):
        raise SailError(
            "adapt=segmentation needs PyTorch, from the extra `adapt`. ./run.sh installs it; "
            'or run `pip install ".[adapt]"` in the project\'s folder'
        )


def _work_folder(result: Path) -> Path:
    return result.with_suffix(".unfinished")


class _Progress:
    """A bar on a terminal, or a line each half minute in a log; and a line for each check."""

    def __init__(self, steps: int) -> None:
        self._steps, self._checks = steps, 0
        self._bar: Any = None

    def __enter__(self) -> "_Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def show(self, curves: Curves) -> None:
        step = len(curves.losses)
        for check in curves.checks[self._checks :]:
            log.info(f"  step {check.step}: held-out loss {check.loss:.3f}, DER in windows {check.der:.2f}")
        self._checks = len(curves.checks)
        if self._bar is None:  # only now is it known where a checkpoint goes on from
            from tqdm import tqdm

            interval = 0.1 if sys.stderr.isatty() else 30
            self._bar = tqdm(None, "  training", self._steps, False, mininterval=interval, initial=step)
        if latest := curves.losses[-50:]:
            self._bar.set_postfix_str(f"loss {sum(latest) / len(latest):.3f}", refresh=False)
        self._bar.update(step - self._bar.n)
