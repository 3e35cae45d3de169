"""Every format is read back by somebody else's parser, with names and words that look like markup."""

import html
import io
import json

import numpy as np
import pandas as pd
import pysubs2
import pytest
import srt
import textgrid
from pyannote.database.util import load_rttm
from speach import elan

from sail import SailError, Turn
from sail.io.audio import AudioArray, AudioFile, read_samples, write_audio
from sail.results.diarization import Diarization
from sail.results.formats import FORMATS
from sail.results.formats import json as our_json

ANN, BOB = '=Zoë "A", <x> & co', "王-->{{1}}"
TURNS = [Turn(0.5, 2.0, ANN), Turn(1.8, 3.0, BOB), Turn(3661.25, 3662.0, ANN)]
TEXTS = ['@home, "we" <said>', "a&amp;b --> \\N", "+1"]
SAID = list(zip(TURNS, TEXTS, strict=True))


@pytest.fixture
def result():
    transcript = [{"start": turn.start, "end": turn.end, "text": text} for turn, text in SAID]
    return Diarization(TURNS, "call", 3700.0, "bic").with_transcript(transcript)


def test_rttm(result, tmp_path):
    (path,) = result.renamed({ANN: "Zoë A"}).save(tmp_path / "x.rttm")
    read = [
        (span.start, span.end, who) for span, _, who in load_rttm(path)["call"].itertracks(yield_label=True)
    ]
    assert read == [(0.5, 2.0, "Zoë_A"), TURNS[1], (3661.25, 3662.0, "Zoë_A")]


def test_json_holds_everything_and_is_read_back(result, tmp_path):
    (path,) = result.save(tmp_path / "x.json")
    found = json.loads(path.read_text("utf-8"))
    assert [found[key] for key in ("id", "duration", "system", "speakers")] == [
        "call",
        3700,
        "bic",
        [ANN, BOB],
    ]
    assert found["turns"][1] == {"start": 1.8, "end": 3.0, "speaker": BOB, "confidence": None}
    assert [(word["word"], word["speaker"]) for word in found["words"]] == [
        (word, turn.speaker) for turn, text in SAID for word in text.split()
    ]
    again = Diarization.of(our_json.read(path))
    for name, each in FORMATS.items():
        assert each.has_audio or again.as_text(name) == result.as_text(name)


def test_words_that_were_edited_in_our_json_count(result, tmp_path):
    (path,) = result.save(tmp_path / "x.json")
    path.write_text(path.read_text("utf-8").replace('"word": "@home,"', '"word": "home"'), "utf-8")
    assert f'{ANN}: home "we" <said>\n' in Diarization.of(our_json.read(path)).as_text("txt")


def test_csv_holds_no_formula(result):
    rows = pd.read_csv(io.StringIO(result.as_text("csv"))).values.tolist()
    assert rows == [
        [0.5, 2, f"'{ANN}", f"'{TEXTS[0]}"],
        [*TURNS[1], TEXTS[1]],
        [3661.25, 3662, f"'{ANN}", "'+1"],
    ]
    assert Diarization(TURNS[1:2]).as_text("csv") == f"start,end,speaker,confidence\n1.800,3.000,{BOB},\n"


def test_txt(result):
    assert result.as_text("txt").split("\n\n")[1:] == [
        f"[00:00:01.8 - 00:00:03.0] {BOB}: {TEXTS[1]}",
        f"[01:01:01.2 - 01:01:02.0] {ANN}: +1\n",
    ]


def test_srt(result):
    cues = [
        (cue.start.total_seconds(), cue.end.total_seconds(), cue.content)
        for cue in srt.parse(result.as_text("srt"))
    ]
    assert cues == [(turn.start, turn.end, f"{turn.speaker}: {text}") for turn, text in SAID]


def test_srt_markup_in_a_name_is_shown_and_not_obeyed():
    (cue,) = pysubs2.SSAFile.from_string(Diarization([Turn(0, 1, "<b>Ann</b>")]).as_text("srt"))
    assert cue.plaintext.replace("\u2060", "") == "<b>Ann</b>"


def test_vtt(result):
    cues = pysubs2.SSAFile.from_string(result.as_text("vtt"), "vtt", keep_html_tags=True)
    for cue, (turn, text) in zip(cues, SAID, strict=True):
        voice, said = map(html.unescape, cue.text.removeprefix("<v ").split(">"))
        assert (cue.start / 1000, cue.end / 1000, voice, said) == (*turn, text)


def test_textgrid(result, tmp_path):
    (path,) = result.renamed({ANN: "Zoë <x>"}).save(tmp_path / "x.TextGrid")
    grid = textgrid.TextGrid.fromFile(str(path))
    read = [(span.minTime, span.maxTime, tier.name, span.mark) for tier in grid for span in tier if span.mark]
    assert sorted(read) == [(*turn[:2], turn.speaker.replace(ANN, "Zoë <x>"), text) for turn, text in SAID]
    assert grid.maxTime == 3700


def test_eaf(result, tmp_path):
    (path,) = result.with_audio(tmp_path / "a b.wav").save(tmp_path / "x.eaf")
    eaf = elan.read_eaf(path)
    read = [(each.from_ts.sec, each.to_ts.sec, tier.ID, each.text) for tier in eaf for each in tier]
    assert sorted(read) == [(*turn, text) for turn, text in SAID]
    assert eaf.media_url == (tmp_path / "a b.wav").as_uri()


def test_audacity(result):
    rows = pd.read_csv(
        io.StringIO(result.as_text("audacity")), sep="\t", header=None, quoting=3
    ).values.tolist()
    assert rows == [[turn.start, turn.end, f"{turn.speaker}: {text}"] for turn, text in SAID]


def test_wav_is_each_speakers_own_samples(tmp_path):
    samples = np.random.default_rng(0).integers(-9000, 9000, 20 * 16000).astype(np.int16)
    write_audio(tmp_path / "in.wav", AudioArray(samples))
    turns = [Turn(1, 9, "../a"), Turn(8, 17, "A"), Turn(18, 19, "../a")]
    paths = Diarization(turns).with_audio(tmp_path / "in.wav").save(tmp_path / "x.wav")
    assert [path.relative_to(tmp_path).name for path in paths] == ["x._a.wav", "x.A.wav"]
    for path, seconds in zip(paths, ([*range(1, 9), 18], range(8, 17)), strict=True):
        assert np.array_equal(read_samples(AudioFile(path)) * 32768, samples.reshape(20, -1)[seconds].ravel())


@pytest.mark.parametrize("name", FORMATS)
def test_no_speech_and_no_sound_can_be_saved_and_twice_the_same(tmp_path, name):
    silence = Diarization([], duration=0.0).with_audio(np.zeros(0), 16000)
    for _ in range(2):
        paths = silence.save(tmp_path / f"x{FORMATS[name].suffix}")
    assert sorted(tmp_path.glob("x*")) == paths


def test_a_suffix_must_agree_with_the_format(result, tmp_path):
    assert result.save(tmp_path / "x.txt", "audacity")[0].read_text("utf-8") == result.as_text("audacity")
    for arguments, message in [(["x.srt", "vtt"], "suffix says srt"), (["x.docx"], "names no format")]:
        with pytest.raises(SailError, match=message):
            result.save(tmp_path / arguments[0], *arguments[1:])
