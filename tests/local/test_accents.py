"""The accent corpora's tables, as released and as people save them."""

from collections import Counter

import pytest
import yaml
from conftest import ROOT
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sail.errors import SailError
from sail.local import common_voice, speech_accent

ARCHIVE = """age,age_onset,birthplace,filename,native_language,sex,speakerid,country,file_missing?,,,
22,0,"reno, nevada, usa",english1,english,male,1010,usa,FALSE,,,
30.5,0,"york, uk",english2,english,famale,11,uk,FALSE,,,stray
41,9,"miami, florida, usa",spanish1,spanish,female,12,usa,FALSE,,,
25,4,"dhaka, bangladesh",bengali1,bengali,female,13,bangladesh,FALSE,,,
60,0,"leeds, uk",english1,english,male,14,uk,TRUE,,,
19,0,"waco, texas, usa",english3,english,male,15,usa,FALSE,,,
"""
ARCHIVE_RECORDINGS = {"s1010-english1": "us", "s11-english2": "uk", "s13-bengali1": "south_asia"}
COMMON_VOICE = """client_id\tpath\tsentence\tup_votes\taccents\tlocale\tsegment
aa\tone.mp3\t"An open quote\t2\tUnited States English\ten\t
aa\ttwo.mp3\tAnother.\t2\tUnited States English,Midwestern\ten\t
bb\tthree.mp3\tYes, it is.\t2\tNon native speaker|England English\ten\t
cc\tfour.mp3\tNo.\t2\tIndia and South Asia (India, Pakistan, Sri Lanka),Slow\ten\t
dd\tfive.mp3\tBoth.\t2\tEngland English,United States English\ten\t
ee\tsix.mp3\tNone.\t2\t\ten\t
"""
OLD_COMMON_VOICE = (
    "client_id\tpath\taccent\naa\tone\tus\naa\ttwo\tus\nbb\tthree\tengland\ncc\tfour\tindian\nee\tsix"
)
COMMON_VOICE_LABELS = {"one": "us", "two": "us", "three": "uk", "four": "south_asia"}


def prepare(module, folders, **changes):
    recipe = yaml.safe_load((ROOT / "recipes" / module.__name__.split(".")[-1] / "recipe.yaml").read_text())
    chosen = {**recipe["corpus"], "classes": ["us", "uk"], "also_plotted": ["south_asia"], **changes}
    del chosen["_target_"]
    return module.prepare(folders, None, **chosen)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return [folder]


def archive(folder, table, **changes):
    audio = {
        f"recordings/recordings/{name}.mp3": "" for name in ("english1", "english2", "spanish1", "bengali1")
    }
    return prepare(speech_accent, write(folder, {"speakers_all.csv": table, **audio}), **changes)


def release(folder, table, **changes):
    audio = {f"cv/en/clips/{name}.mp3": "" for name in ("one", "two", "three", "four", "five", "six")}
    tables = {"cv/en/validated.tsv": table, "cv/de/validated.tsv": "another language"}
    return prepare(common_voice, write(folder, tables | audio), **changes)


def recordings(dataset):
    return [recording for members in dataset.sets.values() for recording in members]


