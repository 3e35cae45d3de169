"""The parts of `hybrid` and `neural`, on made-up network output, and then the whole systems."""

import csv
from itertools import product

import numpy as np
import pytest
from meetings import make_meeting, write_corpus

import sail
from sail import intervals
from sail.activity import posteriors as activity
from sail.clustering.centroids import unit
from sail.clustering.local_speakers import LocalSpeakers
from sail.clustering.neighbours import neighbours
from sail.config import SystemConfig
from sail.features.frames import Features
from sail.io.audio import AudioArray
from sail.parts import Evidence, Segments
from sail.resegmentation.tracking import TrackSpeakers, _posteriors
from sail.segmentation.embedded import _excerpts, _unrepeated, choose
from sail.segmentation.solo import SoloPieces, segments_of
from sail.settings import instantiate
from sail.turns import by_speaker

NOBODY, FIRST, SECOND, BOTH = 0, 1, 2, 4  # classes of the network
NEURAL = SystemConfig.load("neural")


def evidence_of(*script, speech=None):
    """Each row of the script is (seconds, the network's class, the voice in the cepstra)."""
    seconds, classes, voices = np.array(script).T
    lengths = np.rint(seconds * 100).astype(int)
    classes, voices = (np.repeat(column.astype(int), lengths) for column in (classes, voices))
    rng = np.random.default_rng(0)
    frames = rng.normal(0, 1, (8, 6))[voices] + rng.normal(0, 1, (len(voices), 6))
    windows = np.zeros(-(-len(classes) // 1000), activity.RECORD)
    windows["start"] = 1000 * np.arange(len(windows))
    steps = windows["start"][:, None] + (np.arange(589) * 270 + 495) // 160
    windows["classes"] = np.eye(7)[classes.take(steps, mode="clip")]
    features = Features(frames.astype(np.float32), np.ones(len(frames), np.float32), len(frames) / 100)
    return Evidence(None, features, windows, speech)


def seconds_of(pieces):
    return [(piece[0] / 100, piece[-1] / 100) for piece in pieces]


class TestPieces:
    def test_they_end_at_changes_pauses_and_overlap_and_touch_only_within_a_voice(self):
        script = [(4, FIRST, 0), (1, SECOND, 1), (1, NOBODY, 7), (1, SECOND, 1), (1, BOTH, 1), (1, SECOND, 1)]
        evidence = evidence_of(*script)
        pieces = SoloPieces(2.5).pieces(evidence)
        np.testing.assert_allclose(seconds_of(pieces), [(0, 2), (2, 4), (4, 5), (6, 7), (8, 9)], atol=0.03)
        assert neighbours(segments_of(pieces)).tolist() == [[0, 1]]

    def test_they_keep_to_given_speech(self):
        evidence = evidence_of((10, FIRST, 0), speech=np.array([[1.0, 2.0], [5.0, 7.0]]))
        np.testing.assert_allclose(seconds_of(SoloPieces(2.5).pieces(evidence)), [(1, 2), (5, 7)], atol=0.02)

    def test_speech_that_is_all_overlap_still_has_some(self):
        assert len(SoloPieces(2.5)(evidence_of((2, BOTH, 0)))) > 0

    def test_their_samples_are_read_in_one_pass(self):
        samples = np.arange(40 * 16000, dtype=np.float32)
        pieces = [np.arange(first, last) for first, last in ((0, 50), (50, 900), (3000, 3100), (3900, 3998))]
        for piece, sound in zip(pieces, _excerpts(AudioArray(samples), pieces, 400), strict=True):
            np.testing.assert_array_equal(sound, samples[piece[0] * 160 : piece[-1] * 160 + 400])

    def test_copies_of_one_sound_are_embedded_once(self):
        frames = np.random.default_rng(0).normal(size=(1000, 20)).astype(np.float32)
        features = Features(np.tile(frames, (3, 1)), np.ones(3000), 30.0)
        pieces = [np.arange(first, first + 200) for first in (100, 500, 1150, 2050)]
        assert [piece[0] for piece in _unrepeated(features, pieces)] == [100, 500]


def test_the_budget_holds_and_goes_to_a_rare_voice():
    voices = np.arange(300) // 5 % 2
    voices[[101, 102, 202]] = 2
    features = evidence_of(*[(2, FIRST, voice) for voice in voices]).features
    truth = unit(np.eye(16)[voices] + np.random.default_rng(0).normal(0, 0.1, (300, 16)))
    asked = []

    def embed(rows):
        asked.extend(rows)
        return truth[rows]

    chosen, vectors = choose(features, np.split(np.arange(60000), 300), 8000, embed)
    assert sorted(asked) == chosen.tolist()
    assert 36 <= len(chosen) <= 40
    assert {101, 102, 202} <= set(chosen)
    np.testing.assert_array_equal(vectors, truth[chosen])


class TestCentroids:
    def cluster(self, voices, frames, noise=0.7):
        """Two seconds of each of `voices`, spread over the recording, of which the network says nothing."""
        rng = np.random.default_rng(0)
        centres = unit(rng.normal(size=(max(voices) + 1, 192)) + 0.8 * rng.normal(size=192))
        vectors = unit(centres[voices] + noise * unit(rng.normal(size=(len(voices), 192))))
        starts = np.linspace(0, frames - 200, len(voices)).astype(int)
        tracks = {"embeddings": vectors.astype(np.float32), "seconds": np.full(len(voices), 2.0)}
        segments = Segments(np.column_stack([starts, starts + 200]), np.arange(len(voices)), tracks)
        features = Features(np.empty((frames, 0), np.float32), np.empty(0), frames / 100)
        ladder = instantiate(NEURAL.parts()["clusterer"])(
            Evidence(None, features, np.zeros(1, activity.RECORD)), segments
        )
        return ladder, instantiate(NEURAL.parts()["stop"])(ladder.scores), vectors

    def test_the_last_score_is_the_formula(self):
        ladder, _, vectors = self.cluster([0, 0, 0, 1, 1], 2000)
        one, other = unit(vectors[:3].sum(axis=0)), unit(vectors[3:].sum(axis=0))
        h = 6 * 4 / (6 + 4)
        assert ladder.scores[0] == pytest.approx((1 - one @ other) * h / (h + 2 + 0.0035 * 10), rel=1e-4)

    @pytest.mark.parametrize("minutes", [1, 10, 60, 600])
    def test_the_same_voices_are_found_at_any_length(self, minutes):
        voices = np.arange(max(20, 4 * minutes)) % 4
        ladder, count, _ = self.cluster(voices, 6000 * minutes)
        assert count == len(set(zip(voices, ladder.labels(count), strict=True))) == 4

    def test_a_guest_in_the_first_and_the_last_minute_of_three_hours_keeps_one_label(self):
        voices = np.arange(900) % 3
        voices[:4] = voices[-4:] = 3
        ladder, count, _ = self.cluster(voices, 180 * 6000)
        assert count == len(set(zip(voices, ladder.labels(count), strict=True))) == 4

    @pytest.mark.parametrize(("pieces", "minutes", "most"), [(30, 2, 30), (300, 40, 128)])
    def test_every_count_is_on_the_ladder(self, pieces, minutes, most):
        ladder, _, _ = self.cluster(np.arange(pieces) % 2, 6000 * minutes)
        assert [len(set(row)) for row in ladder.rows] == list(range(1, most + 1))

    def test_local_speakers_are_told_apart(self):
        evidence = evidence_of(*[(3, FIRST, 0), (3, SECOND, 1), (3, FIRST, 0), (1, NOBODY, 7)] * 10)
        segments = SoloPieces(10)(evidence)
        place = segments.spans[:, 0] % 1000
        apart, same = LocalSpeakers(evidence, segments).shares(np.digitize(place, [290, 590]))
        assert min(apart[0, 1], apart[1, 2], same[0, 2]) > 0.8
        assert max(apart[0, 2], same[0, 1]) < 0.05


class TestTracking:
    def track(self, evidence, spans, labels):
        turns = TrackSpeakers(0.0)(evidence, Segments.of_spans(np.array(spans)), np.array(labels))
        return by_speaker(turns)

    def test_forward_backward_is_the_sum_over_all_paths(self):
        rng = np.random.default_rng(0)
        logs, switch, prior = rng.normal(size=(5, 3)), rng.random(5), rng.dirichlet(np.ones(3))
        expected = np.zeros((5, 3))
        for path in product(range(3), repeat=5):
            steps = [
                switch[t] * prior[path[t]] + (1 - switch[t]) * (path[t] == path[t - 1]) for t in range(1, 5)
            ]
            expected[range(5), path] += prior[path[0]] * np.prod(steps) * np.exp(logs[range(5), path].sum())
        found = _posteriors(logs[None], switch[None, :, None], prior[None])[0]
        np.testing.assert_allclose(found, expected / expected.sum(axis=1, keepdims=True))

    def test_two_voices_in_one_local_speaker_are_parted_and_overlap_is_kept(self):
        known = [(5, FIRST, 0), (5, SECOND, 1)]
        merged = [(4, FIRST, 0), (6, FIRST, 1)]
        overlapping = [(4, SECOND, 0), (2, BOTH, 0), (3, FIRST, 1), (1, NOBODY, 7)]
        times = self.track(evidence_of(*known, *merged, *overlapping), [[0, 500], [500, 1000]], [0, 1])
        np.testing.assert_allclose(times["0"], [(0, 5), (10, 14), (20, 26)], atol=0.11)
        np.testing.assert_allclose(times["1"], [(5, 10), (14, 20), (24, 29)], atol=0.11)

    def test_a_label_crosses_sections_and_an_hour_of_silence(self):
        talk = [(5, FIRST, 0), (5, SECOND, 1)]
        evidence = evidence_of(*talk, (3600, NOBODY, 7), (5, FIRST, 1), (5, SECOND, 0))
        times = self.track(evidence, [[0, 500], [500, 1000]], [0, 1])
        np.testing.assert_allclose(times["0"], [(0, 5), (3615, 3620)], atol=0.03)

    def test_a_label_with_no_voice_of_its_own_keeps_some_speech(self):
        times = self.track(evidence_of((20, FIRST, 0)), [[0, 900], [900, 905], [905, 2000]], [0, 1, 0])
        assert intervals.total(times["1"]) > 0


@pytest.mark.parametrize("system", ["hybrid", "neural"])
class TestSystems:
    @pytest.fixture
    def models(self, system, request):
        return {name: request.getfixturevalue(f"{name}_model") for name in SystemConfig.load(system).models}

    def test_overlap_is_given_to_both_speakers(self, system, models):
        meeting = make_meeting(2, 60, seed=1, overlap=0.2)
        files = {f"{name}_model": path for name, path in models.items()}
        score = meeting.score(sail.diarize(meeting.samples, 16000, system=system, nj=1, **files), "full")
        one_at_a_time = 100 * (1 - intervals.total(sail.turns.speech(meeting.turns)) / score.scored_seconds)
        assert score.right_counts == 1
        assert score.miss + score.confusion < 0.7 * one_at_a_time

    def test_a_recipe_tunes_it_and_another_cut_runs_no_network(
        self, system, models, cli, tmp_path, monkeypatch
    ):
        corpus = write_corpus(tmp_path / "corpus", train=1, test=1, seconds=20)
        options = ["--corpus", "custom", "--corpus-dir", corpus, "--systems", system, "--nj", 1]
        options += [word for name, path in models.items() for word in (f"--{name}-model", path)]
        assert cli("run", *options, "--stop-stage", 5).status == 0
        monkeypatch.setattr("sail.networks.session.Session.__call__", None)
        setting = SystemConfig.load(system).system["tune"]["setting"]
        assert cli("sweep", *options, f"system.{setting}=0.01,1000").status == 0
        with (tmp_path / "exp/custom/sweep.csv").open() as file:
            rows = [
                row for row in csv.DictReader(file) if (row["set"], row["protocol"]) == ("test", "forgiving")
            ]
        assert int(rows[0]["hypothesis_speakers"]) > int(rows[1]["hypothesis_speakers"]) == 1


@pytest.mark.parametrize(
    "setting",
    [
        "hop_seconds",
        "min_windows",
        "piece_seconds",
        "embedded_share",
        "min_embedded_seconds",
        "bridge_seconds",
    ],
)
def test_a_setting_out_of_range_is_named(setting):
    with pytest.raises(sail.SailError, match=f"system.{setting} is -1"):
        list(map(instantiate, NEURAL.updated({f"system.{setting}": -1}).parts().values()))
