"""The command line: mistakes, batches, names, and files that are in the way."""

import io
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from meetings import make_meeting

import sail
from sail.io.rttm import format_rttm
from sail.steps.tables import format_csv

BIC = ("diarize", "--system", "bic", "--nj", "1")


@pytest.fixture
def clip(tmp_path):
    return make_meeting(2, 30).write(tmp_path / "clip.wav").name


@pytest.mark.parametrize(
    ("arguments", "named", "choice"),
    [
        ("diarise x.wav", "diarise", "diarize"),
        ("diarize x.wav --sytem bic", "--sytem", "--system"),
        ("diarize x.wav --system sial", "sial", "sail_plus"),
        ("diarize x.wav --system sail system.etta=1", "system.etta", "system.eta"),
        ("diarize x.wav --system sail sytem.eta=1", "sytem.eta", "system.eta"),
        ("diarize x.wav --system sail system.eta=high", "high", "a number"),
        ("diarize x.wav --num-speakers 0", "--num-speakers", "at least 1"),
        ("diarize x.wav --min-speakers 3 --max-speakers 2", "3", "2"),
        ("run --corpus icis", "icis", "icsi"),
        ("run --systems sail,bci", "bci", "bic"),
        ("run --systems bic system.eta=0.1", "system.eta", "system.bic_lambda"),
        ("run features=mfc", "mfc", "mfcc12"),
        ("run features.num_ceps=99", "99", "must be"),
        ("run corpus.sed=1", "corpus.sed", "corpus.seed"),
        ("run corpus._target_=os.system", "corpus._target_", "corpus.seed"),
        ("run launcher=pbs", "pbs", "slurm"),
        ("run protocol.collar=-1", "-1", "0 or more"),
        ("run system.eta=0.1,0.2", "system.eta", "sail sweep"),
        ("run paper_tables=no", "no", "true or false"),
        ("run num_speakers=true", "num_speakers", "cannot be true"),
        ("run corpus=ami", "corpus", "--corpus NAME"),
        ("run +protocol=full", "protocol", "protocol.NAME=VALUE"),
        ("run +tune.pionts=3", "pionts", "tune.points"),
        ("run protocol.name=fair", "protocol", "protocol=NAME"),
        ("run --corpus speech_accent protocol=full", "protocol=full", "speech_accent"),
        ("run --systems bic system=sail", "system=sail", "bic"),
        ("run --systems=", "--systems", "empty"),
        ("run --corpus-dir=", "--corpus-dir", "empty"),
        ("diarize x.wav --system bic system=sail", "system=sail", "bic"),
        ("diarize x.wav --system sail system.eta=" + "9" * 400, "system.eta", "a number"),
        ("diarize x.wav --system bic --out /dev/null/turns", "/dev/null/turns", "takes a folder"),
        ("run my/corpus", "my/corpus", "system.eta=0.1"),
        ("run --stage 7", "7", "6 report"),
        ("run --tag ../up", "../up", "letters"),
        ("run --corpus custom", "corpus", "--corpus-dir"),
        ("run --corpus custom --download", "custom", "--corpus-dir"),
        ("score --ref a.rttm", "--hyp", "sail score --help"),
    ],
)
def test_a_mistake_gets_one_line_with_the_choices(cli, arguments, named, choice):
    ended = cli(*arguments.split())
    (line,) = (line for line in ended.err.splitlines() if not line.startswith("stage 0"))
    assert ended.status != 0
    assert line.startswith("error: ") and named in line and choice in line


def test_the_command_and_python_agree(cli, clip):
    printed = cli(*BIC, clip, "system.bic_lambda=2").out
    overrides = {"system.bic_lambda": 2}
    assert printed == format_rttm({"clip": sail.diarize(clip, system="bic", overrides=overrides)}) != ""
    pcm = np.rint(make_meeting(2, 30).samples * 32768).astype(np.int16)
    assert printed == format_rttm({"clip": sail.diarize(pcm, 16000, system="bic", overrides=overrides)})
    with pytest.raises(sail.SailError, match="needs its sample rate"):
        sail.diarize(pcm)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"audio": None}, "a file's path"),
        ({"audio": ["a.wav", 3]}, "a file's path"),
        ({"audio": io.StringIO("RIFF")}, "binary mode"),
        ({"progress": 3}, "progress must be"),
        ({"transcript": 3}, "not a transcript"),
        ({"audio": [[1, 2], [3]], "sample_rate": 16000}, "array of samples"),
        ({"audio": "a\0"}, "must be a path"),
        ({"nj": -1}, "nj must be"),
        ({"channel": "0"}, "channel must be"),
        ({"num_speakers": True}, "whole number"),
        ({"voices": 3}, "voices must be a path"),
        ({"overrides": ["system.bic_lambda=3"]}, "mapping"),
        ({"overrides": {"features": "voice"}}, "mfcc"),
        ({"speech": [{"start": 1, "end": 2}]}, "pairs"),
    ],
)
def test_python_refuses_a_wrong_type(tmp_path, clip, keywords, message):
    with pytest.raises(sail.SailError, match=message):
        sail.diarize(**{"audio": tmp_path / clip, "system": "bic", **keywords})


