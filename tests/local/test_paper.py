"""The recipes of the SAIL paper's meetings: nist, usc, and paper, which joins them with ICSI."""

import pytest
from miniatures import (
    Run,
    delays,
    ids,
    meeting,
    mrt,
    pilot_transcript,
    prepare,
    put,
    recipe_settings,
    rounded,
    rttm,
    sphere,
    stm,
    talk,
    wav,
)

from sail.errors import SailError
from sail.io.audio import read_samples
from sail.io.rttm import read_rttm

TRAIN, TEST, RT = "NIST_20020214-1148", "NIST_20011115-1050", "CMU_20050228-1615"
SUBJECTS = talk("Subj_001", "Subj_002")


def pilot(folder):
    for name in (TRAIN, TEST):
        put(folder / "audio" / name, {f"{name}_HM-mix_NONE.sph": sphere(), f"{name}_LM-mix_NONE.sph": b""})
        put(folder / "audio" / name, {f"{name}_HM-01_001.sph": b""})
        put(folder / "text", {f"{name}_NONE_NONE.txt": pilot_transcript(), "README.txt": "About this corpus"})
    return folder


def evaluation(folder, name=RT):
    """Seconds 5 to 25 of a meeting, with nine fields a line and NIST's other records."""
    records = (
        f"SPKR-INFO {name} 1 <NA> <NA> <NA> adult_male A <NA>\nLEXEME {name} 1 6.0 0.5 word lex A <NA>\n"
        f"NOSCORE {name} 1 23.0 9.0 <NA> <NA> <NA> <NA>\n{rttm(name, [(1, 2, 'C'), *talk(shift=5)], '<NA>')}"
    )
    files = {f"audio/{name}/{name}_{mic}.sph": b"" for mic in ("d01_NONE", "h01_A")}
    files |= {f"audio/{name}/{name}_d05_NONE.sph": sphere(lead=5), f"ref/{name}.rttm": records}
    return put(
        folder, files | {"ref/all.stm": stm(name, [(5, 25, "A")]), "sdm.uem": f"{name}_d05_NONE 1 5 25"}
    )


def usc(folder):
    files = {"200804011325.wav": wav(), "labels/200804011325.rttm": rttm("meeting", talk())}
    files |= {"usc_200804011207/table.WAV": wav(), "200804011233.wav": wav()}
    return put(folder, files | {"all.stm": stm("200804011207", talk()) + stm("200804011259", talk())})


def icsi(folder):
    return put(
        folder, {"Bmr018.mrt": mrt("Bmr018"), "Bmr018.interaction.wav": wav(), "Bdb001.mrt": mrt("Bdb001")}
    )


def test_pilot_takes_the_head_mix_and_names_absent_meetings(tmp_path):
    dataset = prepare("nist", pilot(tmp_path))
    assert ids(dataset) == {"train": [TRAIN], "test": [TEST]}
    (recording,) = dataset.sets["test"]
    assert (recording.audio.path.name, rounded(recording)) == (f"{TEST}_HM-mix_NONE.sph", SUBJECTS)
    assert len(dataset.missing) == 17
    assert "train NIST_20030925: no file of it" in dataset.missing
    assert ids(prepare("nist", tmp_path, train=["NIST_2001"])) == {"train": [TEST], "test": [TRAIN]}


def test_an_rt_excerpt_is_cut_from_the_microphone_that_the_uem_names(tmp_path):
    dataset = prepare("nist", evaluation(tmp_path))
    (recording,) = dataset.sets["test"]
    assert (rounded(recording), recording.uem.tolist(), dataset.missing) == (talk(), [[0, 20]], ())
    assert recording.reference.marks == ((1, 1.5, "LEXEME"), (18, 20, "NOSCORE"))
    assert abs(read_samples(recording.audio) - meeting().samples).max() < 1e-4
    assert "from 5.000 s" in dataset.notes[0]
    (chosen,) = prepare("nist", tmp_path, audio="*_d01_*", reference="*.stm").sets["test"]
    assert (chosen.audio.source.path.name, rounded(chosen)) == (f"{RT}_d01_NONE.sph", [(0, 20, "A")])


def test_the_distant_microphones_together_through_all_stages(tmp_path):
    folder = put(evaluation(tmp_path / "rt"), {f"audio/{RT}/{RT}_d01_NONE.sph": sphere(lead=5, delay=3)})
    run = Run("nist", [folder], tmp_path / "work", "corpus.together=true")
    assert delays(run.audio("test")[RT]) == [3, 0]
    run.check(missing=f"{RT}_d01_NONE.sph + {RT}_d05_NONE.sph from 5.000 s")
    (named,) = prepare("nist", folder, together=True, audio="*_[dh]01_*").sets["test"]
    assert [file.path.stem[-6:] for file in named.audio.source.sources] == ["1_NONE", "_h01_A"]


def test_an_rt_set_stays_whole(tmp_path):
    assert ids(prepare("nist", evaluation(tmp_path, "NIST_20030925-1517"))) == {
        "test": ["NIST_20030925-1517"]
    }


def test_a_real_rt_reference_without_a_uem_is_cut_to_its_extent(shared, tmp_path):
    folder, name = shared / "data/scoring/nist_rt", "VT_20051027-1400"
    put(tmp_path, {f"{name}_d02_NONE.sph": b""})
    with pytest.raises(SailError, match=r"ref\.rttm and .*sys\.rttm differ"):
        prepare("nist", tmp_path, folder)
    (recording,) = prepare("nist", tmp_path, folder, reference="*.ref.rttm").sets["test"]
    original = read_rttm(folder / f"{name}.ref.rttm")[name].turns
    assert recording.audio.start == 752.171
    assert rounded(recording) == sorted(
        (round(s - 752.171, 3), round(e - 752.171, 3), w) for s, e, w in original
    )


