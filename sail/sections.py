"""The one way in which a long recording is cut into sections."""

from typing import Annotated

import numpy as np

from sail.arrays import Ints
from sail.settings import NonNegative, Within, configured


@configured
class Sections:
    seconds: Annotated[float, Within(10)]
    whole_seconds: NonNegative

    def count(self, duration: float) -> int:
        return 1 if duration <= self.whole_seconds else max(1, round(duration / self.seconds))

    def spans(self, duration: float, items: int) -> Ints:
        """The [first, past-the-last) of `items` frames or segments in each section. None is empty."""
        edges = np.linspace(0, items, max(1, min(items, self.count(duration))) + 1).astype(np.int64)
        return np.column_stack([edges[:-1], edges[1:]])
