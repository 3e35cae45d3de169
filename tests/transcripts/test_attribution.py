"""Words get their speakers, and none is lost, reordered or changed."""

import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sail
from sail import SailError, Turn
from sail.results.diarization import Diarization
from sail.transcripts.words import cues_of


def timed(*words):
    entries = [{"start": start, "end": end, "word": word} for start, end, word in words]
    return [{"start": 0, "end": 0, "words": entries}]


def said(turns, transcript, duration=None):
    return Diarization([Turn(*turn) for turn in turns], duration=duration).with_transcript(transcript).words


def speakers(*arguments):
    return "".join(word.speaker for word in said(*arguments))


def test_a_word_goes_to_whoever_says_most_of_it():
    turns = [(0, 1, "a"), (1, 1.2, "b"), (1.2, 2, "a"), (2, 3, "b")]
    words = timed((0.5, 1, "so"), (1, 1.2, "yes"), (1.2, 1.8, "then"), (1.8, 2.4, "well"), (2.5, 2.5, "no"))
    assert speakers(turns, words) == "ababb"


def test_a_word_in_overlap_stays_with_its_sentence():
    words = timed((0, 1, "One"), (2, 3, "two."), (3, 4, "Three"), (5, 6, "four."))
    assert speakers([(0, 4, "a"), (2, 6, "b")], words) == "aabb"


def test_a_word_in_silence_goes_to_the_nearest_speaker():
    assert speakers([(0, 2, "a"), (9, 11, "b")], timed((1, 2, "x"), (3, 3.5, "y"), (8, 8.2, "z"))) == "aab"


def test_a_word_a_little_off_its_time_stays_with_its_sentence():
    words = timed((1, 1.7, "Done."), (1.8, 2, "And"), (2, 3, "you?"))
    assert speakers([(0, 2, "a"), (2, 4, "b")], words) == "abb"


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("Are you coming with us? No, I am staying.", "Are you coming with us?", "No, I am staying."),
        ("one two six ten red fox", "one two six", "ten red fox"),
        ("你今天去吗？我不去了。", "你今天去吗？", "我不去了。"),
    ],
)
def test_a_cue_is_split_where_the_next_speaker_starts(text, first, second):
    words = said([(1, 3, "a"), (5, 7, "b")], [{"start": 0.5, "end": 7.5, "text": text}])
    assert cues_of(words) == [(0.5, 5, "a", first), (5, 7.5, "b", second)]


spans = st.tuples(st.integers(0, 200), st.integers(0, 60)).map(lambda pair: (pair[0] / 10, sum(pair) / 10))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(spans, st.sampled_from("abc")), max_size=6),
    st.lists(st.tuples(spans, st.text("ab 语。.-", max_size=12)), max_size=4),
)
def test_no_word_is_lost_reordered_or_changed(turns, cues):
    turns = [(0, 0.1, "a"), *((*span, speaker) for span, speaker in turns if span[1] > span[0])]
    transcript = [{"start": start, "end": end, "text": text, "words": None} for (start, end), text in cues]
    words = (
        Diarization(sorted(Turn(*turn) for turn in turns), duration=60)
        .with_transcript([*transcript, {"start": 0, "end": 1, "text": "the end"}])
        .words
    )
    assert (
        "".join(word.word for word in words) == "".join(text for _, text in cues).replace(" ", "") + "theend"
    )
    assert all(0 <= word.start <= word.end and word.speaker in {turn[2] for turn in turns} for word in words)


@pytest.mark.parametrize(
    ("turns", "duration", "start", "message"),
    [
        ([(0, 60, "a")], 60, 50, "runs to 1:20, and the recording ends at 1:00"),
        ([(0, 60, "a")], None, 3600, "the last turn ends at 1:00"),
        ([(0, 10, "a")], 60, 20, "where nobody speaks"),
        ([], 60, 0, "no speech was found"),
    ],
)
def test_another_recordings_transcript_is_refused(turns, duration, start, message):
    with pytest.raises(SailError, match=f"cannot be this recording's.*{message}"):
        said(turns, timed(*((start + n, start + n + 1, "word") for n in range(30))), duration)


def test_whispers_last_window_may_pass_the_end(caplog):
    assert speakers([(0, 4, "a")], [{"start": 0, "end": 30, "text": "Thank you all."}], 5) == "aaa"
    assert not caplog.text
    assert speakers([(0, 400, "a")], [{"start": 0, "end": 30, "text": "Thank you all."}], 400) == "aaa"
    assert "spans only 8% of the speech" in caplog.text


def test_words_of_real_calls_from_the_mix(shared, segmentation_model, embedding_model):
    diarizer = sail.Diarizer("neural", embedding_model=embedding_model, nj=1)
    right = total = 0
    for path in sorted((shared / "data/calls_stereo").glob("*.flac")):
        rows = list(csv.DictReader(path.with_suffix(".words.csv").read_text().splitlines()))
        words = [(float(row["start"]), float(row["end"]), row["word"]) for row in rows]
        result = diarizer(path, channel="mix", transcript=timed(*words))
        starts, ends, truth = (np.array([row[key] for row in rows]) for key in ("start", "end", "speaker"))
        starts, ends = starts.astype(float), ends.astype(float)
        alone = ~((starts[:, None] < ends) & (ends[:, None] > starts) & (truth[:, None] != truth)).any(axis=1)
        found = np.array([word.speaker for word in result.words])[alone]
        right += max(
            np.sum(found == np.where(truth[alone] == "A", first, second))
            for first in result.speakers
            for second in result.speakers
            if first != second
        )
        total += alone.sum()
    assert right / total >= 0.97
