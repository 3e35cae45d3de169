"""Each program's transcript gives the same words. The layouts are those of the programs' own writers."""

import json

import pytest

from sail import SailError
from sail.transcripts.reading import read_transcript
from sail.transcripts.words import cues_of, text_of

SAID = [
    (0.5, 0.9, "Good"),
    (0.9, 1.4, "morning,"),
    (1.5, 2.0, "Zoë."),
    (3.0, 3.2, "It's"),
    (3.2, 3.8, "ten."),
]
WORDS = [word for _, _, word in SAID]
SEGMENTS = [(0.5, 2.0, " Good morning, Zoë.", SAID[:3]), (3.0, 3.8, " It's ten.", SAID[3:])]
SRT = "1\n00:00:00,500 --> 00:00:02,000\nGood morning,\nZoë.\n\n2\n00:00:03,000 --> 00:00:03,800\nIt's ten.\n"
VTT = (
    "WEBVTT - a title\n\nNOTE not said\n\nSTYLE\n::cue { color: red }\n\nfirst\n"
    "00:00.500 --> 00:02.000 align:start\n<v Ann>Good <00:01.000><c.loud>morning,</c>\nZo&euml;.\n\n"
    "00:00:03.000 --> 00:00:03.800\nIt&#39;s ten.\n"
)


def segments(word):
    return [
        {"start": start, "end": end, "text": text, "words": word and [word(*each) for each in words]}
        for start, end, text, words in SEGMENTS
    ]


def cpp(start, end, text, **more):
    return {"offsets": {"from": round(start * 1000), "to": round(end * 1000)}, "text": text, **more}


def tokens(words):
    halves = [cpp(start, end, half) for start, end, word in words for half in (f" {word[:2]}", word[2:])]
    return [cpp(0, 0, "[_BEG_]"), *halves, cpp(9, 9, "[_TT_190]")]


TIMED = {
    "whisper": {
        "segments": segments(lambda start, end, word: {"word": f" {word}", "start": start, "end": end})
    },
    "whisperx": {"segments": segments(lambda start, end, word: {"word": word, "start": start, "end": end})},
    "faster-whisper 1.0": segments(lambda start, end, word: [start, end, f" {word}", 0.9]),
    "whisper.cpp -ojf": {"transcription": [cpp(*each[:3], tokens=tokens(each[3])) for each in SEGMENTS]},
    "whisper.cpp -ml 1": {"transcription": [cpp(0, 0.5, ""), *tokens(SAID)[1:-1]]},
    "transformers": {
        "chunks": [{"text": f" {word}", "timestamp": [start, end]} for start, end, word in SAID]
    },
    "api": {
        "segments": segments(None),
        "words": [{"word": word.strip(",."), "start": start, "end": end} for start, end, word in SAID],
    },
}
UNTIMED = {
    "faster-whisper": segments(None),
    "whisper.cpp": {"transcription": [cpp(*each[:3]) for each in SEGMENTS]},
    "transformers": {
        "chunks": [{"text": text, "timestamp": [start, end]} for start, end, text, _ in SEGMENTS]
    },
}
CUES = [(0.5, 2.0, "Good morning, Zoë."), (3.0, 3.8, "It's ten.")]


@pytest.fixture
def read(tmp_path):
    def run(name, content, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        (tmp_path / name).write_bytes(text.encode(encoding, "surrogateescape"))
        return read_transcript(tmp_path / name, "call")

    return run


def cues(words):
    return [(cue.start, cue.end, " ".join(cue.text.split())) for cue in cues_of(words)]


@pytest.mark.parametrize("program", TIMED)
def test_json_with_word_times(read, program):
    words = read("t.json", TIMED[program])
    assert [(word.start, word.end, word.word) for word in words] == SAID
    assert cues(words) == CUES and not any(word.estimated for word in words)


@pytest.mark.parametrize("program", UNTIMED)
def test_json_without_word_times(read, program):
    words = read("t.json", UNTIMED[program])
    assert [word.word for word in words] == WORDS and cues(words) == CUES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.srt", SRT),
        ("T.SRT", "\n" + SRT.replace("\n\n", "\n\n\n").rstrip()),
        ("t.srt", SRT.replace("Good", '{\\an8}<font color="#ff0000"><i>Good</i></font>')),
        ("t.srt", SRT.replace("\n\n", "\n").replace(",000", ".000")),
        ("t.vtt", VTT),
        ("t.json", json.dumps(UNTIMED["faster-whisper"], indent=1)),
    ],
)
def test_files_as_windows_and_editors_save_them(read, name, text, encoding):
    words = read(name, text.replace("\n", "\r\n"), encoding)
    assert [word.word for word in words] == WORDS and cues(words) == CUES


