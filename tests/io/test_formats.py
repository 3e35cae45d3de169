"""The text formats: clean files, files as people save them, broken files, and noise."""

import contextlib
import unicodedata
from pathlib import Path

import numpy as np
import pytest

from sail import intervals
from sail.errors import SailError
from sail.io.data_dir import read_data_dir, read_wav_scp
from sail.io.ids import distinct_ids, safe_id
from sail.io.labels import read_lab
from sail.io.rttm import format_rttm, read_rttm
from sail.io.speech import read_speech
from sail.io.stm import read_stm
from sail.io.uem import format_uem, read_uem
from sail.scoring.corpus import score
from sail.turns import Annotation, Mark, Turn

RTTM = """\
SPEAKER réunion 1 0.50 2.25 <NA> <NA> Zoë <NA> <NA>
SPEAKER réunion 1 2.00 3.00 <NA> <NA> 李明 <NA> <NA>
SPEAKER other 1 1.00 1.00 <NA> <NA> Zoë <NA> <NA>
"""
TURNS = {
    "réunion": Annotation((Turn(0.5, 2.75, "Zoë"), Turn(2, 5, "李明"))),
    "other": Annotation((Turn(1, 2, "Zoë"),)),
}
STM = "réunion 1 Zoë 0.50 2.75 <o,female> bonjour\nréunion 1 李明 2.00 5.00 你好\nother A Zoë 1 2\n"


def listed(regions):
    return {name: rows.tolist() for name, rows in regions.items()}


def read_segments(path):
    (path.parent / "wav.scp").write_text("réunion /audio/a.wav\n", "utf-8")
    (path.parent / "segments").write_bytes(path.read_bytes())
    return read_data_dir(path.parent).segments


# For each format: its reader, a clean file, and what that holds.
FORMATS = {
    "rttm": (read_rttm, RTTM, TURNS),
    "stm": (read_stm, STM, TURNS),
    "uem": (
        lambda path: listed(read_uem(path)),
        "réunion 1 0.00 2.50\nréunion 1 4.00 9.00\nother 1 0 3\n",
        {"réunion": [[0, 2.5], [4, 9]], "other": [[0, 3]]},
    ),
    "lab": (lambda path: read_lab(path).tolist(), "0.5 2 speech\n2 3 sil\n3 4.5\n", [[0.5, 2], [3, 4.5]]),
    "speech": (
        lambda path: listed(read_speech(path, ["réunion", "other"])),
        RTTM,
        {"réunion": [[0.5, 5]], "other": [[1, 2]]},
    ),
    "wav.scp": (
        lambda path: {key: str(audio) for key, audio in read_wav_scp(path).items()},
        "réunion /audio/a.wav\nother cat |\n",
        {"réunion": "/audio/a.wav", "other": "cat |"},
    ),
    "segments": (
        read_segments,
        "u1 réunion 0.5 2.75\nu2 réunion 3 4\n",
        {"réunion": [Turn(0.5, 2.75, "u1"), Turn(3, 4, "u2")]},
    ),
}
SAVED_AS = {
    "clean": lambda text: text,
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "joined files with a BOM each": lambda text: "".join("\ufeff" + line for line in text.splitlines(True)),
    "tabs and empty cells": lambda text: text.replace(" ", "\t").replace("\n", "\t\t\n\t\t\t\n"),
    "aligned": lambda text: "  " + text.replace(" ", "   ").replace("\n", " \n  "),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "no last newline": str.rstrip,
    "comments": lambda text: f";; made by hand\n\n# twice\n{text}\n",
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
}


