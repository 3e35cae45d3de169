"""sail_plus: its parts against slow literal forms, and the whole on simulated meetings."""

from itertools import combinations, product

import numpy as np
import pytest
from meetings import make_meeting
from scipy.cluster.hierarchy import fcluster, linkage

import sail
from sail import intervals
from sail.clustering import held_out, seeding
from sail.clustering.hierarchy import Partitions, keeping_every_label
from sail.clustering.originals import originals
from sail.clustering.quiet_speakers import with_quiet_speakers
from sail.clustering.voiceprints import Voiceprints
from sail.config import SystemConfig
from sail.errors import SailError
from sail.io.audio import AudioArray, AudioFile, read_samples
from sail.mixture import grow_mixture
from sail.pipeline import KeepSegments, SpeakerBounds
from sail.resegmentation.viterbi import best_path
from sail.scoring.result import Score
from sail.turns import Turn, shifted

RATE = 16000
SYSTEM = SystemConfig.load("sail_plus").build()


def diarize(samples, count=None):
    return SYSTEM(AudioArray(samples), SpeakerBounds.of(count, None, None))


def speakers(turns):
    return len({turn.speaker for turn in turns})


def clouds(count, voices, gap, seed=0, dimension=40):
    """Points of unit variance around centres that are `gap` apart, and the centre of each."""
    labels = np.arange(count) * voices // count
    points = np.random.default_rng(seed).normal(size=(count, dimension))
    return (points + gap / np.sqrt(2) * np.eye(dimension)[labels]).astype(np.float32), labels


def same_partition(first, second):
    return len(set(zip(first.tolist(), second.tolist(), strict=True))) == len(set(first)) == len(set(second))


