"""`sail.Diarizer` and its result, as a service uses them."""

import copy
import gc
import io
import json
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from meetings import make_meeting

import sail


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return make_meeting(2, 30).write(tmp_path_factory.mktemp("audio") / "clip.wav")


@pytest.fixture(scope="module")
def diarizer():
    return sail.Diarizer("bic", nj=1)


@pytest.fixture(scope="module")
def result(diarizer, path):
    return diarizer(path, num_speakers=2, transcript=[{"start": 0, "end": 30, "text": "word " * 60}])


def test_a_result_is_still_a_list_of_turns(result):
    plain = [sail.Turn(start, end, speaker) for start, end, speaker in result]
    assert isinstance(result, list) and result == plain and repr(result) == repr(plain)
    assert (result.id, result.duration, result.system) == ("clip", 30, "bic")
    assert result.speakers == list(result.embeddings) == ["speaker1", "speaker2"]
    for speaker, seconds in result.talk_time.items():
        assert seconds == pytest.approx(sum(turn.duration for turn in plain if turn.speaker == speaker))
    assert len(result.confidences) == len(plain) and all(0 <= value <= 1 for value in result.confidences)


def test_every_kind_of_input_gives_the_same_turns_in_threads(diarizer, path, result):
    pcm = np.rint(make_meeting(2, 30).samples * 32768).astype(np.int16)
    with path.open("rb") as file, ThreadPoolExecutor(4) as pool:
        inputs = [
            [str(path)],
            [path.read_bytes()],
            [io.BytesIO(path.read_bytes())],
            [file],
            [[path]],
            [pcm, 16000],
        ]
        assert list(pool.map(lambda given: diarizer(*given, num_speakers=2), inputs)) == [result] * len(
            inputs
        )


def test_a_channel_of_several_files_or_of_an_array(diarizer, path, result):
    samples = np.rint(make_meeting(2, 30).samples * 32768).astype(np.int16)
    assert diarizer(np.stack([0 * samples, samples]), 16000, channel=1, num_speakers=2) == result
    assert diarizer([path, path], channel=0, num_speakers=2) == result


def test_recut_is_what_a_new_call_gives_and_reads_no_audio(diarizer, path, result):
    with io.BytesIO(path.read_bytes()) as file:
        first = diarizer(file)
    assert first.recut(3) == diarizer(path, num_speakers=3) != result
    assert first.recut(max_speakers=1).recut() == first
    again = result.recut(num_speakers=3)
    assert {word.speaker for word in again.words} == set(again.embeddings) == set(again.speakers)
    assert None not in again.confidences and len(result.speakers) == 2


def test_copies_and_pickles(diarizer, path, result, tmp_path):
    for clone in (copy.copy(result), copy.deepcopy(result)):
        assert clone.recut(3) == result.recut(3)
        clone.clear()
    pickled = pickle.dumps(result)
    clone = pickle.loads(pickled)
    assert clone == result != [] and clone.as_text("json") == result.as_text("json") and len(pickled) < 20_000
    assert np.array_equal(clone.embeddings["speaker2"], result.embeddings["speaker2"])
    assert len(clone.save(tmp_path / "x.wav")) == 2
    with pytest.raises(sail.SailError, match="not after pickling"):
        clone.recut(3)
    assert pickle.loads(pickle.dumps(diarizer))(path, num_speakers=2) == result


def test_what_is_saved_follows_changes_to_the_list(diarizer, path):
    result = diarizer(path, num_speakers=2)
    last = result.confidences[-1]
    del result[:-1]
    assert json.loads(result.as_text("json"))["turns"] == [
        {**result[0]._asdict(), "confidence": round(last, 3)}
    ]


@pytest.mark.parametrize("system", ["sail_plus", "hybrid"])
def test_a_result_keeps_no_samples_and_no_callback(system, request, tmp_path):
    models = (
        {"segmentation_model": request.getfixturevalue("segmentation_model")} if system == "hybrid" else {}
    )
    samples, callback = make_meeting(2, 30).samples[: 12 * 16000].copy(), lambda _: None
    alive = [weakref.ref(samples), weakref.ref(callback)]
    result = sail.diarize(samples, 16000, system=system, progress=callback, nj=1, **models)
    del samples, callback
    gc.collect()
    assert [each() for each in alive] == [None, None] and len(result.recut(1).speakers) == 1
    with pytest.raises(sail.SailError, match="with_audio"):
        result.save(tmp_path / "x.wav")
    assert result.with_audio(make_meeting(2, 30).samples, 16000).save(tmp_path / "x.wav")


def test_progress_rises_to_one_and_can_cancel(path, segmentation_model):
    diarizer, seen = sail.Diarizer("hybrid", segmentation_model=segmentation_model, nj=1), []
    whole = diarizer(path, progress=seen.append)
    assert seen == sorted(seen) and (seen[0], seen[-1]) == (0, 1) and len(set(seen)) > 10
    seen.clear()
    with pytest.raises(sail.Cancelled):
        diarizer(path, progress=lambda fraction: seen.append(fraction) or fraction < 0.2)
    assert seen[-2] < 0.2 <= seen[-1] < 0.4
    with pytest.raises(ZeroDivisionError):
        diarizer(path, progress=lambda fraction: 1 / (fraction < 0.2))
    assert diarizer(path) == whole


def test_a_users_class_is_built_once(tmp_path, path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    Path(tmp_path, "counting.py").write_text(
        "class Counting:\n"
        "    calls = 0\n"
        "    def __call__(self, recording):\n"
        "        self.calls += 1\n"
        "        return [(0, recording.duration, f'{recording.id}{self.calls}')]\n"
    )
    Path(tmp_path, "mine.yaml").write_text("_target_: counting.Counting\n")
    diarizer = sail.Diarizer(tmp_path / "mine.yaml")
    first, second = diarizer(path), diarizer(path.read_bytes(), id="upload")
    assert (first, second) == ([(0, 30, "clip1")], [(0, 30, "upload2")])
    assert (first.system, first.confidences, first.embeddings) == ("mine", [None], {})
