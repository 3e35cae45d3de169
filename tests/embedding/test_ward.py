import numpy as np
import pytest

from sail.embedding.grouping import ward


@pytest.mark.filterwarnings("error")
def test_equal_points_are_not_taken_for_a_table_of_distances():
    assert ward(np.zeros((3, 3), np.float32), 1).tolist() == [0, 0, 0]
    assert len(set(ward(np.zeros((3, 3), np.float32), 2))) == 2
