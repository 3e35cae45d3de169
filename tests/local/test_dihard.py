import pytest
from miniatures import Run, chime_json, delays, ids, lab, meeting, prepare, put, rounded, rttm, talk, wav

from sail import intervals
from sail.errors import SailError
from sail.io.audio import write_audio

REGIONS = [[0, 8], [9, 20]]  # personal information is cut out


def uem(*names):
    return "".join(f"{name} 1 {start} {end}\n" for name in names for start, end in REGIONS)


def recordings(data, names, speakers="AB"):
    for name in names:
        put(data, {f"rttm/{name}.rttm": rttm(name, talk(*speakers)), f"sad/{name}.lab": lab(talk())})
        write_audio(data / f"flac/{name}.flac", meeting().audio)


def third(folder):
    for part in ("DEV", "EVAL"):
        package = folder / f"third_dihard_challenge_{part.lower()}"
        core, other, absent = (f"DH_{part}_000{number}" for number in (1, 2, 3))
        recordings(package / "data", [core, other])
        table = "uri\tin_core\tlang\tdomain\tsource\n" + "".join(
            f"{name}\t{name == core}\teng\t{domain}\tsome source\n"
            for name, domain in ((core, "court"), (other, "cts"), (absent, "court"))
        )
        files = {f"data/uem/{name}.uem": uem(name) for name in (core, other)} | {"docs/recordings.tbl": table}
        put(package, files)
        scoring = {
            "core/all": uem(core),
            "full/all": uem(core, other),
            "full/court": uem(core),
            "full/cts": uem(other),
        }
        put(package, {f"data/uem_scoring/{name}.uem": text for name, text in scoring.items()})
    return folder


def second(folder):
    """Dev and eval use the same ids, and the child speech is a package of its own."""
    packages = (
        ("LDC2021S10", "DH_0001", "court", "AB"),
        ("LDC2021S11", "DH_0002", "child", "AB"),
        ("dihard_2_eval", "DH_0001", "meeting", "CD"),
    )
    for package, name, domain, speakers in packages:
        recordings(folder / package / "data/single_channel", [name], speakers)
        files = {
            "data/single_channel/uem/all.uem": uem(name),
            f"data/single_channel/uem/{domain}.uem": uem(name),
            f"data/single_channel/rttm_revised/{name}.rttm": rttm(name, talk("X", "Y")),
            f"data/single_channel/sad_revised/{name}.lab": "0 1 speech\n",
            "data/multichannel/rttm/S02_U01.rttm": rttm("S02_U01", talk()),
            "data/multichannel/uem/all.uem": uem("S02_U01"),
            "docs/sources.tbl": f"{name}\teng\t{domain.upper()}\tSOURCE\nS02_U01\teng\tdinner\tCHIME5\n",
        }
        put(folder / package, files)
    return folder


def first(folder):
    recordings(folder / "LDC2018E31_First_DIHARD_Challenge_Development_Data/data", ["DH_0001"])
    recordings(folder / "LDC2019S12/data", ["DH_0001"], "CD")
    return folder


@pytest.mark.parametrize("without", [None, "*.tbl", "uem_scoring/*/*.uem"])
def test_core_and_domains_come_from_the_table_or_the_uems(tmp_path, without):
    third(tmp_path)
    for file in [*tmp_path.rglob(without)] if without else []:
        file.unlink()
    found = [(r.subsets, r.uem.tolist(), r.speech) for r in prepare("dihard", tmp_path).sets["test"]]
    assert found == [(("core", "court"), REGIONS, None), (("cts",), REGIONS, None)]
    core = prepare("dihard", tmp_path, partition="core")
    assert (ids(core), core.missing) == ({"dev": ["DH_DEV_0001"], "test": ["DH_EVAL_0001"]}, ())