def saved(tmp_path, content, name="file"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("kind", FORMATS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, kind):
    read, text, expected = FORMATS[kind]
    for how, save in SAVED_AS.items():
        assert read(saved(tmp_path, save(text))) == expected, how


@pytest.mark.parametrize("kind", FORMATS)
def test_other_encodings_and_separators_are_refused_with_the_line(tmp_path, kind):
    read, text, _ = FORMATS[kind]
    for content in (text.encode("utf-16"), text.encode("utf-16-le"), b"\xe9" + text.encode()):
        with pytest.raises(SailError, match=r"line 1: not UTF-8"):
            read(saved(tmp_path, content))
    for separator in ",;":
        with pytest.raises(SailError, match=r"line 1: .*not commas or semicolons"):
            read(saved(tmp_path, text.replace(" ", separator)))


@pytest.mark.parametrize("kind", FORMATS)
def test_a_mangled_file_ends_in_a_result_or_our_own_error(tmp_path, kind):
    read, text, _ = FORMATS[kind]
    splices = [
        *' \t\n\r\0|-+.,;*_~/:#"e9',
        "nan",
        "inf",
        "1e999",
        "-1",
        "<NA>",
        "٣",
        "²",
        "\u2028",
        "x" * 300,
    ]
    splices = [*(splice.encode() for splice in splices), b"\xff", b"", b"\nNOSCORE ", b"\nNON-LEX "]
    rng = np.random.default_rng(0)
    results = 0
    for _ in range(250):
        content = bytearray(text.encode())
        for _ in range(rng.integers(1, 4)):
            at = rng.integers(len(content) + 1)
            content[at : at + rng.choice([0, 0, 1, 1, 4, 8])] = splices[rng.integers(len(splices))]
        with contextlib.suppress(SailError):
            found = read(saved(tmp_path, bytes(content)))
            results += 1
            if kind in ("rttm", "stm"):
                score(found, TURNS, collar=0.25, skip_overlap=True)
                assert read_rttm(saved(tmp_path, format_rttm(found))).keys() <= found.keys()
    assert 10 < results < 250


def test_an_untidy_rttm_scores_like_the_clean_one(tmp_path):
    untidy = """\
SPKR-INFO réunion 1 <NA> <NA> <NA> adult_female Zoë <NA>
speaker other 1 1 1e0 <na> <na> Zoë 0.9
SPEAKER réunion 1 2* 3* <NA> <NA> 李明 <NA>
NON-SPEECH réunion 1 1 1 <NA> noise <NA> <NA> <NA>
SPEAKER réunion 1 3 0 <NA> <NA> nobody <NA> <NA>
SPEAKER réunion 1 .5 2.25 <NA> <NA> Zoë <NA> <NA>
SPEAKER réunion 1 1 1 <NA> <NA> Zoë <NA> <NA>
"""
    path = saved(tmp_path, untidy)
    for result in (score(path, TURNS), score(TURNS, path)):
        assert (result.scored_seconds, result.der, result.jer, result.right_counts) == (6.25, 0, 0, 2)


@pytest.mark.parametrize(
    ("read", "line", "cause"),
    [
        (read_rttm, "SPEAKER a 1 0 1 <NA> <NA>", "found 7 fields"),
        (read_rttm, "SPEAKER a 1 0 1 <NA> x <NA>", "expected"),
        (read_rttm, "SPEAKER a 1 0 1 <NA> <NA> Li Na <NA>", "a space in it"),
        (read_rttm, "SPEAKER a 1 0 1 <NA> <NA> Mary Ann", "a space in it"),
        (read_rttm, "SPEAKER take 2 1 0 1 <NA> <NA> 0", "a space in it"),
        (read_rttm, "SPEAKER a 1 0,5 1 <NA> <NA> x <NA> <NA>", "decimal point"),
        (read_rttm, "SPEAKER a 1 0:05 1 <NA> <NA> x <NA> <NA>", "not a number"),
        (read_rttm, "SPEAKER a 1 0 -1 <NA> <NA> x <NA> <NA>", "negative"),
        (read_rttm, "SPEAKER a 1 nan 1 <NA> <NA> x <NA> <NA>", "not a number"),
        (read_rttm, "SPEAKER a 1 0 <NA> <NA> <NA> x <NA> <NA>", "not a number"),
        (read_rttm, "SPEAKER a 1 0 1 <NA> <NA> Mary Ann <NA> <NA>", "a space in it"),
        (read_rttm, "SPEAKER a 1 0 1 <NA> <NA> Speaker 1 <NA> <NA>", "a space in it"),
        (read_rttm, "SPEAKER take 2 1 0 1 <NA> <NA> x <NA> <NA>", "a space in it"),
        (read_rttm, "SPEAKER a 1 0 1 <NA> <NA> x <NA> <NA>SPEAKER a 1 1 1 <NA> <NA> y <NA> <NA>", "fields"),
        (read_rttm, "SPEEKER a 1 0 1 <NA> <NA> x <NA> <NA>", "unknown record type"),
        (read_uem, "a 0 10", "found 3 fields"),
        (read_uem, "a 1 10 5", "before the start"),
        (read_stm, "a 1 Mary Ann 0 1 hello", "not a number"),
        (read_lab, "0 12300000 speech", "from 0 to"),
        (read_lab, "0 4500000 speech", "HTK's units"),
        (read_lab, "#VALUE!\t2.75", "a spreadsheet's error"),
        (lambda path: read_speech(path, ["a"]), "start end label", "not a line of an RTTM, of a UEM, or"),
        (lambda path: read_speech(path, ["a"]), "u rec 0 -2", "negative"),
        (read_wav_scp, "a", "found 1 field"),
        (read_wav_scp, "a |", "no command"),
        (read_wav_scp, "a wav.ark:17", "offsets"),
        (read_wav_scp, "a -", "standard input"),
    ],
)
def test_a_broken_line_is_reported_with_its_file_and_number(tmp_path, read, line, cause):
    with pytest.raises(SailError, match=f"file, line 3: .*{cause}"):
        read(saved(tmp_path, f"# a comment\n\n{line}\n"))


@pytest.mark.parametrize("tail", ["", " <NA>", " <NA> <NA>"])
@pytest.mark.parametrize("numbers", [("1", "2"), ("0", "1"), ("00", "01"), ("1", "")])
def test_numbered_names_with_a_space_are_never_one_speaker(tmp_path, numbers, tail):
    text = "".join(f"SPEAKER x 1 0 5 <NA> <NA> Speaker {number}{tail}\n" for number in numbers)
    with pytest.raises(SailError, match=r"file, line [12]: .*a space in it"):
        read_rttm(saved(tmp_path, text))


@pytest.mark.parametrize("tails", [("", "", ""), ("1", "1", "1"), ("1 <NA>", "0 <NA>", "0.25 <NA>")])
def test_a_line_may_end_after_the_speaker_or_give_a_confidence(tmp_path, tails):
    lines = zip(("ann", "ann", "bo"), tails, strict=True)
    text = "".join(f"SPEAKER x 1 0 5 <NA> <NA> {who} {tail}\n" for who, tail in lines)
    assert [turn.speaker for turn in read_rttm(saved(tmp_path, text))["x"].turns] == ["ann", "ann", "bo"]


def test_audacitys_frequency_rows_are_passed_over(tmp_path):
    text = "5.0\t9.0\tann\n\\\t120.5\t3400.0\n12.0\t15.0\tbo\n\\\t-1.000000\t-1.000000\n"
    assert listed(read_speech(saved(tmp_path, text, "a.txt"), ["rec"])) == {"rec": [[5, 9], [12, 15]]}


NOT_SPEECH = (
    "[noise];<sil>;applause;(Laughter);{cough};!SIL;NO_SPEECH;not speech;<non-speech>;noEnergy;h#;Music 2;"
    "background noise;[door slams];[noise] [laughs];♪♪"
)
SPEECH = (
    ";speech;ann;2;[Speaker 1];[inaudible];<unk>;<SPOKEN_NOISE>;SPEECH_WITH_MUSIC;[laughs] Yes;I like music;"
    "[speech over music];audience;李明"
)


def test_labels_that_are_not_speech(tmp_path):
    labels = [*NOT_SPEECH.split(";"), *SPEECH.split(";")]
    text = "".join(f"{at}\t{at}.5\t{label}\n" for at, label in enumerate(labels))
    assert [labels[int(start)] for start, _ in read_lab(saved(tmp_path, text))] == SPEECH.split(";")
    text = "SPEAKER x 1 0 1 <NA> <NA> music\nSPEAKER x 1 1 1 <NA> <NA> ann\n"
    assert listed(read_speech(saved(tmp_path, text), ["x"])) == {"x": [[1, 2]]}


@pytest.mark.parametrize("name", ["segments", "dev.segments", "speech.txt"])
@pytest.mark.parametrize("end", ["-1", "-1.00"])
def test_kaldis_segments_as_speech_regions(tmp_path, name, end):
    path = saved(tmp_path, f"u0 other 7 {end}\nu1 rec 1 2 0\nu2 rec 4 5 1\n", name)
    found = listed(read_speech(path, ["rec", "other"]))
    assert found == {"rec": [[1, 2], [4, 5]], "other": [[7, 24 * 3600]]}
    assert listed(read_speech(path, ["rec"], channel=1)) == {"rec": [[4, 5]]}
    with pytest.raises(SailError, match="line 2: the channel 'A'"):
        read_speech(saved(tmp_path, "u1 rec 1 2\nu2 rec 4 5 A\n", name), ["rec"])


def test_what_is_written_reads_back(tmp_path):
    marks = (Mark(1, 2, "NOSCORE"), Mark(3, 3.5, "NON-LEX"), Mark(4, 4.25, "LEXEME"))
    content = {"a.b": Annotation((Turn(0.1, 0.3, "=x"), Turn(0.3, 86399.123456, "y")), marks)}
    assert read_rttm(saved(tmp_path, format_rttm(content))) == content
    assert format_rttm({"a": [Turn(1, 2.5, "x")]}) == "SPEAKER a 1 1.000 1.500 <NA> <NA> x <NA> <NA>\n"
    regions = {"a": intervals.union([(0, 1), (2, 3.5)]), "nothing": intervals.union([])}
    assert listed(read_uem(saved(tmp_path, format_uem(regions)))) == listed(regions)


@pytest.mark.parametrize("name", ["two words", "", "line\nbreak"])
def test_a_name_that_would_corrupt_an_rttm_is_refused(name):
    for content in ({name: [Turn(0, 1, "x")]}, {"a": [Turn(0, 1, name)]}):
        with pytest.raises(SailError, match="cannot be an RTTM field"):
            format_rttm(content)


def test_an_stms_gaps_are_not_speech_and_its_exclusions_are_not_scored(tmp_path):
    text = "a 1 inter_segment_gap 0 1\na 1 x 1 2 hi\na 1 x 2 3 <o> IGNORE_TIME_SEGMENT_IN_SCORING\n"
    assert read_stm(saved(tmp_path, text)) == {"a": Annotation((Turn(1, 2, "x"),), (Mark(2, 3, "NOSCORE"),))}


def test_speech_regions_come_from_any_of_three_formats_under_any_name(tmp_path):
    for text in ("SPEAKER x 1 1 2 <NA> <NA> a <NA> <NA>\n", "x 1 1 3\n", "1.000000\t3.000000\tsome words\n"):
        assert listed(read_speech(saved(tmp_path, text, "marks.txt"), ["rec"])) == {"rec": [[1, 3]]}
    with pytest.raises(SailError, match="no speech regions for absent"):
        read_speech(saved(tmp_path, RTTM), ["other", "absent"])


def test_an_empty_speech_file_is_pointed_out(tmp_path, caplog):
    assert listed(read_speech(saved(tmp_path, ""), ["rec"])) == {"rec": []}
    assert "marks no speech in rec" in caplog.text


def test_awkward_file_names_get_safe_and_distinct_ids():
    names = {
        "mono vocals.wav": "mono_vocals-2",
        "mono_vocals.wav": "mono_vocals",
        "réunion (1).wav": "réunion_1",
        "a/x.wav": "a_x",
        "b/x.wav": "b_x",
        "-x.wav": "-x",
        "a,b.wav": "a_b",
        "rm -r $HOME |.wav": "rm_-r_HOME",
        "TALK.wav": "TALK",
        "talk.flac": "talk-2",
        "|||.wav": "recording",
    }
    assert distinct_ids(map(Path, names)) == [*names.values()]
    assert distinct_ids(map(Path, reversed(names))) == [*reversed(names.values())]
    assert safe_id("../..") == "_.."
    assert len(safe_id("語" * 200).encode()) <= 180
