"""Lhotse's manifests in the custom recipe. Lhotse 2.0.1 wrote those in tests/data/lhotse."""

import gzip
import json

import numpy as np
import pytest
from conftest import ROOT
from media import write_media
from miniatures import Run, delays, ids, meeting, prepare, put, rttm, talk, wav

from sail.errors import SailError

RECORDINGS, SUPERVISIONS = (
    (ROOT / f"tests/data/lhotse/{kind}.jsonl").read_text() for kind in ("recordings", "supervisions")
)


def corpus(folder, suffix=".jsonl", recordings=RECORDINGS, supervisions=SUPERVISIONS):
    for kind, text in (("recordings", recordings), ("supervisions", supervisions)):
        if ".jsonl" not in suffix:
            text = json.dumps([json.loads(line) for line in text.splitlines()], indent=2)
        put(folder, {f"manifests/{kind}{suffix}": gzip.compress(text.encode()) if ".gz" in suffix else text})
    put(folder, {"audio/mono.wav": wav(), "audio/other.wav": wav(delay=3)})
    write_media(
        folder / "audio/stereo.wav", np.stack([np.roll(meeting().samples[:80000], n) for n in (1, 2)])
    )
    return folder


@pytest.mark.parametrize("suffix", [".jsonl", ".jsonl.gz", ".json", ".json.gz"])
def test_sources_channels_and_supervisions(tmp_path, monkeypatch, suffix):
    monkeypatch.chdir(corpus(tmp_path, suffix))
    dataset = prepare("custom", tmp_path, given_speech=True)
    found = {each.id: delays(each.audio) for each in dataset.sets["test"]}
    assert found == {
        "mono": [0],
        "stereo": [1, 2],
        "array": [3, 1, 2],
        "right": [2],
        "piped": [2],
        "other": [3],
    }
    mono = dataset.sets["test"][0]
    assert mono.reference.turns == ((0.1, 0.6, "ann"), (0.6, 0.8, "Mary_Ann"))
    assert (mono.reference.marks, mono.speech.tolist()) == (((0.8, 0.9, "NOSCORE"),), [[0.1, 0.9]])
    (missing,) = dataset.missing
    assert "mono_sp1.1: lhotse's transform Speed is not applied" in missing


def test_other_json_is_left_alone(tmp_path):
    files = {"a.wav": "", "a.rttm": rttm("a", talk()), "a.json": '{"words": []}', "recordings.json": "[1"}
    assert ids(prepare("custom", put(tmp_path, files | {"notes.jsonl": '{"id": 1}\n'}))) == {"test": ["a"]}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"start": 0.6', '"start": "0.6"', "line 8: its start cannot be '0.6'"),
        ('"duration": 0.2', '"duration": -0.2', "line 8: its duration -0.2 is not a time"),
        ('"duration": 0.2', '"duration": NaN', "line 8: its duration nan is not a time"),
        ('"Mary Ann"}', '"Mary', "line 8: cannot be read as JSON"),
        ('"mono-1"', '"mono-0"', "line 8 have the same id"),
    ],
)
def test_a_broken_record_is_named(tmp_path, old, new, message):
    with pytest.raises(SailError, match=rf"supervisions\.jsonl, {message}"):
        prepare("custom", corpus(tmp_path, supervisions=SUPERVISIONS.replace(old, new)))


def test_sets_named_as_lhotses_recipes_do_through_all_stages(tmp_path):
    audio = put(tmp_path / "audio", {"a.wav": wav(), "b.wav": wav(delay=1)})
    for part, names in (("dev", ["a"]), ("eval", ["b", "gone"])):
        sources = {
            name: [{"type": "file", "channels": [0], "source": f"{audio}/{name}.wav"}] for name in names
        }
        recordings = [{"id": name, "sources": sources[name], "sampling_rate": 16000} for name in names]
        supervisions = [
            {
                "id": f"{name}-{start}",
                "recording_id": name,
                "start": start,
                "duration": end - start,
                "speaker": who,
            }
            for name in names
            for start, end, who in talk()
        ]
        for kind, records in (("recordings", recordings), ("supervisions", supervisions)):
            lines = "".join(json.dumps(record) + "\n" for record in records)
            put(tmp_path / "manifests", {f"ami-sdm_{kind}_{part}.jsonl.gz": gzip.compress(lines.encode())})
    run = Run("custom", [tmp_path / "manifests"], tmp_path / "work")
    assert (run.reference("dev"), run.reference("test")) == ({"a": talk()}, {"b": talk()})
    run.check(missing="gone: no audio at")