@pytest.mark.parametrize(
    "keywords",
    [
        {"uem": [(0, 1, 2), (3, 4, 5)]},
        {"collar": [1]},
        {"skip_overlap": "no"},
        {"hypothesis": [sail.Turn("ann", 0, 5)]},
    ],
)
def test_scoring_refuses_a_wrong_type(keywords):
    with pytest.raises(sail.SailError, match="must be"):
        sail.score(**{"reference": [(0, 5, "ann")], "hypothesis": [(0, 5, "x")], **keywords})


def test_what_has_no_effect_is_pointed_out(cli, clip):
    Path("ms.lab").write_text("1000 5000\n")
    said = cli(*BIC, clip, "--speech", "ms.lab", "--embedding-model", "e.onnx").err
    assert "past its end" in said and "e.onnx is not used" in said


def test_audio_can_come_through_a_pipe_and_be_read_twice(cli, clip):
    os.mkfifo("piped")
    content = bytearray(Path(clip).read_bytes())
    size = content.index(b"data") + 4
    content[size : size + 4] = b"\0\0\0\xf0"  # a program that cannot seek back claims a huge length
    threading.Thread(target=Path("piped").write_bytes, args=[content], daemon=True).start()
    assert cli(*BIC, "piped", "--plot").out.replace("piped", "clip") == cli(*BIC, clip).out != ""
    assert Path("piped.png").exists()
    assert "through a pipe" in cli(*BIC, clip, "--speech", "piped").err


def test_closed_outputs_are_no_error(cli, clip, monkeypatch):
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, None)
    assert cli(*BIC, clip, "--out", "out", "--num-speakers", "99").status == 0
    for stream in (sys.stdout, sys.stderr):
        stream.close()
    assert Path("out/clip.rttm").read_text()


def test_one_bad_file_does_not_stop_a_batch(cli, clip):
    Path("bad.wav").write_text("not audio")
    shutil.copy(clip, "last.wav")
    ended = cli(*BIC, clip, "bad.wav", "absent.wav", "last.wav", "--nj", "2")
    assert ended.status == 1
    assert list(dict.fromkeys(line.split()[1] for line in ended.out.splitlines())) == ["clip", "last"]
    assert "bad.wav: cannot decode" in ended.err and "absent.wav: cannot read" in ended.err


def test_odd_names_get_safe_distinct_ids(cli, clip):
    names = [
        "mono vocals.wav",
        "réunion (1).wav",
        "a/x.wav",
        "b/x.wav",
        "-x.wav",
        "a,b.wav",
        "touch ran |",
        "n=1.wav",
    ]
    for name in names:
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(clip, name)
    assert cli(*BIC, *names, "--out", "out").status == 0
    written = list(Path("out").glob("*.rttm"))
    assert len(written) == len(names)
    for path in written:
        assert {(len(line.split()), line.split()[1]) for line in path.read_text().splitlines()} == {
            (10, path.stem)
        }
    assert not Path("ran").exists()


@pytest.mark.parametrize("more", [(), ("--voices", Path(__file__).parents[2] / "data/voices_v1")])
@pytest.mark.parametrize("out", [".", "refs", "refs/clip.rttm"])
def test_a_reference_stays_whatever_its_speakers_are_called(cli, clip, out, more):
    reference = format_rttm({"clip": [sail.Turn(0, 9, "speaker1"), sail.Turn(9, 20, "speaker2")]})
    Path("refs").mkdir()
    for path in (Path("clip.rttm"), Path("refs/clip.rttm")):
        path.write_text(reference)
    ended = cli(*BIC, clip, "--out", out, *more)
    assert (ended.status, "clip.rttm is in the way" in ended.err) == (1, True)
    assert [path.read_text() for path in Path().rglob("clip.rttm*")] == [reference] * 2


