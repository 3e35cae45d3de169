"""The dinner parties of CHiME-5 (Barker et al., 2018) and CHiME-6 (Watanabe et al., 2020).

A party has six arrays of four microphones, with a file for each; some lack an array. In CHiME-5 the arrays'
clocks drift and jump. CHiME-6 is the same audio, moved onto one clock.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from sail import intervals, turns
from sail.dataset import Dataset, Recording
from sail.errors import SailError
from sail.io.audio import Audio, AudioFile
from sail.io.rttm import read_rttm
from sail.io.suffixes import is_audio
from sail.spatial.alignment import Microphones
from sail.spatial.retiming import Retimed
from sail.turns import Annotation

from . import settings
from .chime_transcripts import Transcript, edition_of, read_transcript, transcript_file
from .download import Mirror
from .files import FileIndex, only_audio
from .inventory import Missing, listing, required, take_stock, with_notes
from .microphones import MicrophoneFinder
from .references import References

_SCORED_UNTIL = 12000.0  # as in the challenge's UEM
_ARRAYS = ("U06", "U01", "U02", "U03", "U04", "U05")  # the first that is there gives the clock
_ARCHIVES = {"S02": "dev", "S09": "dev", "S01": "eval", "S21": "eval"}  # the others are in `train`
_NAMED_MICS = {
    "worn": "the first participant's worn microphone",
    "arrays": "each array alone, then fused",
    "all": "the channels of all arrays",
}


def prepare(
    corpus_dirs: list[Path],
    scratch: Path,
    *,
    sets: Mapping[str, Sequence[str]],
    mic: str,
    reference: str,
    tag_only: str,
    scored_from: Mapping[str, float],
    clock_tolerance: float,
    base_url: str = "",
) -> Dataset:
    wanted, mic = settings.split(sets), _checked_mic(mic)
    aligned = settings.choice("reference", reference, ("transcript", "alignment")) == "alignment"
    keep_tags = settings.choice("tag_only", tag_only, ("keep", "drop")) == "keep"
    if not isinstance(scored_from, Mapping):
        raise SailError(f"corpus.scored_from must map sessions to seconds; got {scored_from!r}")
    openings = {name.upper(): settings.seconds(f"scored_from.{name}", at) for name, at in scored_from.items()}
    index = FileIndex(corpus_dirs)
    devices = _Devices(index, mic, settings.seconds("clock_tolerance", clock_tolerance))
    alignments = References(index.matching("*[._]rttm") if aligned else [], read_rttm, _session)
    transcripts: dict[str, Transcript] = {}

    def load(_: str, name: str) -> Recording:
        found, file = devices.find(name), transcript_file(index, name)
        clock = next(iter(found))
        if aligned:
            if edition_of(index, name) == 5:
                raise SailError(f"{file}: this is CHiME-5, but the alignments are on the clock of CHiME-6")
            if (annotation := alignments.of(name.upper())) is None:
                raise Missing("no forced alignment (dev_rttm, eval_rttm or *.rttm)")
            transcript = Transcript(spoken=list(annotation.turns))
        else:
            transcript = read_transcript(required(file, f"transcript ({name}.json)"), clock, keep_tags)
        if not (spoken := turns.merged(transcript.spoken)):
            raise Missing(f"its transcript has no utterance with a time for {clock}")
        transcripts[name] = transcript
        end = max(_SCORED_UNTIL, *(turn.end for turn in spoken))
        whole = intervals.union([openings.get(name.upper(), spoken[0].start), end])
        scored = intervals.subtract(whole, intervals.union(transcript.unscored))
        audio, *others = devices.on_one_clock(name, found, transcript)
        return Recording(name, audio, Annotation(tuple(spoken)), scored, other_arrays=tuple(others))

    example = "P05" if mic == "worn" else "U06.CH1" if mic in _NAMED_MICS else mic.replace("all", "CH1")
    looked_for = f"CHiME sessions (S02_{example}.wav with {'dev_rttm' if aligned else 'S02.json'})"
    dataset = take_stock(index, wanted, load, looked_for)
    editions = " and ".join(sorted({f"CHiME-{found.edition}" for found in transcripts.values()}))
    heard = _NAMED_MICS.get(mic, mic)
    notes = [f"{editions}, {heard}, against the {'forced alignment' if aligned else 'transcripts'}."]
    if untimed := [f"{name} ({found.untimed})" for name, found in transcripts.items() if found.untimed]:
        notes.append(f"Utterances with no time for this device are not scored: {listing(untimed)}.")
    return with_notes(dataset, *notes, *devices.notes())


def download(folder: Path, *, sets: Mapping[str, Sequence[str]], base_url: str, **_: object) -> None:
    """CHiME-6, which comes in one archive for each of the challenge's sets, with every microphone."""
    parts = {_ARCHIVES.get(name.upper(), "train") for _, name in settings.split(sets)}
    with Mirror(base_url, folder) as mirror:
        for part in ("transcriptions", *sorted(parts)):
            mirror.unpack(f"CHiME6_{part}.tar.gz")


