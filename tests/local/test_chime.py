import json

import pytest
from miniatures import Run, chime_json, delays, ids, prepare, put, rounded, talk, wav

from sail import turns
from sail.errors import SailError
from sail.io.rttm import read_rttm
from sail.local.documents import clock_seconds

CLOCKS = {"original": 0, "U01": 0.25, "U06": 2, "P05": 0, "P06": 0.5}


def party(folder, clocks=None, more=()):
    for part, session in (("dev", "S02"), ("eval", "S01")):
        audio = {"U06.CH1": wav(lead=2 if clocks else 0), "U06.CH2": b"", "U01.CH1": b"", "P06": b""}
        put(folder / "audio" / part, {f"{session}_{mic}.wav": content for mic, content in audio.items()})
        put(folder / "transcriptions" / part, {f"{session}.json": chime_json(session, clocks, more)})
    return folder


@pytest.mark.parametrize(
    ("mic", "file", "lag"), [("U06.CH2", "U06.CH2", 2), ("u01", "U01.CH1", 0.25), ("worn", "P06", 0.5)]
)
def test_chime5_takes_the_clock_of_the_device(tmp_path, mic, file, lag):
    dataset = prepare("chime5", party(tmp_path, CLOCKS), mic=mic)
    (recording,) = dataset.sets["test"]
    assert (recording.audio.path.name, rounded(recording)) == (f"S01_{file}.wav", talk("P05", "P06", lag))
    assert dataset.notes[0].startswith("CHiME-5")


def arrays(folder, clocks):
    """Two arrays. On CHiME-5's clocks, U01 hears everything 2 s later than U06."""
    leads = {"U06": 0, "U01": 2 if clocks else 0}
    files = {
        f"S01_{name}.CH{n}.wav": wav(leads[name], delay=n + 10 * int(name[-1]))
        for name in leads
        for n in (1, 2, 3, 4)
    }
    return put(folder, files | {"S01.json": chime_json("S01", leads if clocks else None)})


@pytest.mark.parametrize("clocks", [True, False], ids=["CHiME-5", "CHiME-6"])
def test_each_array_is_on_the_clock_of_the_reference(tmp_path, clocks):
    (recording,) = prepare("chime5", arrays(tmp_path, clocks), mic="arrays").sets["test"]
    assert [*map(delays, (recording.audio, *recording.other_arrays))] == [[61, 62, 63, 64], [11, 12, 13, 14]]
    assert rounded(recording) == talk("P05", "P06")
    (alone,) = prepare("chime5", tmp_path, mic="u01.ALL").sets["test"]
    assert (len(alone.audio.sources), alone.other_arrays) == (4, ())
    assert rounded(alone) == talk("P05", "P06", 2 if clocks else 0)


def test_chime5s_arrays_are_beamformed_and_fused_through_all_stages(tmp_path):
    """U06 gives the clock but hears nothing, so the speech that is found has come from the other two."""
    folder = arrays(tmp_path / "chime", True)
    put(folder, {f"S01_U02.CH{n}.wav": wav(lead=1, delay=n) for n in (1, 2, 3, 4)})
    put(folder, {f"S01_U06.CH{n}.wav": wav()[:44].ljust(len(wav()), b"\0") for n in (1, 2, 3, 4)})
    put(folder, {"S01.json": chime_json("S01", {"U06": 0, "U01": 2, "U02": 1})})
    run = Run("chime5", [folder], tmp_path / "work", "corpus.mic=arrays", "beamform=true")
    assert float(run.row(protocol="forgiving")["der"]) < 25
    run.check(missing="S01 has U01 U02 U06")


def test_only_arrays_that_are_in_step_are_one_recording(tmp_path):
    (recording,) = prepare("chime5", arrays(tmp_path / "6", False), mic="all").sets["test"]
    assert (delays(recording.audio), recording.other_arrays) == ([61, 62, 63, 64, 11, 12, 13, 14], ())
    with pytest.raises(SailError, match=r"not in step: use corpus\.mic=arrays"):
        prepare("chime5", arrays(tmp_path / "5", True), mic="all")


