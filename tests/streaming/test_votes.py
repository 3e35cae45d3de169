import numpy as np

from sail.streaming.subsegments import Subsegment
from sail.streaming.votes import Votes, Voting

SPEECH = [Subsegment(np.arange(200) + 200 * n, *np.ones((3, 1))) for n in range(6)]


def after(*clusterings, most=10):
    votes = Votes(Voting(fading=0.5, output_weight=2.0, min_shared=0.001, min_seconds=1.0), most)
    for clusters in clusterings:
        votes.cast(SPEECH[: len(clusters)], np.array(clusters), [])
    return votes.speakers(SPEECH[: len(clusters)]).tolist()


def test_speakers_keep_their_numbers_when_clusters_do_not():
    assert after([0, 0], [0, 0, 1, 1], [1, 1, 0, 0], [2, 2, 1, 1, 0, 0]) == [0, 0, 1, 1, 2, 2]


def test_two_who_were_merged_get_their_own_numbers_back():
    apart, joined = [0, 0, 0, 1, 2, 2], [0, 0, 0, 0, 0, 0]
    start = ([0, 0, 0], [0, 0, 0, 1], apart)
    assert after(*start, joined, joined) == joined
    assert after(*start, joined, joined, [0, 0, 0, 0, 1, 1], [0, 0, 0, 0, 1, 1]) == [0, 0, 0, 0, 2, 2]


def test_no_more_numbers_than_allowed():
    assert set(after([0, 0, 1], [0, 0, 0], [0, 0, 0], [0, 0, 0, 1, 1], most=2)) == {0, 1}


def test_a_split_leaves_the_label_with_the_speech_that_went_out_under_it():
    votes = Votes(Voting(fading=1.0, output_weight=2.0, min_shared=0.001, min_seconds=1.0), 10)
    votes.cast(SPEECH, np.zeros(6, int), [])
    votes.note_output(SPEECH, [(0, 400, 0)])
    votes.cast(SPEECH, np.array([0, 0, 1, 1, 1, 1]), [])
    assert votes.speakers(SPEECH).tolist() == [0, 0, 1, 1, 1, 1]