@pytest.mark.parametrize(
    "saved",
    [
        ARCHIVE,
        "\ufeff" + ARCHIVE.replace("\n", "\r\n"),
        ARCHIVE.replace("\n", "\r").rstrip(),
        ARCHIVE.upper().replace("FILE_MISSING", "File missing"),
        "sep=;\n" + ARCHIVE.replace(",", ";"),
        ARCHIVE.replace(", ", "/").replace(",", "\t"),
        ARCHIVE.replace(",", ", "),
        "Speakers,,,\n\n" + ARCHIVE.replace("\n", "\n,,,,\n\n"),
        ARCHIVE + ARCHIVE,
        ARCHIVE.replace(",1010,", ',"1,010.0",').replace("english2", "english2.mp3"),
    ],
)
def test_the_archives_table_however_it_is_saved(saved, tmp_path):
    dataset = archive(tmp_path, saved)
    assert {each.id: each.label for each in recordings(dataset)} == ARCHIVE_RECORDINGS
    assert [line.casefold() for line in dataset.missing] == ["all english3: no audio file of this name"]
    assert [row["speakers"] for row in dataset.census[:4]] == [2, 1, 1, 0]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (ARCHIVE.replace('"york, uk"', "york, uk").replace("stray", ""), "line 3: the speakerid 'famale'"),
        (ARCHIVE.replace('"york, uk"', '"york, uk'), "line 3: a broken row"),
        (ARCHIVE[:-22], "line 7: 5 cells"),
        (ARCHIVE.replace("country", "land"), "no header with filename, speakerid, country"),
        (ARCHIVE.replace("sex", "country"), "line 1: two columns are named country"),
        (ARCHIVE.replace("york", "Köln").encode("latin-1"), "line 3: not UTF-8"),
        (ARCHIVE.encode("utf-16"), "line 1: not UTF-8"),
        (ARCHIVE.replace("TRUE", "FALSE"), "english1.mp3: the table gives it to two speakers"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(saved, cause, tmp_path):
    with pytest.raises(SailError, match=cause):
        archive(tmp_path, saved)


def test_an_accent_of_ones_own_and_a_class_before_a_plotted_accent(tmp_path):
    accents = {"es": {"native_language": "Spanish"}, "f": {"country": "uk"}, "south_asia": {"sex": "female"}}
    dataset = archive(tmp_path, ARCHIVE, accents=accents, classes=["es", "f"])
    assert [each.label for each in recordings(dataset)] == ["es", "f", "south_asia"]


@pytest.mark.parametrize(
    "saved",
    [
        COMMON_VOICE,
        OLD_COMMON_VOICE,
        "\ufeff" + COMMON_VOICE.replace("\t\n", "\r\n"),
        COMMON_VOICE.replace("\tIndia", '\t"India').replace("Slow", 'Slow"'),
    ],
)
def test_common_voice_old_and_new(saved, tmp_path):
    found = recordings(release(tmp_path, saved))
    assert {each.audio.path.stem: each.label for each in found} == COMMON_VOICE_LABELS
    assert sorted(Counter(each.speaker for each in found).values()) == [1, 1, 2]


def test_a_sample_of_clips_does_not_depend_on_the_order_of_rows(tmp_path):
    header, *rows = COMMON_VOICE.splitlines(keepends=True)
    first, second = (release(tmp_path, header + "".join(order), max_clips=1) for order in (rows, rows[::-1]))
    assert recordings(first) == recordings(second) and len(recordings(first)) == 3
    assert "more than one of the accents" in first.notes[0]


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.integers(0, 500), st.integers(0, 9), st.text('\t,;"\n\r\0 é/1', max_size=4))
def test_a_damaged_table_gives_a_result_or_our_own_error(tmp_path, at, cut, inserted):
    for read, table in ((archive, ARCHIVE), (release, COMMON_VOICE)):
        try:
            dataset = read(tmp_path / read.__name__, table[:at] + inserted + table[at + cut :])
        except SailError:
            continue
        assert {each.label for each in dataset.sets["all"]} == {"us", "uk"}


def test_rows_of_the_real_archive(shared):
    dataset = prepare(speech_accent, [shared / "data/accents"])
    assert Counter(each.label for each in recordings(dataset)) == {"us": 60, "uk": 34, "south_asia": 19}


@pytest.mark.parametrize("slip", ["english.", "'english'", "englsh"])
def test_rows_that_are_left_out_are_counted_and_slips_are_named(slip, tmp_path):
    clean = archive(tmp_path, ARCHIVE)
    counted = "Rows of the table that are left out: {} with none of the accents, 1 marked as having no audio."
    assert clean.notes == (counted.format(1),)
    slipped = archive(tmp_path, ARCHIVE.replace("english3,english", f"english3,{slip}"))
    assert slipped.notes == (counted.format(2), f"Left out, but perhaps only misspelt: {slip!r} (line 7).")


def test_common_voices_rows_that_are_left_out(tmp_path):
    notes = release(tmp_path, COMMON_VOICE.replace("English,Midwestern", "English.,Midwestern")).notes
    assert notes[1:] == (
        "Rows of the table that are left out: 2 with none of the accents.",
        "Left out, but perhaps only misspelt: 'United States English.' (line 3).",
    )