def test_an_array_that_loses_time_is_followed_and_one_wrong_time_is_not(tmp_path):
    lags = [1, 1, 9, 1, 1.01, 0.5, 0.5, 0.5]
    times = [{"U06": 10 * number, "U01": 10 * number + lag} for number, lag in enumerate(lags)]
    said = [
        {"speaker": "P05", "start_time": at, "end_time": {k: t + 1 for k, t in at.items()}}
        for at in times[1:]
    ]
    said.insert(
        0, {"speaker": "P05", "start_time": {"U06": "1", "U01": "2"}, "end_time": {"U06": "2", "U01": "3"}}
    )
    put(arrays(tmp_path, True), {"S01.json": json.dumps(said)})
    (recording,) = prepare("chime5", tmp_path, mic="arrays").sets["test"]
    assert recording.other_arrays[0].steps == ((0, 1), (45, 0.5))


def test_redactions_and_utterances_without_the_devices_time_are_not_scored(tmp_path):
    party(tmp_path, CLOCKS, more=[(3, 4, None, "[redacted]"), (30, 31, "P07", "Hello.")])
    file = tmp_path / "transcriptions/eval/S01.json"
    utterances = json.loads(file.read_text())
    del utterances[-1]["start_time"]["U06"]
    file.write_text(json.dumps(utterances))
    dataset = prepare("chime5", tmp_path)
    (recording,) = dataset.sets["test"]
    assert rounded(recording) == talk("P05", "P06", 2)
    assert recording.uem.tolist() == [[0, 5], [6, 30], [31, 12000]]
    assert "Utterances with no time for this device are not scored: S01 (1)." in dataset.notes


def test_chime6_skips_the_opening_and_can_drop_tags(tmp_path):
    party(tmp_path, more=[(30, 31, "P07", "[laughs] [noise]"), (32, 33, "P08", "[inaudible 0:00:32.10]")])
    kept, dropped = (prepare("chime5", tmp_path, tag_only=way) for way in ("keep", "drop"))
    assert kept.sets["dev"][0].uem.tolist() == [[75, 12000]]
    assert rounded(kept.sets["test"][0]) == [*talk("P05", "P06"), (30, 31, "P07"), (32, 33, "P08")]
    assert rounded(dropped.sets["test"][0]) == [*talk("P05", "P06"), (32, 33, "P08")]


def test_the_transcripts_for_scoring_words_are_passed_over(tmp_path):
    put(party(tmp_path), {"transcriptions_scoring/dev/S02.json": "[]", "devices/dev/S02.json": "{}"})
    assert rounded(prepare("chime5", tmp_path).sets["dev"][0]) == talk("P05", "P06")


def test_the_real_forced_alignments(shared, tmp_path):
    folder = shared / "data/formats/chime6"
    put(tmp_path, {f"{session}_U06.CH1.wav": b"" for session in ("S01", "S02", "S09", "S21")})
    put(
        tmp_path,
        {"dev_rttm": (folder / "dev.rttm").read_bytes(), "eval.rttm": (folder / "eval.rttm").read_bytes()},
    )
    dataset = prepare("chime5", tmp_path, reference="alignment")
    assert ids(dataset) == {"dev": ["S02", "S09"], "test": ["S01", "S21"]}
    published = read_rttm(folder / "dev.rttm")["S09_U06.ENH"]
    assert list(dataset.sets["dev"][1].reference.turns) == turns.merged(published.turns)
    with pytest.raises(SailError, match="this is CHiME-5, but the alignments"):
        prepare("chime5", put(tmp_path, {"S02.json": chime_json("S02", CLOCKS)}), reference="alignment")


@pytest.mark.parametrize("text", ["0:01:02.50", "00:01:02.50", "62.500", "0:01:2.5000000", 62.5, "1:02.5"])
def test_every_spelling_of_a_time(text):
    assert clock_seconds(text, "here") == 62.5


@pytest.mark.parametrize(
    "text", [None, "", "nan", "inf", "1:-2", "-0:30", "1:2:3:4", "1_0", "1,5", True, [1]]
)
def test_what_is_no_time(text):
    with pytest.raises(SailError, match=r"^here: "):
        clock_seconds(text, "here")


@pytest.mark.parametrize("clocks", [CLOCKS, None], ids=["CHiME-5", "CHiME-6"])
def test_all_stages(tmp_path, clocks):
    run = Run("chime5", [party(tmp_path / "chime", clocks)], tmp_path / "work", "corpus.scored_from.S02=3")
    assert run.reference("test") == {"S01": talk("P05", "P06", 2 if clocks else 0)}
    assert (run.uem("dev")["S02"][0][0], run.row()["right_counts"]) == (3, "1")
    run.check(missing="S21")
