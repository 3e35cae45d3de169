"""A change of room in a long recording."""

import numpy as np
import pytest

import sail
from sail.clustering.rooms import Rooms
from sail.clustering.voiceprints import Voiceprints
from sail.features.frames import Features
from sail.io.audio import AudioFile, read_samples
from sail.io.rttm import read_rttm
from sail.parts import Segments
from sail.turns import shifted

COUNT = 1200
SECOND_HALF = np.arange(COUNT) >= COUNT // 2


def rooms_of(speakers, shift, floor_change):
    """Made-up voiceprints, of which the second half is moved by `shift`."""
    axes = np.eye(60)
    points = np.random.default_rng(0).normal(size=(COUNT, 60)) + 8 * axes[speakers]
    points += shift * np.outer(SECOND_HALF, axes[-1])
    points = (points - points.mean(axis=0)).astype(np.float32)
    prints = Voiceprints(points, (points,) * 3, np.full(COUNT, 100, np.float32))
    level = np.repeat(floor_change * SECOND_HALF, 100)
    spans = 100 * np.arange(COUNT)[:, None] + [0, 100]
    features = Features(np.empty((len(level), 0)), level, COUNT, {"level": level})
    return Rooms.find(prints, features, Segments.of_spans(spans)), prints


def test_the_shift_is_taken_out_and_the_voices_stay_apart():
    speakers = np.arange(COUNT) // 5 % 4
    rooms, prints = rooms_of(speakers, 10, 2)
    assert rooms.hold_meetings(speakers)
    vectors = rooms.removed_from(prints).vectors

    def gap(chosen, others):
        return np.linalg.norm(vectors[chosen].mean(axis=0) - vectors[others].mean(axis=0))

    assert gap(SECOND_HALF, ~SECOND_HALF) < 1
    assert gap(speakers == 0, speakers == 1) == pytest.approx(8 * np.sqrt(2), rel=0.1)


def test_other_people_in_the_same_room_are_no_change_of_room():
    assert rooms_of(np.arange(COUNT) // 5 % 3 + 3 * SECOND_HALF, 0, 0)[0] is None


def test_two_lectures_in_two_rooms_are_not_one_lecturer():
    speakers = SECOND_HALF.astype(int)
    assert not rooms_of(speakers, 10, 2)[0].hold_meetings(speakers)


def test_people_keep_their_labels_from_a_far_meeting_to_a_near_one(shared):
    files = [shared / f"data/standin/train/{name}.opus" for name in ("train02_far", "train03_near")]
    first, second = (read_samples(AudioFile(file)) for file in files)
    before, after = (read_rttm(file.with_suffix(".rttm"))[file.stem].turns for file in files)
    turns = sail.diarize(np.concatenate([first, second]), 16000, system="sail_plus", nj=1)
    reference = [*before, *shifted(after, len(first) / 16000)]
    assert sail.score(reference, turns, collar=0.25, skip_overlap=True).confusion < 10
