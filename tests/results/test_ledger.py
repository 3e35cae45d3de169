"""Nothing of the user's is lost or moved, in any format."""

import shutil

import numpy as np
import pytest

from sail import SailError, Turn
from sail.results.diarization import Diarization
from sail.results.formats import FORMATS


def result(end):
    return Diarization([Turn(0, end, "speaker1")]).with_audio(np.full(16000, 0.1), 16000)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", FORMATS)
def test_only_our_own_untouched_output_makes_way(tmp_path, name):
    ours, other = (tmp_path / folder / f"x{FORMATS[name].suffix}" for folder in ("ours", "other"))
    (path,) = result(0.5).save(ours)
    first = path.read_bytes()
    result(0.7).save(ours)
    assert path.with_name(f"{path.name}.~1~").read_bytes() == first != path.read_bytes()

    # A reference may look exactly like output of ours.
    other.parent.mkdir()
    shutil.copy(path, other.parent)
    path.write_bytes(path.read_bytes() + b"\n")
    for target, cause in ((other, "no record of writing it"), (ours, "edited since")):
        before = files(target.parent)
        with pytest.raises(SailError, match=f"stays as it is: .*{cause}.*Move or delete it"):
            result(0.9).save(target)
        assert files(target.parent) == before


def test_the_same_bytes_from_before_the_ledger_are_no_conflict(tmp_path):
    (tmp_path / "x.rttm").write_text("SPEAKER recording 1 0.000 0.500 <NA> <NA> speaker1 <NA> <NA>\n")
    assert result(0.5).save(tmp_path / "x.rttm") == [tmp_path / "x.rttm"]


def test_a_folder_that_is_moved_keeps_its_ledger(tmp_path):
    result(0.5).save(tmp_path / "a/é 1.rttm")
    result(0.7).save((tmp_path / "a").rename(tmp_path / "b") / "é 1.rttm")
    assert (tmp_path / "b/é 1.rttm.~1~").exists()


def test_overwrite_leaves_only_the_file(tmp_path):
    (tmp_path / "x.rttm").write_text("anything")
    result(0.5).save(tmp_path / "x.rttm", overwrite=True)
    assert files(tmp_path) == {"x.rttm": result(0.5).as_text("rttm").encode()}
