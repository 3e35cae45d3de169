import numpy as np
from scripted import FIRST, evidence_of

from sail.resegmentation.confidence import TurnConfidence
from sail.turns import Turn

FEATURES = evidence_of(*[(2, FIRST, number % 2) for number in range(20)]).features
TURNS = [Turn(2 * number, 2 * number + 2, "ab"[number % 2]) for number in range(20)]


def test_a_turn_with_the_wrong_speaker_is_the_least_confident():
    turns = [*TURNS[:7], TURNS[7]._replace(speaker="a"), *TURNS[8:]]
    confidences = TurnConfidence()(FEATURES, turns, np.array([8.0, -8.0]))
    assert np.argmin(confidences) == 7
    others = min(np.delete(confidences, 7))
    assert 0.8 < others < 1
    assert 4 * (1 - others) < 1 - confidences[7] < 1  # the fitted weights trust a sure count a lot


def test_a_doubtful_count_lowers_every_confidence():
    sure, doubtful = (TurnConfidence()(FEATURES, TURNS, np.array(odds)) for odds in ([8.0, -8.0], [0.5, 0.0]))
    assert np.less(doubtful, sure).all()