@pytest.mark.parametrize("mics", [("X1_NONE", "X2_NONE"), ("h01_A",), ("HM-01_001",)])
def test_the_microphone_is_never_a_guess(tmp_path, mics):
    put(tmp_path, {f"{TEST}.txt": pilot_transcript(), **{f"{TEST}_{mic}.sph": b"" for mic in mics}})
    with pytest.raises(SailError, match=r"unclear which holds every speaker.*corpus\.audio="):
        prepare("nist", tmp_path)


@pytest.mark.parametrize("line", ["1.0 2.0 some words", "Subj_001: 1.0 2.0 words", "1.0 2.0"])
def test_a_transcript_in_another_layout_is_refused(tmp_path, line):
    with pytest.raises(SailError, match=r"\.txt, line 2: "):
        prepare("nist", put(tmp_path, {f"{TEST}.txt": f"\n{line}\n", f"{TEST}.sph": b""}))


def test_nist_through_all_stages_twice_with_the_work_folder_inside_the_corpus(tmp_path):
    evaluation(pilot(tmp_path))
    run = Run("nist", [tmp_path], tmp_path)
    assert run.reference("test") == {RT: talk(), TEST: SUBJECTS}
    run.check(missing="NIST_20031215")
    assert Run("nist", [tmp_path], tmp_path).rows == run.rows


def test_usc_through_all_stages(tmp_path):
    run = Run("usc", [usc(tmp_path / "usc")], tmp_path / "work")
    assert (run.reference("train"), run.reference("test")) == (
        {"200804011325": talk()},
        {"200804011207": talk()},
    )
    run.check(missing="200804011233: no reference")
    run.check(missing="200804011259: no audio")


def test_excerpts_of_the_real_icsi_transcripts(shared, tmp_path):
    rows = [row for rows in recipe_settings("paper")["meetings"].values() for row in rows]
    put(tmp_path, {f"{row['name']}.interaction.wav": b"" for row in rows if row["source"] == "ICSI"})
    dataset = prepare("paper", tmp_path, shared / "data/formats/icsi", start=400)
    spans = {r.id: (r.audio.start, r.audio.end, *r.uem[0]) for part in dataset.sets.values() for r in part}
    assert (len(spans), len(dataset.missing)) == (8, 9)
    assert (spans["ICSI_Bmr018"], spans["ICSI_Bdb001"]) == ((400, 1601, 0, 1201), (400, 1597, 0, 1197))
    notes = prepare("paper", tmp_path, shared / "data/formats/icsi").notes
    differing = [note for note in notes if "speakers" in note]
    assert differing == ["ICSI_Bmr013 has 6 speakers in this excerpt and 7 in the paper's."]


def test_the_start_is_a_setting_and_a_row_can_have_its_own(tmp_path):
    rows = [
        {"source": "ICSI", "name": "Bmr018", "length": "0:10", "speakers": 7},
        {"source": "NIST", "name": 20011115, "length": 12, "start": 3},
        {"source": "USC", "name": "200804011325", "length": "0:10"},
        {"source": "NIST", "name": "20020214", "length": "0:10", "start": 500},
    ]
    dataset = prepare("paper", icsi(usc(pilot(tmp_path))), meetings={"test": rows}, start=5)
    found = [(r.id, r.subsets, r.audio.start, r.audio.end) for r in dataset.sets["test"]]
    assert found == [
        ("ICSI_Bmr018", ("ICSI",), 5, 15),
        ("NIST_20011115", ("NIST",), 3, 15),
        ("USC_200804011325", ("USC",), 0, 10),
    ]
    inside = [
        (max(s, 5) - 5, min(e, 15) - 5, who) for s, e, who in talk("fe001", "mn002") if s < 15 and e > 5
    ]
    assert rounded(dataset.sets["test"][0]) == [(round(s, 3), round(e, 3), who) for s, e, who in inside]
    assert dataset.missing == ("test NIST_20020214: its reference has nothing from 500 s to 510 s",)
    assert "ICSI_Bmr018 has 2 speakers in this excerpt and 7 in the paper's." in dataset.notes


def test_paper_scores_only_what_an_rt_reference_covers(tmp_path):
    dataset = prepare("paper", evaluation(tmp_path, "NIST_20030925-1517"))
    assert dataset.sets["train"][0].uem.tolist() == [[5, 25]]
    assert "NIST_20030925 has a reference for only 20 s of its 1199 s." in dataset.notes


def test_paper_through_all_stages(tmp_path):
    folders = [icsi(tmp_path / "icsi"), pilot(tmp_path / "nist"), usc(tmp_path / "usc")]
    run = Run("paper", folders, tmp_path / "work")
    assert run.reference("test") == {"NIST_20011115": SUBJECTS, "USC_200804011207": talk()}
    assert [*run.reference("train")] == ["ICSI_Bmr018", "NIST_20020214", "USC_200804011325"]
    assert {row["subset"] for row in run.rows if row["set"] == "test"} == {"all", "NIST", "USC"}
    assert run.row()["missing_recordings"] == "9"
    assert "USC_200804011207 has a reference for only 20 s of its 1043 s." in run.log
    run.check(missing="ICSI_Bdb001")
