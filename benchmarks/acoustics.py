"""What happens to speech between a mouth and a file: rooms, lines, codecs, noise and music."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import fft, signal

from sail.arrays import Floats
from sail.io.audio import SAMPLE_RATE, AudioFile, read_channels
from sail.simulation.filters import room_response
from sail.simulation.noise import colouring

# A codec's name, and its file suffix and FFmpeg options. None of them delays the audio by a frame.
TELEPHONE_CODECS = {
    "mulaw": "wav -ar 8000 -c:a pcm_mulaw",
    "gsm": "gsm -ar 8000 -c:a libgsm",
    "g726_16k": "wav -ar 8000 -c:a g726 -b:a 16k",
    "opus_8k": "opus -ar 8000 -c:a libopus -b:a 8k -application voip -compression_level 1",
}
WIDE_CODECS = {
    "mp3_24k": "mp3 -c:a libmp3lame -b:a 24k -compression_level 9",
    "opus_12k": "opus -c:a libopus -b:a 12k -application voip -compression_level 1",
    "aac_24k": "m4a -c:a aac -b:a 24k -aac_coder fast",
    "g722": "wav -c:a g722",
}

_DIRECT = 56  # samples of a measured response that count as direct sound: 1 ms before its peak, 2.5 ms after


def amplitude(db: float) -> float:
    return float(10 ** (db / 20))


def unit(samples: Floats) -> Floats:
    """The samples at a mean power of 1."""
    return samples / float(np.sqrt(np.mean(samples**2)))


@dataclass(frozen=True)
class SimulatedRoom:
    rt60: float
    direct_db: float  # direct over reverberant energy at a seat

    def response(self, seat: int, seed: int, further_db: float, rng: np.random.Generator) -> Floats:
        """From a seat, with the direct sound `further_db` weaker. `rng` moves the speaker a little."""
        direct_db = self.direct_db - further_db
        seated = room_response(self.rt60, direct_db, np.random.default_rng([seed, seat]))
        response = 0.9 * seated + 0.44 * room_response(self.rt60, direct_db, rng)
        response[0] = 1
        return response


@dataclass(frozen=True)
class MeasuredRoom:
    responses: Floats  # (positions, microphones, samples)

    @classmethod
    def read(cls, folder: Path) -> "MeasuredRoom":
        return cls(np.stack([read_channels(AudioFile(path)) for path in sorted(folder.glob("*.wav"))]))

    def response(self, seat: int, seed: int, further_db: float, rng: np.random.Generator) -> Floats:
        """As in SimulatedRoom. A small move is a change between two neighbouring microphones."""
        positions = np.random.default_rng(seed).permutation(len(self.responses))
        whole = self.responses[positions[seat % len(positions)], seed % 3 + rng.integers(2)]
        response = whole[max(0, int(np.abs(whole).argmax()) - 16) :].astype(np.float32)
        response[:_DIRECT] *= amplitude(-further_db)
        return np.asarray(response)


Room = SimulatedRoom | MeasuredRoom


def altered(samples: Floats, speed: float, hertz: Floats, gains_db: Floats) -> Floats:
    """Speech that is faster and higher by `speed`, through a filter without delay."""
    size = fft.next_fast_len(len(samples) + 512)
    new_size = size if speed == 1 else fft.next_fast_len(round(size / speed))
    gains = np.interp(fft.rfftfreq(size, 1 / SAMPLE_RATE), hertz, 10 ** (gains_db / 20)).astype(np.float32)
    return np.asarray(fft.irfft(fft.rfft(samples, size) * gains, new_size)[: len(samples) * new_size // size])


def in_room(samples: Floats, response: Floats) -> Floats:
    """Speech with its reverberation, at the energy that it had."""
    heard = signal.fftconvolve(samples, response)
    return np.asarray(heard * float(np.linalg.norm(samples) / np.linalg.norm(heard)))


def with_echo(samples: Floats, delay_ms: float, gain_db: float) -> Floats:
    delay = round(delay_ms * SAMPLE_RATE / 1000)
    return samples + amplitude(gain_db) * np.pad(samples[:-delay], (delay, 0))


def noise(length: int, rng: np.random.Generator) -> Floats:
    """From white to brown, at a mean power of 1. Half of the noises swell and fade over some seconds."""
    coloured = signal.oaconvolve(
        rng.standard_normal(length, np.float32), colouring(rng.uniform(0, 2)), "same"
    )
    if rng.random() < 0.5:
        knots = np.arange(0, length + 3 * SAMPLE_RATE, 3 * SAMPLE_RATE)
        coloured *= np.interp(np.arange(length), knots, 10 ** (rng.normal(0, 3, len(knots)) / 20))
    return unit(coloured)


def music(length: int, rng: np.random.Generator) -> Floats:
    """A tune over chords and a drum, eight bars long and repeated, at a mean power of 1."""
    beat = round(SAMPLE_RATE * 60 / rng.uniform(80, 140))
    scale = rng.uniform(110, 220) * 2 ** (np.add.outer([0, 12, 24], [0, 2, 4, 5, 7, 9, 11]).ravel() / 12)
    partials = np.arange(1, 7)[:, None]
    timbre = rng.uniform(0.3, 1, partials.shape) / partials ** rng.uniform(0.7, 2)
    decay, vibrato = rng.uniform(0.5, 5), rng.uniform(0, 0.0003)

    def note(degree: int, beats: int) -> Floats:
        seconds = np.arange(beats * beat) / SAMPLE_RATE
        phase = 2 * np.pi * scale[degree] * (seconds + vibrato * np.sin(2 * np.pi * 5.5 * seconds))
        envelope = np.minimum(1, 100 * np.minimum(seconds, seconds[::-1])) * np.exp(-decay * seconds / beats)
        return np.asarray((timbre * np.sin((partials * phase).astype(np.float32))).sum(axis=0) * envelope)

    chords = [sum(note(root + step, 4) for step in (0, 2, 4)) for root in rng.integers(0, 6, 8)]
    tune = [note(degree, 1) for degree in rng.integers(7, 16, 32)]
    drum = rng.uniform(0, 1.5) * rng.standard_normal(beat) * np.exp(-np.arange(beat) / 500)
    bars = 0.5 * np.hstack(chords) + np.hstack(tune) + np.tile(drum, 32)
    return np.resize(unit(bars).astype(np.float32), length)


def through_line(samples: Floats, codec: str, rng: np.random.Generator) -> Floats:
    """A telephone line, with its own band edges and a resonance of its handset."""
    edges = [rng.uniform(150, 350), rng.uniform(3200, 3800)]
    band = signal.butter(4, edges, "bandpass", output="sos", fs=SAMPLE_RATE)
    top, bottom = signal.iirpeak(rng.uniform(800, 3000), 1.5, fs=SAMPLE_RATE)
    resonance = np.concatenate([bottom + rng.uniform(-0.4, 1) * top, bottom])
    return through_codec(signal.sosfilt(np.vstack([band, resonance]), samples).astype(np.float32), codec)


def through_codec(samples: Floats, codec: str) -> Floats:
    """Encoded and decoded by the program `ffmpeg`."""
    suffix, *options = (TELEPHONE_CODECS | WIDE_CODECS)[codec].split()
    raw = ["-f", "f32le", "-ar", str(SAMPLE_RATE), "-ac", "1"]
    ffmpeg = ["ffmpeg", "-v", "error", "-threads", "1"]
    gain = 0.7 / float(np.abs(samples).max())
    with tempfile.TemporaryDirectory() as folder:
        coded = f"{folder}/coded.{suffix}"
        subprocess.run(
            [*ffmpeg, *raw, "-i", "-", *options, coded], input=(gain * samples).tobytes(), check=True
        )
        decoded = subprocess.run([*ffmpeg, "-i", coded, *raw, "-"], stdout=subprocess.PIPE, check=True).stdout
    heard = np.frombuffer(decoded, np.float32)[: len(samples)] / gain
    return np.pad(heard, (0, len(samples) - len(heard)))
