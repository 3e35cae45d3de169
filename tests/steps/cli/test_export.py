"""`sail export`, and the options for output that it shares with `sail diarize`."""

import json
from pathlib import Path

import numpy as np
import pytest

from sail import Turn
from sail.io.audio import AudioArray, write_audio
from sail.io.rttm import format_rttm

TURNS = [Turn(0, 2, "a"), Turn(2, 4, "b"), Turn(3, 6, "c")]


@pytest.fixture(autouse=True)
def files(cli):
    Path("call.rttm").write_text(format_rttm({"call": TURNS}))
    Path("two.rttm").write_text(format_rttm({"call": TURNS, "../up": TURNS[:1]}))
    Path("call.srt").write_text("1\n00:00:00,000 --> 00:00:03,000\nAre you there? I am.\n")
    Path("call.ctm").write_text("call 1 0.5 0.3 yes\n")
    for name, seconds in (("call.wav", 7), ("short.wav", 1)):
        write_audio(Path(name), AudioArray(np.zeros(seconds * 16000)))


def test_renaming_swaps_and_merges(cli):
    printed = cli(
        "export", "call.rttm", "--rename", "a=b", "--rename", "b=Ann Lee", "--rename", "c=Ann Lee"
    ).out
    assert printed == format_rttm({"call": [Turn(0, 2, "b"), Turn(2, 6, "Ann_Lee")]})


def test_json_keeps_the_words_for_a_later_export(cli):
    assert (
        cli(
            "export", "call.rttm", "--transcript", "call.srt", "--audio", "call.wav", "--out", "x.json"
        ).status
        == 0
    )
    assert json.loads(Path("x.json").read_text())["duration"] == 7
    printed = cli("export", "x.json", "--rename", "b=Bob").out
    assert printed == "[00:00:00.0 - 00:00:02.0] a: Are you there?\n\n[00:00:02.0 - 00:00:03.0] Bob: I am.\n"


@pytest.mark.parametrize(
    ("arguments", "written"),
    [
        ("call.rttm --out x.VTT", ["x.VTT"]),
        ("call.rttm --out new/x.json/", ["new/x.json/call.rttm"]),
        ("call.rttm --out v1.2 --format txt,audacity", ["v1.2/call.audacity.txt", "v1.2/call.txt"]),
        ("call.rttm --audio call.wav --format wav", ["call.a.wav", "call.b.wav", "call.c.wav"]),
        ("two.rttm --out o --format csv", ["o/_up.csv", "o/call.csv"]),
        ("two.rttm --audio call.wav --out o --format html", ["o/call.html"]),
        ("two.rttm --out all.rttm", ["all.rttm"]),
    ],
)
def test_where_files_go(cli, arguments, written):
    before = set(Path().rglob("*"))
    assert cli("export", *arguments.split())[:2] == (0, "")
    assert sorted(str(path) for path in set(Path().rglob("[!.]*")) - before if path.is_file()) == written


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("call.rttm --rename d=e", "a, b, c"),
        ("call.rttm --rename a=", "must be text"),
        ("call.rttm --rename a=x --rename a=y", "two names"),
        ("call.rttm --format docx", "textgrid"),
        ("call.rttm --format html", "--audio"),
        ("call.rttm --format srt --out x.vtt", "suffix says vtt"),
        ("call.rttm --format srt,vtt", "give --out a folder"),
        ("two.rttm --out x.json", "give --out a folder"),
        ("two.rttm --transcript call.srt --out o", "one recording"),
        ("two.rttm --transcript call.ctm --out o", "one recording"),
        ("two.rttm --audio short.wav", "none is called short"),
        ("call.rttm --audio short.wav", "cannot be the recording"),
        ("call.rttm --rename a=x --out call.rttm", "stays as it is"),
        ("call.rttm --transcript call.srt --out call.srt", "stays as it is"),
        ("absent.json", "cannot read"),
    ],
)
def test_a_mistake_gets_one_line(cli, arguments, message):
    ended = cli("export", *arguments.split())
    (line,) = ended.err.splitlines()
    assert ended.status != 0 and message in line


@pytest.mark.parametrize(
    "content",
    [
        {"segments": []},
        {"turns": [[0, 1, "a"]]},
        {"turns": [{"start": 2, "end": 1, "speaker": "a"}]},
        {"turns": [{"start": 0, "end": 1, "speaker": 3}]},
        {"turns": [], "words": 3},
        {"turns": [], "words": [{"start": 0, "end": 1, "word": "x", "speaker": "a"}]},
    ],
)
def test_json_that_is_not_ours_is_refused(cli, content):
    Path("x.json").write_text(json.dumps(content))
    ended = cli("export", "x.json")
    assert ended.status == 1 and ended.err.startswith("error: x.json: ")
