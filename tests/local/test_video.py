"""AVA-AVD and VoxConverse."""

import io

import av
import pytest
from miniatures import Run, ids, lab, meeting, prepare, put, rounded, rttm, talk, wav

from sail import intervals
from sail.errors import SailError
from sail.io.audio import AudioFile, decoded_seconds, read_samples
from sail.io.rttm import read_rttm
from sail.io.uem import read_uem

FILM, OTHER = "-aX_c_FjUI0", "1j20qq1JyX4"
FIRST, LAST = talk()[0][0], max(end for _, end, _ in talk())
CLIP = talk(shift=-FIRST)


def film(late=0):
    """A Matroska file whose sound track, after a picture track, has the meeting from its second 7."""
    with av.open(io.BytesIO(wav(lead=7))) as source, av.open(file := io.BytesIO(), "w", "matroska") as out:
        picture = out.add_stream("ffv1", 1, width=16, height=16)
        sound = out.add_stream("pcm_s16le", 16000, layout="mono")
        out.mux(picture.encode(av.VideoFrame(16, 16, "yuv420p")))
        for frame in source.decode(audio=0):
            frame.pts += late * 16000
            out.mux(sound.encode(frame))
    return file.getvalue()


def ava(folder):
    files = {f"videos/{FILM}.mkv": film(), f"waves/{OTHER}_c_01.wav": wav()}
    files |= {"split/val.list": f"{OTHER}_c_01", "split/test.list": f"{FILM}_c_01\n{FILM}_c_02"}
    for clip, turns in ((f"{FILM}_c_01", talk(shift=7)), (f"{OTHER}_c_01", talk(shift=1043.7))):
        files |= {f"rttms/{clip}.rttm": rttm(clip, turns[::-1]), f"labs/{clip}.lab": lab(turns)}
    return put(folder, files | {"split/offsets.txt": "stale_c_01 900.0\n"})


def vox(folder):
    files = {
        f"voxconverse/{name}.rttm": rttm(name[-5:], talk())
        for name in ("dev/abcde", "test/fghij", "test/klmno")
    }
    files |= {"audio/abcde.wav": wav(), "voxconverse_test_wav/fghij.wav": wav(), "audio/pqrst.wav": b""}
    return put(folder, files | {"__MACOSX/voxconverse_test_wav/._fghij.wav": b"", "audio/._abcde.wav": b""})


def test_clips_are_cut_from_films_but_waves_are_not_cut_again(tmp_path):
    dataset = prepare("ava_avd", ava(tmp_path), given_speech=True)
    (wave,), (cut,) = dataset.sets["dev"], dataset.sets["test"]
    assert rounded(wave) == rounded(cut) == CLIP
    assert wave.audio.path.name == f"{OTHER}_c_01.wav"
    assert (cut.audio.start, decoded_seconds(cut.audio)) == pytest.approx((7 + FIRST, LAST - FIRST))
    assert wave.speech == pytest.approx(intervals.union([turn[:2] for turn in CLIP]))
    assert "This copy has 0 of the 243 recordings of the published train set." in dataset.notes


def test_a_film_is_read_as_ffmpeg_extracts_it_whatever_its_timestamps(tmp_path):
    put(ava(tmp_path), {f"videos/{FILM}.mkv": film(late=4)})
    (clip,) = prepare("ava_avd", tmp_path).sets["test"]
    spoken = meeting().samples[round(FIRST * 16000) : round(LAST * 16000)]
    assert abs(read_samples(clip.audio) - spoken).max() < 1e-4
    assert decoded_seconds(AudioFile(clip.audio.source.path)) == pytest.approx(4 + 7 + 20, abs=0.01)


def test_real_clips_start_at_the_official_offsets(shared, tmp_path):
    folder = shared / "data/formats/ava_avd"
    offsets = dict(line.split() for line in (folder / "split/offsets.txt").read_text().splitlines())
    put(tmp_path, dict.fromkeys((folder / "split/video.list").read_text().split(), b""))
    dataset = prepare("ava_avd", tmp_path, folder, given_speech=True)
    assert ([*map(len, dataset.sets.values())], len(dataset.missing)) == ([3, 3], 345)
    for clip in (*dataset.sets["train"], *dataset.sets["test"]):
        assert clip.audio.start == float(offsets[clip.id])
        assert len(clip.reference.turns) == len((folder / f"rttms/{clip.id}.rttm").read_text().splitlines())
        assert (clip.speech[0, 0], clip.speech[-1, 1]) == pytest.approx(clip.uem[0], abs=0.01)


def test_lists_as_windows_saves_them(tmp_path):
    clean = prepare("ava_avd", ava(tmp_path))
    put(tmp_path, {"split/test.list": f"\ufeff{FILM}_c_01 \r\n\r\n{FILM}_c_02\t\r\n"})
    assert (ids(saved := prepare("ava_avd", tmp_path)), saved.missing) == (ids(clean), clean.missing)
    with pytest.raises(SailError, match=r"test\.list, line 1: expected one clip"):
        prepare("ava_avd", put(tmp_path, {"split/test.list": f"{FILM}_c_01,{FILM}_c_02"}))
    with pytest.raises(SailError, match="is listed in dev and again in test"):
        prepare("ava_avd", put(tmp_path, {"split/test.list": f"{OTHER}_c_01"}))


def test_a_reference_about_another_recording_is_refused(tmp_path):
    put(vox(tmp_path), {"voxconverse/dev/abcde.rttm": rttm("zzzzz", talk())})
    with pytest.raises(SailError, match=r"abcde\.rttm: its lines are about zzzzz"):
        prepare("voxconverse", tmp_path)


def test_ava_through_all_stages(tmp_path):
    run = Run("ava_avd", [ava(tmp_path / "ava")], tmp_path / "work")
    assert run.reference("test") == {f"{FILM}_c_01": CLIP}
    run.check(missing=f"{FILM}_c_02")


def test_voxconverse_through_all_stages(tmp_path):
    run = Run("voxconverse", [vox(tmp_path / "vox")], tmp_path / "work")
    assert (run.reference("test"), run.uem("test")) == ({"fghij": talk()}, {"fghij": [[0, 20]]})
    run.check(missing="klmno")
    run.check(missing="pqrst has no reference")


def test_two_real_voxconverse_recordings_through_all_stages(shared, tmp_path):
    real = shared / "data/real"
    for part, name in (("dev", "abjxc"), ("test", "aepyx")):
        put(tmp_path / "vox", {f"{part}/{name}.rttm": (real / f"{name}.rttm").read_bytes()})
        put(tmp_path / "vox", {f"audio/{name}.wav": (real / f"{name}.wav").read_bytes()})
    run = Run("voxconverse", [tmp_path / "vox"], tmp_path / "work")
    assert run.reference("test") == {"aepyx": rounded(read_rttm(real / "aepyx.rttm")["aepyx"])}
    assert run.uem("test")["aepyx"][0] == pytest.approx(read_uem(real / "aepyx.uem")["aepyx"][0], abs=0.01)
