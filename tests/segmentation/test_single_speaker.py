import numpy as np
from scripted import BOTH, FIRST, NOBODY, SECOND, evidence_of

from sail.segmentation.segments import Segments
from sail.segmentation.single_speaker import SingleSpeakerSubsegments

CUT = SingleSpeakerSubsegments(2.5)


def test_subsegments_end_at_changes_pauses_and_overlap_and_touch_only_within_a_voice():
    script = [(4, FIRST, 0), (1, SECOND, 1), (1, NOBODY, 7), (1, SECOND, 1), (1, BOTH, 1), (1, SECOND, 1)]
    segments = CUT(evidence_of(*script))
    np.testing.assert_allclose(segments.spans / 100, [(0, 2), (2, 4), (4, 5), (6, 7), (8, 9)], atol=0.03)
    assert segments.neighbours().tolist() == [[0, 1]]


def test_they_keep_to_given_speech():
    evidence = evidence_of((10, FIRST, 0), speech=np.array([[1.0, 2.0], [5.0, 7.0]]))
    np.testing.assert_allclose(CUT(evidence).spans / 100, [(1, 2), (5, 7)], atol=0.02)


def test_speech_that_is_all_overlap_still_has_some():
    assert len(CUT(evidence_of((2, BOTH, 0)))) > 0


def test_segments_give_back_the_frames_that_they_were_made_of():
    rng = np.random.default_rng(0)
    members = np.array_split(np.flatnonzero(rng.random(300) < 0.8), 9)
    frames, owners = Segments.of_frames(members).select(np.array([1, 2, 7])).frames()
    assert [frames[owners == n].tolist() for n in range(3)] == [members[n].tolist() for n in (1, 2, 7)]