def test_second_edition_joins_packages_and_keeps_sets_apart(tmp_path):
    dataset = prepare("dihard", second(tmp_path))
    assert (ids(dataset), dataset.missing) == ({"dev": ["DH_0001", "DH_0002"], "test": ["DH_0001"]}, ())
    found = [(r.subsets, rounded(r), r.uem.tolist()) for part in dataset.sets.values() for r in part]
    assert found == [
        (("court",), talk(), REGIONS),
        (("child",), talk(), REGIONS),
        (("meeting",), talk("C", "D"), REGIONS),
    ]
    (given,) = prepare("dihard", tmp_path, given_speech=True).sets["test"]
    assert given.speech.tolist() == intervals.union([turn[:2] for turn in talk()]).tolist()
    assert dataset.notes[0].startswith("DIHARD II, full set, track 2")
    assert "This copy has 2 of the 192 recordings of the published dev set." in dataset.notes
    assert ids(prepare("dihard", tmp_path / "dihard_2_eval/data/single_channel")) == {"test": ["DH_0001"]}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("DH_DEV_0001\t\tTrue\teng\tcourt", "expected the 4 columns"),
        ("DH_DEV_0001\tWAHR\teng\tcourt", "expected True or False"),
        ("DH DEV 1\tTrue\teng\tcourt", "expected a recording's id"),
        ("DH_DEV_0001,True,eng,court", "expected columns with tabs"),
    ],
)
def test_a_damaged_row_of_the_table_is_not_misread(tmp_path, row, cause):
    put(tmp_path, {"recordings.tbl": f"uri\tin_core\tlang\tdomain\n{row}\n"})
    with pytest.raises(SailError, match=rf"recordings\.tbl, line 2: {cause}"):
        prepare("dihard", tmp_path)


def test_several_editions_need_a_choice(tmp_path):
    first(second(third(tmp_path)))
    with pytest.raises(SailError, match=r"DIHARD I and II and III; pick one.*corpus\.edition="):
        prepare("dihard", tmp_path)
    dataset = prepare("dihard", tmp_path, edition=1)
    assert ids(dataset) == {"dev": ["DH_0001"], "test": ["DH_0001"]}
    assert "No UEM names dev DH_0001, test DH_0001, so all of their audio is scored." in dataset.notes
    with pytest.raises(SailError, match="looked for DIHARD III's core set"):
        prepare("dihard", tmp_path, edition=2, partition="core")


def test_the_set_is_not_guessed_from_folders_above_the_corpus(tmp_path):
    recordings(tmp_path / "dev/dihard/data", ["DH_0001"])
    with pytest.raises(SailError, match="cannot tell whether DH_0001 is of the dev or the eval set"):
        prepare("dihard", tmp_path / "dev/dihard")


def test_the_multichannel_track_takes_chime5s_arrays(tmp_path):
    labels = second(tmp_path / "dh")
    for package, name in (
        ("LDC2021S10", "S02_U01"),
        ("dihard_2_eval", "S01_U02"),
        ("dihard_2_eval", "S01_U04"),
    ):
        files = {
            f"rttm/{name}.rttm": rttm(name, talk()),
            f"sad/{name}.lab": lab(talk()),
            f"uem/{name}.uem": uem(name),
        }
        put(labels / package / "data/multichannel", files)
    for stranger in ("rttm/S02_U01.rttm", "uem/all.uem"):
        (labels / "dihard_2_eval/data/multichannel" / stranger).unlink()
    arrays = ("dev/S02_U01", "eval/S01_U02")
    chime = put(
        tmp_path / "CHiME5/audio",
        {f"{name}.CH{n}.wav": wav(delay=n) for name in arrays for n in (1, 2, 3, 4)},
    )
    run = Run(
        "dihard", [labels, chime], tmp_path / "work", "corpus.multichannel=true", "corpus.given_speech=true"
    )
    assert (run.uem("dev"), run.uem("test")) == ({"S02_U01": REGIONS}, {"S01_U02": REGIONS})
    assert delays(run.audio("test")["S01_U02"]) == [1, 2, 3, 4]
    assert "track 3" in run.report
    run.check(missing="S01_U04")
    with pytest.raises(SailError, match="S02 is CHiME-6"):
        prepare("dihard", labels, put(chime, {"S02.json": chime_json("S02")}), multichannel=True)


def test_third_edition_through_all_stages_with_given_speech(tmp_path):
    run = Run("dihard", [third(tmp_path / "dh")], tmp_path / "work", "corpus.given_speech=true")
    assert run.uem("test") == {"DH_EVAL_0001": REGIONS, "DH_EVAL_0002": REGIONS}
    counts = {subset: run.row(subset=subset)["recordings"] for subset in ("all", "core", "court", "cts")}
    assert counts == {"all": "2", "core": "1", "court": "1", "cts": "1"}
    assert float(run.row()["false_alarm"]) == 0
    run.check(missing="DH_EVAL_0003")


@pytest.mark.parametrize(("edition", "size"), [(first, 172), (second, 194)])
def test_shared_ids_through_all_stages(tmp_path, edition, size):
    run = Run("dihard", [edition(tmp_path / "dh")], tmp_path / "work")
    assert (run.reference("dev")["DH_0001"], run.reference("test")) == (talk(), {"DH_0001": talk("C", "D")})
    run.check(missing=f"1 of the {size} recordings")
