from types import SimpleNamespace

import pytest
from scripted import FIRST, NOBODY, SECOND, evidence_of

from sail.embedding.gaussians import SpeakerGaussians
from sail.segmentation.single_speaker import SingleSpeakerSubsegments
from sail.streaming.subsegments import Cutter
from sail.streaming.windows import Window

CASCADE = SimpleNamespace(segmenter=SingleSpeakerSubsegments(2.5))


@pytest.mark.parametrize(
    ("last_seconds", "pause_seconds", "recut_frames", "growing"),
    [(1, 0, 0, 1), (2, 0, 0, 0), (1, 1, 0, 0), (1, 1, 150, 1), (2, 0, 500, 3)],
)
def test_which_subsegments_are_cut_again(last_seconds, pause_seconds, recut_frames, growing):
    talk = [(2, FIRST, 0), (2, SECOND, 1), (2, FIRST, 0), (last_seconds, SECOND, 1)]
    evidence = evidence_of((4 - last_seconds - pause_seconds, NOBODY, 7), *talk, (pause_seconds, NOBODY, 7))
    cutter = Cutter(recut_frames=recut_frames, embed_once=False)
    cut = cutter(CASCADE, SpeakerGaussians(), Window(5000, evidence), -1)
    assert (len(cut.finished), len(cut.growing)) == (4 - growing, growing)
    again = cutter(CASCADE, SpeakerGaussians(), Window(5000, evidence), cut.finished[-1].frames[-1])
    assert [each.frames.tolist() for each in again.growing] == [each.frames.tolist() for each in cut.growing]
    assert not again.finished
