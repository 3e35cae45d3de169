"""The pictures, read back as pixels."""

import io
import math
import tracemalloc
import warnings

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from sail.io.audio import SAMPLE_RATE, AudioArray
from sail.plots.by_recording import by_recording_figure
from sail.plots.figures import png
from sail.plots.palette import ERRORS, speaker_colour
from sail.plots.recording import MOST_LANES, envelope, recording_png
from sail.plots.tuning import tuning_figure
from sail.turns import Turn

FORMULA = r"$\nosuch{$ 会議"


def noise(seconds):
    return AudioArray(
        np.random.default_rng(0).normal(0, 0.1, round(seconds * SAMPLE_RATE)).astype(np.float32)
    )


def coloured(picture, colour, within=0.01):
    return np.abs(imread(io.BytesIO(picture))[..., :3] - to_rgb(colour)).max(axis=2) < within


def test_each_speaker_is_drawn_where_and_as_long_as_they_talk():
    turns = [Turn(0, 2, "early"), Turn(4, 10, FORMULA)]
    with warnings.catch_warnings(action="error"):
        picture = recording_png(turns, noise(10), FORMULA)
    late, early = (np.flatnonzero(coloured(picture, speaker_colour(n)).sum(axis=0) > 10) for n in (0, 1))
    assert len(late) / len(early) == pytest.approx(3, rel=0.02)
    assert (late[0] - early[0]) / len(early) == pytest.approx(2, rel=0.02)
    assert picture == recording_png(turns, noise(10), FORMULA)


@pytest.mark.parametrize("seconds", [0, 0.01, 3])
def test_a_recording_without_speech(seconds):
    assert not coloured(recording_png([], noise(seconds), "quiet"), speaker_colour(0)).any()


def test_many_speakers_share_a_lane():
    turns = [Turn(number / 100, number / 100 + 0.01, str(number)) for number in range(500)]
    crowd, full = (
        imread(io.BytesIO(recording_png(own, noise(5), ""))) for own in (turns, turns[:MOST_LANES])
    )
    assert crowd.shape == full.shape


def test_hours_of_audio_are_never_held_in_memory():
    class Hours:
        def blocks(self):
            quiet = np.tile(np.float32([0.1, -0.1]), 4 * SAMPLE_RATE)
            yield from (quiet * 5 if number == 450 else quiet for number in range(900))

    tracemalloc.start()
    peaks, seconds = envelope(Hours())
    used = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (seconds, peaks.argmax() / len(peaks), peaks.max()) == pytest.approx((7200, 0.5, 0.5))
    assert used < 10e6  # the samples take 460 MB


def test_the_tuning_plot_marks_the_pick_and_the_papers_value():
    def drawn(ders, paper):
        curves = {"values": [0.01, 0.1, 1.0], "ders": ders, "confusions": ders, "speakers": [9, 3, 1]}
        marks = {"chosen": 0.01, "chosen_as": "picked", "paper": paper, "true_speakers": 3}
        return png(tuning_figure(title=FORMULA, symbol="η", log=True, **curves, **marks))

    def line(picture, colour):
        return coloured(picture, colour, 0.15).sum(axis=0).argmax()

    middle, end = drawn([9.0, 20, 50], 0.1), drawn([9.0, 20, 50], 1.0)
    pick = line(middle, "#0b7a63")
    assert (line(end, "#7a5aa6") - pick) / (line(middle, "#7a5aa6") - pick) == pytest.approx(2, rel=0.02)
    assert coloured(drawn([math.nan] * 3, None), "#7a5aa6", 0.15).sum(axis=0).max() < 50


@pytest.mark.parametrize("count", [2, 200])
def test_bars_by_recording_have_the_area_of_their_errors(count):
    parts = [[10.0, 20.0, 40.0]] * (count - 1) + ["missing"]
    picture = png(by_recording_figure(title="", names=[FORMULA] * count, parts=parts, published=[], lines=[]))
    areas = np.array([coloured(picture, colour).sum() for colour in ERRORS.values()])
    assert areas / areas[0] == pytest.approx([1, 2, 4], rel=0.06)
