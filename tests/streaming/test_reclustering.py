import numpy as np
import pytest

from sail.streaming.reclustering import Reclusterer


@pytest.mark.parametrize(("speakers", "frames"), [(1, 10), (4, 10), (8, 40), (12, 90)])
def test_more_speakers_wait_for_more_new_speech(speakers, frames):
    reclusterer, labels = Reclusterer(fresh_share=0.01, few_speakers=4), np.arange(-1, speakers)
    assert not reclusterer.is_due(np.arange(1000) < frames - 1, labels)
    assert reclusterer.is_due(np.arange(1000) < frames + 1, labels)