def test_ctm_of_several_recordings(read):
    lines = [
        f"{name} A {start} {end - start:.2f} {word} 0.9"
        for start, end, word in SAID
        for name in ("call", "x")
    ]
    words = read("t.ctm", ";; a comment\n" + "\n".join(lines))
    assert [(word.start, word.end, word.word) for word in words] == SAID and cues(words) == CUES
    with pytest.raises(SailError, match="no words for call"):
        read("t.ctm", "\n".join(lines).replace("call", "y"))


def test_a_word_without_times_lies_between_its_neighbours(read):
    given = [{"word": "In"}, {"word": "all", "start": 2, "end": 3}, {"word": "£12", "start": float("nan")}]
    given += [{"word": "each", "start": 5, "end": 6}]
    words = read("t.json", [{"start": 1, "end": 8, "text": "In all £12 each 2024", "words": given}])
    expected = [(1, 2, "In"), (2, 3, "all"), (3, 5, "£12"), (5, 6, "each"), (6, 8, "2024")]
    assert [(word.start, word.end, word.word) for word in words] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("你好，我用iPhone 15。", ["你", "好，", "我", "用", "iPhone", "15。"]),
        ("「はい」と言う", ["「は", "い」", "と", "言", "う"]),
        ("ดีครับ นะ", ["ดี", "ค", "รั", "บ", "น", "ะ"]),
        ("안녕 하세요 a<b & c", ["안녕", "하세요", "a<b", "&", "c"]),
    ],
)
def test_text_without_spaces_is_split_and_joins_again(read, text, expected):
    words = read("t.srt", f"1\n00:00:01,000 --> 00:00:02,000\n{text}\n")
    assert ([word.word for word in words], text_of(words)) == (expected, text)


def test_half_characters_of_whisper_cpp_do_no_harm(read):
    first, second = (part.decode(errors="surrogateescape") for part in (b"\xe5\xa5", b"\xbd"))
    pieces = [cpp(0, 1, "你"), cpp(1, 1.5, first), cpp(1.5, 2, second), cpp(2, 3, "吗")]
    words = read("t.json", {"transcription": [cpp(0, 3, "你好吗", tokens=pieces)]})
    assert [(word.start, word.end, word.word) for word in words] == [(0, 1, "你"), (1, 2, "好"), (2, 3, "吗")]


@pytest.mark.parametrize(
    ("name", "content", "encoding", "message"),
    [
        ("t.txt", "Good morning", "utf-8", "needs times"),
        ("t.srt", SRT, "cp1252", "save it as UTF-8"),
        ("t.json", TIMED["whisper"], "cp1252", "UTF-8"),
        ("t.srt", SRT.replace("00:00:03,000", "00:03"), "utf-8", "line 6"),
        ("t.vtt", SRT, "utf-8", "not an? VTT file"),
        ("t.json", "{", "utf-8", "not JSON"),
        ("t.json", {"text": "Good morning"}, "utf-8", "no times"),
        ("t.json", {"segments": [1]}, "utf-8", "list of segments"),
        ("t.json", [{"text": "Good morning"}], "utf-8", "no start"),
        ("t.json", [{"text": "Good"}, {"text": "morning"}], "utf-8", "no word has a time"),
        ("t.json", {"words": [{"word": "Good"}]}, "utf-8", "no word has a time"),
        ("t.json", [{"text": "Good", "start": "0:01", "end": 2}], "utf-8", "not a number"),
        ("t.ctm", "call 1 0.5 Good", "utf-8", "line 1"),
    ],
)
def test_what_cannot_be_read_is_refused(read, name, content, encoding, message):
    with pytest.raises(SailError, match=rf"{name}.*{message}"):
        read(name, content, encoding)
