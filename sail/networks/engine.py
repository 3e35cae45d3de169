"""A model loaded into onnxruntime, on one thread.

Callers spread whole inputs over threads instead, so that no sum depends on how many there are.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from sail.arrays import Floats
from sail.errors import SailError

# Before it, AveragePool divides a short last window by the whole kernel, which changes CAM++'s vectors.
_OLDEST_VERSION = (1, 29)
_PROVIDERS: dict[str, tuple[str, dict[str, str]]] = {
    "cpu": ("CPUExecutionProvider", {}),
    # By default, cuDNN would time all its algorithms again for each length of input.
    "cuda": ("CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC"}),
}


class ModelError(Exception):
    """A model cannot be loaded or run. The message is the cause alone, without the file."""


class Engine:
    """A model with one input, a float tensor with three axes."""

    def __init__(self, model: Path | bytes, device: str = "cpu") -> None:
        import onnxruntime

        if tuple(map(int, onnxruntime.__version__.split(".")[:2])) < _OLDEST_VERSION:
            wanted = ".".join(map(str, _OLDEST_VERSION))
            raise SailError(f"onnxruntime {onnxruntime.__version__} is too old; install {wanted} or later")
        provider, choices = _PROVIDERS[device]
        if provider not in onnxruntime.get_available_providers():
            raise _no_cuda("this onnxruntime has no CUDA provider")
        if device == "cuda":
            onnxruntime.preload_dlls()  # finds CUDA and cuDNN where pip put them
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # a failure is reported once, as an exception
        options.enable_mem_pattern = False  # it would keep a plan for every length of input
        with _reported("onnxruntime cannot load it"):
            # Its fallback would move to the CPU in silence, and swallow what a signal handler raises.
            self._session = onnxruntime.InferenceSession(
                model, options, [provider], [choices], enable_fallback=0
            )
        if provider not in self._session.get_providers():
            raise _no_cuda("onnxruntime could not start its CUDA provider")

        inputs = self._session.get_inputs()
        if len(inputs) != 1 or len(inputs[0].shape) != 3 or inputs[0].type != "tensor(float)":
            found = ", ".join(f"{each.type} {each.shape}" for each in inputs)
            raise ModelError(f"it takes {found}, not one float tensor with three axes")
        self._input = inputs[0].name
        # None stands for an axis of any size.
        self.input_shape = [size if isinstance(size, int) else None for size in inputs[0].shape]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, batch: Floats) -> list[Floats]:
        """Every output of the model."""
        with _reported(f"it fails on input of shape {batch.shape}"):
            outputs = self._session.run(None, {self._input: np.ascontiguousarray(batch, np.float32)})
        return [np.asarray(output) for output in outputs]


@contextmanager
def _reported(what: str) -> Iterator[None]:
    """Only onnxruntime's own errors are caught: a scheduler's timeout may be raised here too."""
    try:
        yield
    except Exception as error:
        # Its classes share no base, and what it does not expect of its C++ code is a bare RuntimeError.
        if not (type(error).__module__.startswith("onnxruntime") or type(error) is RuntimeError):
            raise
        first_line = str(error).strip().partition("\n")[0]
        raise ModelError(f"{what} ({first_line})") from error


def _no_cuda(cause: str) -> SailError:
    return SailError(
        f"device=cuda: {cause}. It needs an NVIDIA GPU with its driver, CUDA and cuDNN, and the package "
        "onnxruntime-gpu in place of onnxruntime. Without device=cuda, the networks run on the CPU"
    )