def test_a_result_that_was_corrected_stays_and_the_batch_goes_on(cli, clip):
    shutil.copy(clip, "next.wav")
    assert cli(*BIC, clip, "--out", "out").status == 0
    path = Path("out/clip.rttm")
    path.write_text(corrected := path.read_text().replace("speaker1", "Ann"))
    ended = cli(*BIC, clip, "next.wav", "--out", "out")
    assert ended.status == 1 and "edited since SAIL wrote it. Move or delete it" in ended.err
    assert path.read_text() == corrected and Path("out/next.rttm").exists()


def test_out_can_name_a_file(cli, clip):
    shutil.copy(clip, "next.wav")
    assert cli(*BIC, clip, "next.wav", "--out", "new/x.rttm").status == 0
    assert Path("new/x.rttm").read_text() == cli(*BIC, clip, "next.wav").out != ""


def test_a_folder_with_its_transcripts(cli, clip):
    for name in ("in/a/x", "in/b/x", "in/y"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(clip, f"{name}.WAV")
        Path(f"{name}.ctm").write_text(f"any 1 5 1 {name}\n")
    for _ in range(2):  # what the first run wrote is neither a recording nor a transcript
        ended = cli(*BIC, "in", "--transcript", "in", "--format", "json,wav", "--out", "in", "--nj", "2")
        assert ended.status == 0
        found = {path.stem: json.loads(path.read_text())["text"] for path in Path("in").glob("*.json")}
        assert found == {"a_x": "in/a/x", "b_x": "in/b/x", "y": "in/y"}
    Path("empty").mkdir()
    assert "empty: no audio or video file" in cli(*BIC, "empty").err


def test_files_together_are_one_recording(cli, clip):
    shutil.copy(clip, "other.wav")
    assert cli(*BIC, clip, "other.wav", "--together", "--channel", "mix").out == cli(*BIC, clip).out
    assert "no channel 2" in cli(*BIC, clip, "other.wav", "--together", "--channel", "2").err
    assert "no audio track 1" in cli(*BIC, clip, "--track", "1").err


def test_a_tuned_file_names_the_system_and_overrides_beat_it(cli, clip):
    Path("tuned.yaml").write_text("format: 1\nsystem: bic\nbic_lambda: 0.5\n")
    tuned = ("diarize", clip, "--settings", "tuned.yaml", "--nj", "1")
    assert cli(*tuned).out == cli(*BIC, clip, "system.bic_lambda=0.5").out != cli(*BIC, clip).out
    assert cli(*tuned, "system.bic_lambda=20").out == cli(*BIC, clip, "system.bic_lambda=20").out


def test_a_terminal_gets_each_speakers_talk_time_and_turns(cli, clip, monkeypatch):
    assert cli(*BIC, clip).err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    ended = cli(*BIC, clip, "--num-speakers", "2")
    lengths = [float(line.split()[4]) for line in ended.out.splitlines() if "speaker2" in line]
    head, _, second = ended.err.splitlines()
    assert head == "clip: 2 speakers in 30.0 s"
    assert second.split()[:2] + second.split()[4:5] == ["speaker2", f"{sum(lengths):.1f}", str(len(lengths))]


def test_an_earlier_result_is_kept_when_it_differs(cli, clip):
    for count in (2, 2, 3):
        assert cli(*BIC, clip, "--out", "out", "--num-speakers", count).status == 0
    assert sorted(path.name for path in Path("out").glob("clip*")) == ["clip.rttm", "clip.rttm.~1~"]
    assert "speaker3" in Path("out/clip.rttm").read_text()


def test_a_cell_is_never_a_formula():
    text = format_csv([{"name": name, "value": -1.5} for name in ("=1+1", "-x", "+a", "@b", 'a,"b"')])
    assert text.splitlines()[1:] == [f"{cell},-1.50" for cell in ("'=1+1", "'-x", "'+a", "'@b", '"a,""b"""')]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"numpy", "yaml"}),
        ("score --ref clip.rttm --hyp clip.rttm", {"kaldiio", "numba", "av", "hydra", "pandas"}),
        ("export clip.rttm --format json", {"numba", "av", "scipy", "jinja2", "webvtt", "praatio"}),
        ("diarize clip.wav --system sail_plus", {"kaldiio", "hydra", "matplotlib", "sklearn", "pandas"}),
    ],
)
def test_small_jobs_import_little(tmp_path, clip, arguments, unwanted):
    program = "import sys; from sail.steps.cli import main; assert not main(); print(*sys.modules)"
    command = [sys.executable, "-c", program, *arguments.split()]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert not unwanted & set(printed.split())
