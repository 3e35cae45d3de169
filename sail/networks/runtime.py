"""The settings that say how networks run."""

from sail.errors import SailError
from sail.settings import Share, configured


@configured
class Runtime:
    device: str
    optimise: bool
    tolerance: Share

    def __post_init__(self) -> None:
        if self.device not in ("cpu", "cuda"):
            raise SailError(f"the setting device is {self.device!r}; choose from cpu, cuda")
