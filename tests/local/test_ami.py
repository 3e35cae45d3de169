import pytest
from miniatures import (
    Run,
    ami_annotations,
    delays,
    ids,
    prepare,
    put,
    recipe_settings,
    rounded,
    rttm,
    talk,
    wav,
)

from sail.errors import SailError
from sail.io.rttm import read_rttm

TALK = talk("FEE001", "MTD011UID")
NAMES = ("ES2011a", "ES2004a", "ES2004b", "IS1003b")


def audio(name, mic="Mix-Headset"):
    return f"amicorpus/{name}/audio/{name}.{mic}.wav"


def miniature(folder):
    put(folder / "ami_public_manual_1.6.2", ami_annotations(NAMES))
    put(folder, {audio(name): wav(channels=2) for name in ("ES2011a", "ES2004a", "IS1003b")})
    return put(folder, {audio("ES2004b", "Array1-01"): wav()})


def test_references_equal_the_published_only_words(shared, tmp_path):
    folder, names = shared / "data/formats/ami", ["EN2002c", "ES2004a", "IS1009a"]
    dataset = prepare("ami", put(tmp_path, {audio(name): b"" for name in names}), folder)
    assert ids(dataset) == {"test": names}
    assert "built from the annotated words" in dataset.notes[0]
    for recording in dataset.sets["test"]:
        published = read_rttm(folder / "only_words" / f"{recording.id}.rttm")[recording.id]
        assert rounded(recording) == rounded(published)


def test_sets_are_the_published_lists(shared):
    for part, names in recipe_settings("ami")["sets"].items():
        assert names == sorted((shared / f"data/formats/ami/lists/{part}.meetings.txt").read_text().split())


def test_the_distant_microphone(tmp_path):
    dataset = prepare("ami", miniature(tmp_path), mic="array1-01")
    assert ids(dataset) == {"test": ["ES2004b"]}
    assert "train IS1003b: the corpus has no array audio of this meeting" in dataset.missing
    assert len(dataset.missing) == 169


def test_a_meeting_without_one_speakers_words_is_missing(tmp_path):
    (miniature(tmp_path) / "ami_public_manual_1.6.2/words/ES2004a.B.words.xml").unlink()
    assert "test ES2004a: no words of speaker B (ES2004a.B.words.xml)" in prepare("ami", tmp_path).missing


def test_published_rttms_serve_without_the_annotations(tmp_path):
    files = {
        audio("ES2004a"): b"",
        "only_words/rttms/test/ES2004a.rttm": rttm("ES2004a", TALK),
        "word_and_vocalsounds/rttms/test/ES2004a.rttm": rttm("ES2004a", [(0, 19, "FEE001")]),
    }
    assert rounded(prepare("ami", put(tmp_path, files)).sets["test"][0]) == TALK


def test_the_wrong_microphone_says_how_to_pick_another(tmp_path):
    with pytest.raises(SailError, match=r"<id>\.Mix-Lapel\.wav; corpus\.mic"):
        prepare("ami", miniature(tmp_path), mic="Mix-Lapel")


def test_all_stages(tmp_path):
    run = Run("ami", [miniature(tmp_path / "ami")], tmp_path / "work")
    assert (run.reference("test"), run.uem("test")) == ({"ES2004a": TALK}, {"ES2004a": [[0, 20]]})
    assert "on dev" in run.log
    run.check(missing="ES2004b")


def test_the_array_and_the_headsets_are_channels_in_order(tmp_path):
    files = {audio("ES2004a", f"Array1-0{n}"): wav(delay=n) for n in range(1, 9) if n != 3}
    files |= {audio(name, f"Headset-{n}"): wav(delay=-n) for name in ("ES2004a", "EN2001a") for n in range(5)}
    put(tmp_path, files | ami_annotations(["ES2004a", "EN2001a"]))
    array, headsets = (prepare("ami", tmp_path, mic=mic) for mic in ("Array1", "headsets"))
    assert delays(array.sets["test"][0].audio) == [1, 2, 4, 5, 6, 7, 8]
    assert "which are missing: ES2004a.Array1-03.wav." in array.notes[1]
    assert delays(headsets.sets["test"][0].audio) == [0, -1, -2, -3]
    assert delays(headsets.sets["train"][0].audio) == [0, -1, -2, -3, -4]
