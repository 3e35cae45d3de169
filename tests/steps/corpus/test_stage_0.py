"""What stage 0 hands on: the wav.scp that Kaldi reads, and keys that follow the audio."""

import io
import shutil
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest
from media import write_media
from miniatures import meeting, put, rttm, sphere, talk, wav

from sail.io.audio import AudioFile, AudioPipe, Excerpt, read_channels
from sail.io.rttm import read_rttm
from sail.spatial.alignment import Microphones
from sail.steps.cache.fingerprints import FileDigests
from sail.steps.corpus.keys import audio_key

DATA = Path("my work/data/custom/test")


def stage_0(cli):
    ended = cli(
        "run",
        "--corpus",
        "custom",
        "--corpus-dir",
        "corpus",
        "--work-dir",
        "my work",
        "--stop-stage",
        0,
        "--systems",
        "bic",
        "--nj",
        1,
        "corpus.align=false",
    )
    assert ended.status == 0, ended.err


@pytest.fixture
def written(cli):
    """The values of the wav.scp of some formats, and each recording's (channels, samples) as we hear it."""
    samples = meeting().samples[:48000]
    folder = put(
        Path("corpus"),
        {"plain.wav": wav(), "nist.sph": sphere(), "two/a.wav": wav(), "two/b.wav": wav(delay=5)},
    )
    write_media(folder / "fast.wav", samples, rate=44100)
    write_media(folder / "it's $(touch ran); |.mp3", samples, "libmp3lame")
    audio = {
        name: AudioFile(next(folder.glob(f"{name[:2]}*")))
        for name in ("plain", "nist", "fast", "it_s_touch_ran")
    }
    audio["two"] = Microphones([AudioFile(file) for file in sorted(folder.glob("two/*"))], align=False)
    put(folder, {"all.rttm": "".join(rttm(name, talk()) for name in audio)})
    stage_0(cli)
    values = dict(line.split(maxsplit=1) for line in (DATA / "wav.scp").read_text().splitlines())
    return values, {name: read_channels(each) for name, each in audio.items()}


def test_wav_scp_gives_riff_with_the_samples_that_we_hear(written):
    values, heard = written
    assert values.pop("plain") == str(Path("corpus/plain.wav").absolute())
    for name, value in values.items():
        assert value.endswith(" |") and "$(" not in value
        output = subprocess.run(value[:-1], shell=True, check=True, capture_output=True).stdout
        with wave.open(io.BytesIO(output)) as file:
            assert file.getparams()[:4] == (len(heard[name]), 2, 16000, heard[name].shape[1])
            samples = np.frombuffer(file.readframes(-1), "<i2").reshape(-1, file.getnchannels()).T
        assert abs(samples / 32768 - heard[name]).max() < 1e-4
    assert not Path("ran").exists()


@pytest.mark.skipif(not shutil.which("compute-mfcc-feats"), reason="Kaldi's programs are not on the PATH")
def test_kaldi_reads_the_wav_scp(written):
    kaldi = ["compute-mfcc-feats", "--channel=0", f"scp:{DATA / 'wav.scp'}", "ark:feats.ark"]
    subprocess.run(kaldi, check=True)
    lengths = subprocess.check_output(["feat-to-len", "ark:feats.ark", "ark,t:-"], text=True)
    frames = {name: str(1 + (samples.shape[1] - 400) // 160) for name, samples in written[1].items()}
    assert dict(line.split() for line in lengths.splitlines()) == frames


def test_a_segment_that_ends_at_minus_one_ends_with_the_audio(cli):
    files = {"a.wav": wav(), "wav.scp": "a a.wav\n", "segments": "u1 a 0 4\nu2 a 5 -1.00\n"}
    put(Path("corpus"), files | {"utt2spk": "u1 ann\nu2 bo\n", "all.uem": "a 1 0 10\n"})
    stage_0(cli)
    assert read_rttm(DATA / "ref.rttm")["a"].turns == ((0, 4, "ann"), (5, 20, "bo"))


def test_a_key_follows_every_file_and_setting_but_no_name(tmp_path):
    put(tmp_path, {"a": "one", "b": "two", "copy of b": "two"})
    a, b, copy = (AudioFile(tmp_path / name) for name in ("a", "b", "copy of b"))
    pipe = AudioPipe(f"cat {b}")
    kinds = [a, AudioFile(a.path, 0), AudioFile(a.path, plain_clock=True), Excerpt(a, 0, 1), Excerpt(a, 0, 2)]
    kinds += [
        Microphones([b, a]),
        Microphones([a, b], align=False),
        Microphones([a, pipe]),
        Microphones([a, b]),
    ]

    def keys(audio):
        return [audio_key(each, FileDigests(tmp_path / "memo")) for each in audio]

    before = keys(kinds)
    assert len(set(before)) == len(kinds)
    assert keys([Microphones([a, copy])]) == before[-1:]
    b.path.write_text("other")
    assert [new == old for new, old in zip(keys(kinds), before, strict=True)] == [True] * 5 + [False] * 4
