import csv

import numpy as np
import pytest
from miniatures import (
    Run,
    delays,
    ids,
    meeting,
    mrt,
    prepare,
    put,
    recipe_settings,
    rounded,
    sphere,
    talk,
    wav,
)

from sail import intervals, turns
from sail.errors import SailError
from sail.io.audio import read_samples
from sail.scoring.regions import overlapped

TALK = talk("fe001", "mn002")


def ldc(folder):
    transcripts = {
        "icsi_mr_transcr/transcripts/preambles.mrt": "<Meetings/>",
        "icsi_mr_transcr/transcripts/Btr001.mrt": mrt("Btr001", table="AB"),
        **{f"icsi_mr_transcr/transcripts/{name}.mrt": mrt(name) for name in ("Bns001", "Bmr013", "Bmr018")},
    }
    names = ("bns001/chan6", "bmr013/chan6", "btr001/chana")
    audio = {f"disc1/speech/{name}.sph": sphere(shorten=True) for name in names}
    audio |= {f"disc2/speech/{name}.sph": b"a headset" for name in ("btr001/chan6", "bmr018/chan0")}
    return put(folder / "T04", transcripts), put(folder / "S02", audio)


def test_references_give_the_check_values(shared, tmp_path):
    folder = shared / "data/formats/icsi"
    with (folder / "stats.tsv").open() as file:
        expected = {row["meeting"]: row for row in csv.DictReader(file, delimiter="\t")}
    assert sorted(name for names in recipe_settings("icsi")["sets"].values() for name in names) == [*expected]
    dataset = prepare("icsi", put(tmp_path, {f"{name}.interaction.wav": b"" for name in expected}), folder)
    recordings = [recording for part in dataset.sets.values() for recording in part]
    assert (len(recordings), len(dataset.missing)) == (10, 65)
    for recording in recordings:
        spoken, row = recording.reference.turns, expected[recording.id]
        measured = {
            "end_time": recording.uem[0, 1],
            "speakers": len({turn.speaker for turn in spoken}),
            "speech_s": intervals.total(turns.speech(spoken)),
            "speaker_s": sum(turn.duration for turn in spoken),
            "overlap_s": intervals.total(overlapped(np.array([turn[:2] for turn in spoken]))),
        }
        assert measured == pytest.approx({key: float(row[key]) for key in measured}, abs=0.0051)


def test_the_table_microphone_comes_from_the_real_preambles(shared, tmp_path):
    put(tmp_path, {f"{name}/chan{n}.sph": b"" for name in ("Btr001", "Bsr001", "Bdb001") for n in "067ABEF"})
    dataset = prepare("icsi", tmp_path, shared / "data/formats/icsi")
    picked = {recording.id: recording.audio.path.stem for recording in dataset.sets["train"]}
    assert picked == {"Bdb001": "chan6", "Bsr001": "chan6", "Btr001": "chanA"}


def test_the_real_preambles_give_the_table_and_the_worn_microphones(shared, tmp_path):
    put(tmp_path, {f"{name}/chan{n:X}.sph": b"" for name in ("Btr001", "Bro003") for n in range(16)})
    for mic, expected in (("tables", ["67EF", "ABCD"]), ("headsets", ["0123489", "023679"])):
        found = prepare("icsi", tmp_path, shared / "data/formats/icsi", mic=mic).sets["train"]
        assert ["".join(file.path.stem[-1] for file in each.audio.sources) for each in found] == expected


@pytest.mark.parametrize(("mic", "channels"), [("tables", [6, 7]), ("headsets", [0, 10])])
def test_several_microphones_through_all_stages(tmp_path, mic, channels):
    files = {f"bmr013/chan{n:x}.sph": sphere(delay=n) for n in (0, 6, 7, 10, 11)}
    folder = put(tmp_path / "icsi", files | {"Bmr013.mrt": mrt("Bmr013")})
    run = Run("icsi", [folder], tmp_path / "work", f"corpus.mic={mic}")
    assert delays(run.audio("test")["Bmr013"]) == channels
    run.check(missing="Bmr018")


def test_ldc_release_in_lower_case_and_shorten(tmp_path):
    dataset = prepare("icsi", *ldc(tmp_path))
    assert ids(dataset) == {"train": ["Btr001"], "dev": ["Bns001"], "test": ["Bmr013"]}
    assert "test Bmr018: no audio (Bmr018/chan6.sph)" in dataset.missing
    assert abs(read_samples(dataset.sets["train"][0].audio) - meeting().samples).max() < 1e-4


@pytest.mark.parametrize(
    "name", ["Bmr013.interaction.wav", "Signals/Bmr013/Bmr013.interaction.wav", "Bmr013/Mix-Headset.wav"]
)
def test_every_way_to_store_the_mix(tmp_path, name):
    put(tmp_path, {name: wav(), "Bmr013/chan6.sph": b"", "transcripts/Bmr013.mrt": mrt("Bmr013")})
    (recording,) = prepare("icsi", tmp_path).sets["test"]
    assert (recording.audio.path, rounded(recording)) == (tmp_path / name, TALK)
    assert prepare("icsi", tmp_path, mic="TABLE").sets["test"][0].audio.path.name == "chan6.sph"


def test_auto_never_mixes_kinds_of_microphone(tmp_path):
    dataset = prepare("icsi", *ldc(tmp_path), put(tmp_path / "mix", {"Bmr018.interaction.wav": wav()}))
    assert ids(dataset)["test"] == ["Bmr013"]
    assert "table microphone" in dataset.notes[0]


def test_digits_leave_the_reference_and_the_uem_together(tmp_path):
    digit = '<Segment StartTime="{}" EndTime="{}" Participant="me003" DigitTask="true">one two</Segment>'
    transcript = mrt("Bmr013", more=digit.format(1, 2) + digit.format(17, 18))
    put(tmp_path, {"Bmr013.mrt": transcript, "Bmr013.interaction.wav": b""})
    (kept,), (skipped,) = (prepare("icsi", tmp_path, digits=way).sets["test"] for way in ("keep", "skip"))
    assert rounded(kept) == sorted([*TALK, (1, 2, "me003"), (17, 18, "me003")])
    assert (rounded(skipped), skipped.uem.tolist()) == (TALK, [[0, 1], [2, 17], [18, 20.032]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<Meeting>\n<Transcript>", r"Bmr013\.mrt: broken XML: .*line 2"),
        ("<html/>", "not an MRT transcript"),
        (
            '<M><Transcript><Segment StartTime="1,5" Participant="a">a</Segment></Transcript></M>',
            "segment 1: '1,5'",
        ),
    ],
)
def test_a_broken_transcript_is_named(tmp_path, text, message):
    with pytest.raises(SailError, match=message):
        prepare("icsi", put(tmp_path, {"Bmr013.mrt": text, "Bmr013.interaction.wav": b""}))


def test_all_stages(tmp_path):
    run = Run("icsi", ldc(tmp_path), tmp_path / "work")
    assert run.reference("test") == {"Bmr013": TALK}
    run.check(missing="Bmr018")