class TestParts:
    def test_the_best_path_beats_every_other(self):
        rng = np.random.default_rng(0)
        for _ in range(20):
            scores, penalties = rng.normal(size=(6, 3)).astype(np.float32), rng.uniform(0, 2, 6)
            paths = np.array(list(product(range(3), repeat=6)))
            totals = scores[np.arange(6), paths].sum(axis=1) - (np.diff(paths) != 0) @ penalties[1:]
            assert best_path(scores, penalties).tolist() == paths[totals.argmax()].tolist()

    def test_a_lost_label_comes_back_even_if_that_loses_another(self):
        assert keeping_every_label(np.array([0, 1, 2, 2]), np.array([1, 2, 2, 2])).tolist() == [0, 1, 2, 2]
        assert keeping_every_label(np.array([0, 0, 1, 2]), np.array([0, 2, 0, 2])).tolist() == [0, 2, 1, 2]

    def test_seeds_are_wards_clusters(self):
        points = clouds(80, 3, 3, dimension=10)[0]
        centred = points - points.mean(axis=0)
        tree = linkage(centred / np.linalg.norm(centred, axis=1, keepdims=True), "ward")
        assert same_partition(seeding.ward_groups(points, 7), fcluster(tree, 7, "maxclust"))

    def test_a_grown_mixture_finds_its_components(self):
        points, labels = clouds(800, 2, 8, dimension=3)
        assert same_partition(grow_mixture(points, 2).expect(points)[0].argmax(axis=1), labels)

    def test_the_nearest_mean_leaves_the_segment_out(self):
        rng = np.random.default_rng(1)
        points, labels, sizes = clouds(24, 3, 1)[0], np.arange(24) % 3, rng.uniform(30, 150, 24)
        weighted = points * sizes[:, None]

        def nearness(own, cluster):
            others = [other for other in np.flatnonzero(labels == cluster) if other != own]
            frames = sizes[others].sum() + held_out._PRIOR_FRAMES
            pairs = sum(weighted[a] @ weighted[b] for a, b in combinations(others, 2))
            prior = held_out._SIZE_WEIGHT * np.log(sizes[others].sum()) / sizes[own]
            return points[own] @ weighted[others].sum(axis=0) / frames - pairs / frames**2 + prior

        literal = [np.argmax([nearness(own, cluster) for cluster in range(3)]) for own in range(24)]
        assert held_out._HeldOut(points, sizes, labels).nearest().tolist() == literal

    @pytest.mark.parametrize("count", [200, 4000])
    @pytest.mark.parametrize("gap", [0, 3, 6])
    def test_d_prime_is_the_true_gap_at_any_length(self, count, gap):
        points, labels = clouds(count, 2, gap)
        found = held_out._HeldOut(points, np.full(count, 100.0), labels).d_primes()[0, 1]
        assert found == pytest.approx(gap, abs=0.6)

    def test_sections_and_thinning_keep_each_voice_whole(self, monkeypatch):
        monkeypatch.setattr(seeding, "_SECTION", 150)
        monkeypatch.setattr(seeding, "_MOST_SEGMENTS", 400)
        points, labels = clouds(600, 5, 12)
        points, labels = np.roll(points, 60, axis=0), np.roll(labels, 60)  # one speaks first and last
        prints = Voiceprints(points, (points,) * 3, np.full(600, 100, np.float32))
        ladder = held_out.held_out_ladder(prints, np.column_stack([np.arange(599), np.arange(1, 600)]))
        assert same_partition(ladder.labels(5), labels)
        assert ladder.scores[:4].min() > 2 * ladder.scores[4:].max()

    def test_a_misfit_is_the_distance_from_the_rest_of_the_cluster(self):
        points, labels = clouds(400, 2, 6)
        points[7] += 3
        misfits = held_out._HeldOut(points, np.full(400, 100.0), labels).misfits() / 100
        means = np.array([points[labels == label].mean(axis=0) for label in (0, 1)])
        np.testing.assert_allclose(misfits, ((points - means[labels]) ** 2).sum(axis=1), rtol=0.05)

    def test_splits_under_the_floor_give_way_to_the_oddest_segments(self):
        rows = np.array([[0, 0, 0, 0, 0], [0, 0, 0, 1, 1], [0, 2, 2, 1, 1]])
        ladder = Partitions(rows, np.array([5.0, 1.0]))
        topped = with_quiet_speakers(ladder, 2.0, 6000, lambda _: np.array([1.0, 0, 2, 9, 8]))
        assert topped.rows[2:].tolist() == [[0, 0, 0, 2, 1], [0, 0, 3, 2, 1], [4, 0, 3, 2, 1]]
        assert topped.scores.tolist() == [5, 0, 0, 0]

    def test_repeats_are_found_at_any_shift_and_gain(self):
        once = make_meeting(3, 60).samples
        hiss = np.random.default_rng(0).normal(0, 2e-4, len(once) - 16077).astype(np.float32)
        evidence = SYSTEM.observe(AudioArray(np.concatenate([once, once[16077:] / 2 + hiss])))
        segments = SYSTEM.segmenter(evidence)
        repeated = originals(evidence.features, segments) != np.arange(len(segments))
        second = segments.spans[:, 0] >= 6000
        assert repeated[second].mean() > 0.85
        assert repeated[~second].mean() < 0.05

    def test_every_rung_has_its_count(self):
        evidence = SYSTEM.observe(make_meeting(2, 20).audio)
        segments = SYSTEM.segmenter(evidence)
        ladder = SYSTEM.cluster(evidence, segments)
        for count in range(1, len(segments) + 1):
            assert speakers(SYSTEM.refine(evidence, segments, ladder, count)) == count

    def test_resegmentation_puts_a_change_where_it_is(self):
        first, second = (make_meeting((name,), 20) for name in ("ljspeech", "john"))
        first, second = (
            made.samples[intervals.indices((sail.turns.speech(made.turns) * RATE).astype(int))]
            for made in (first, second)
        )
        evidence = SYSTEM.observe(AudioArray(np.concatenate([first, second])))
        segments, change = SYSTEM.segmenter(evidence), len(first) / RATE
        late = (segments.spans[:, 0] > 100 * (change + 1)).astype(int)

        def found(refiner):
            return min(turn.start for turn in refiner(evidence, segments, late) if turn.speaker == "1")

        assert found(KeepSegments()) > change + 1
        assert found(SYSTEM.refiner) == pytest.approx(change, abs=0.2)