def array_stems(session: str, array: str) -> list[str]:
    return [f"{session}_{array}.CH{number}" for number in range(1, 5)]


class _Devices:
    """The audio that the setting `mic` asks for."""

    def __init__(self, index: FileIndex, mic: str, tolerance: float) -> None:
        self._index, self._mic, self._tolerance = index, mic, tolerance
        self._microphones = MicrophoneFinder(index, ".wav")
        self._used: list[str] = []

    def find(self, session: str) -> dict[str, Audio]:
        """By the device's name. The reference is on the clock of the first."""
        if self._mic == "worn":
            files = [file for file in self._index.matching(f"{session}_P[0-9][0-9].*") if is_audio(file)]
            if not files:
                raise Missing(f"no worn microphone ({session}_P*.wav)")
            first = min(file.stem.upper() for file in files)
            return {first[-3:]: AudioFile(only_audio([file for file in files if file.stem.upper() == first]))}
        if ".CH" in self._mic:
            return {self._mic[:3]: self._microphones.find([f"{session}_{self._mic}"])}
        if self._mic in _NAMED_MICS:
            arrays = [each for each in _ARRAYS if self._index.find_audio(*array_stems(session, each))]
        else:
            arrays = [self._mic[:3]]
        return {each: self._microphones.find(array_stems(session, each)) for each in arrays or _ARRAYS[:1]}

    def on_one_clock(self, session: str, found: Mapping[str, Audio], transcript: Transcript) -> list[Audio]:
        """What a system hears, one after another."""
        first, *others = found
        if transcript.edition == 5:
            if self._mic == "all":
                raise SailError("the arrays of CHiME-5 are not in step: use corpus.mic=arrays, not all")
            others = [array for array in others if array in transcript.lags]
            moved = [Retimed(found[each], _steps(transcript.lags[each], self._tolerance)) for each in others]
            audio = [found[first], *moved]
        else:
            audio = [Microphones([*found.values()], align=False)] if self._mic == "all" else [*found.values()]
        self._used.append(f"{session} has {' '.join(sorted([first, *others]))}")
        return audio

    def notes(self) -> list[str]:
        arrays = [f"The arrays: {'; '.join(self._used)}."] * (self._mic in ("arrays", "all"))
        return arrays + self._microphones.notes()


def _steps(lags: Sequence[tuple[float, float]], tolerance: float) -> tuple[tuple[float, float], ...]:
    """A lag that changes in steps, and stays within `tolerance` of the measured (time, lag) pairs.

    A median of three removes a lone wrong time. A step lies half way between two utterances' starts.
    """
    times, measured = np.array(sorted(lags)).T
    smooth = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(measured, 1, "reflect"), 3), axis=1)
    steps = [(0.0, round(float(smooth[0]), 3))]
    for time, lag in zip((times[:-1] + times[1:]) / 2, smooth[1:], strict=True):
        if abs(lag - steps[-1][1]) > tolerance:
            steps.append((round(float(time), 3), round(float(lag), 3)))
    return tuple(steps)


def _checked_mic(mic: object) -> str:
    if str(mic).casefold() in _NAMED_MICS:
        return str(mic).casefold()
    if not (match := re.fullmatch(r"(U0[1-6])(\.CH[1-4]|\.ALL)?", str(mic).upper())):
        raise SailError(
            f"unknown corpus.mic {mic!r}; choose from U01.CH1 to U06.CH4, U01.all to U06.all, "
            + ", ".join(_NAMED_MICS)
        )
    return match[1] + (match[2] or ".CH1").replace("ALL", "all")


def _session(text: str) -> str | None:
    match = re.match(r"S\d\d(?!\d)", text.upper())
    return match[0] if match else None
