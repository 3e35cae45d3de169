"""A model file, ready to run as the settings say."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache as once
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from sail.arrays import Floats
from sail.errors import SailError
from sail.networks import cache
from sail.networks.engine import Engine, ModelError
from sail.networks.runtime import Runtime
from sail.settings import shipped

if TYPE_CHECKING:
    from sail.networks.integer_form import IntegerForm

# Inputs in a batch. On the CPU, a few reuse the weights while their activations still fit the cache.
_BATCH_SIZES = {"cpu": 4, "cuda": 64}

_opening = Lock()  # so that threads do not each load the same model


class Session:
    """`form` names what runs, for the key of a stored result."""

    def __init__(self, path: Path, role: str, runtime: Runtime) -> None:
        self._path, self._role = path, role
        with self.naming_the_file():
            self._model, self.form = _loaded(path, role, runtime)
        self.input_shape, self.metadata = self._model.input_shape, self._model.metadata
        self.batch_size = 1 if self.input_shape[0] else _BATCH_SIZES[runtime.device]

    def __call__(self, batch: Floats) -> list[Floats]:
        """Every output of the model, and after those of a segmentation model the states of each LSTM."""
        with self.naming_the_file():
            return self._model(batch)

    def misfit(self, cause: str) -> SailError:
        return SailError(f"{self._path}: not a usable {self._role} model: {cause}")

    @contextmanager
    def naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except ModelError as error:
            raise self.misfit(str(error)) from error


def open_session(path: Path, role: str, runtime: Runtime | None = None) -> Session:
    """A session that is shared by all recordings, until the file changes."""
    try:
        cache.sha256(path)
    except OSError as error:
        raise SailError(f"{path}: cannot read the {role} model: {error.strerror}") from error
    with _opening:
        return _session(path.absolute(), role, runtime or shipped(Runtime), cache.stamp(path))


def running_form(path: Path, role: str, runtime: Runtime | None = None) -> str:
    """Which form of a model runs on this machine, for the key of a stored result."""
    return open_session(path, role, runtime).form


@lru_cache(maxsize=4)
def _session(path: Path, role: str, runtime: Runtime, _stamp: tuple[int, ...]) -> Session:
    return Session(path, role, runtime)


def _loaded(path: Path, role: str, runtime: Runtime) -> tuple["Engine | IntegerForm", str]:
    @once
    def engine() -> Engine:
        return Engine(cache.remembered(changed, "outputs", cache.sha256(path), role) or path, runtime.device)

    def changed() -> bytes:
        from sail.networks.outputs import with_our_outputs  # late: it needs onnx

        return with_our_outputs(path, role)

    if runtime.optimise and runtime.device == "cpu":
        from sail.networks.integer_form import integer_form  # late: it needs numba

        if form := integer_form(path, role, runtime.tolerance, engine):
            return form, "int16"
    return engine(), f"float on {runtime.device}"