class TestWhole:
    @pytest.mark.parametrize(
        ("count", "seconds", "conditions"),
        [(2, 60, {"telephone": True}), (3, 90, {"rt60": 0.5, "snr_db": 15}), (4, 180, {})],
    )
    def test_a_meeting(self, count, seconds, conditions):
        meeting = make_meeting(count, seconds, 1, **conditions)
        turns = diarize(meeting.samples)
        assert speakers(turns) == count
        assert meeting.score(turns).der < 7

    @pytest.mark.xfail(strict=True, reason="a known limit: this voice's clips fall into two unlike groups")
    def test_a_reader_whose_sound_changes_is_one_speaker(self):
        assert speakers(diarize(make_meeting(("kristin",), 120).samples)) == 1

    def test_a_speaker_who_is_asked_for_and_hardly_heard_takes_little_from_the_others(self):
        meetings = [make_meeting(2, 90, seed) for seed in range(4)]
        total = sum((made.score(diarize(made.samples, 4)) for made in meetings), Score())
        assert total.hypothesis_speakers == 16
        assert total.confusion < 10  # halving the two would give about 25

    def test_each_real_reader_is_one_speaker(self, shared):
        for folder in (shared / "data/voices").glob("[0-9]*"):
            clips = [read_samples(AudioFile(file)) for file in sorted(folder.iterdir())]
            assert speakers(diarize(np.concatenate(clips))) == 1, folder.name

    def test_two_people_who_each_talk_once_are_two(self):
        talks = [make_meeting((name,), 40).samples for name in ("ljspeech", "john")]
        assert speakers(diarize(np.concatenate(talks))) == 2

    def test_a_loop_has_the_speakers_of_one_round(self):
        meeting = make_meeting(3, 90, 1)
        once, period = meeting.samples[:-37], meeting.seconds - 37 / RATE
        reference = [turn for number in range(8) for turn in shifted(meeting.turns, number * period)]
        turns = diarize(np.tile(once, 8))
        assert speakers(turns) == 3
        assert sail.score(reference, turns, collar=0.25, skip_overlap=True).der < 5

    def test_a_given_count_splits_a_short_clip_by_voice(self):
        first, second = (make_meeting((name,), 20).samples for name in ("ljspeech", "john"))
        parts = [
            first[: 3 * RATE],
            second[: 3 * RATE],
            first[5 * RATE : 8 * RATE],
            second[5 * RATE : 8 * RATE],
        ]
        reference = [Turn(3 * number, 3 * number + 3, "ab"[number % 2]) for number in range(4)]
        assert sail.score(reference, diarize(np.concatenate(parts), 2), collar=0.25).confusion < 5

    @pytest.mark.parametrize("kind", ["zeros", "tone", "beeps"])
    def test_given_speech_that_holds_no_voice(self, kind):
        times = np.arange(8 * RATE) / RATE
        gate = {"zeros": 0, "tone": 1, "beeps": times % 1 < 0.5}[kind]
        audio = AudioArray(0.1 * gate * np.sin(2 * np.pi * 200 * times))
        for count in (1, 3):
            turns = SYSTEM(audio, SpeakerBounds.of(count, None, None), np.array([[0.5, 7.5]]))
            assert speakers(turns) == count
            assert sail.turns.speech(turns).tolist() == [[0.5, 7.5]]

    def test_few_cepstra_still_work(self):
        system = SystemConfig.load("sail_plus").updated({"features.num_ceps": 12}).build()
        meeting = make_meeting(2, 20)
        assert meeting.score(system(meeting.audio, SpeakerBounds(2, 2))).der < 10

    def test_a_front_end_without_pitch_is_refused(self):
        system = SystemConfig.load("sail_plus").updated({"features": "mfcc12"}).build()
        with pytest.raises(SailError, match="features=voice"):
            system(make_meeting(2, 20).audio, SpeakerBounds())

    @pytest.mark.parametrize("setting", ["piece_seconds", "longest_pause", "change_penalty"])
    def test_a_bad_setting_is_named(self, setting):
        with pytest.raises(SailError, match=f"system.{setting} is -1"):
            SystemConfig.load("sail_plus").updated({f"system.{setting}": -1}).build()
