"""Simulated meetings from any folder of single-speaker speech."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from sail.dataset import Dataset, Recording
from sail.errors import SailError
from sail.io.audio import MAX_HOURS, AudioFile, write_audio
from sail.simulation import Conditions, Meeting, Voice
from sail.simulation.conditions import check_number
from sail.simulation.conversation import TurnTaking
from sail.simulation.meeting import SECONDS_PER_SPEAKER
from sail.simulation.microphones import (
    CircularArray,
    Headsets,
    Layout,
    LinearArray,
    MeasuredResponses,
    OneMicrophone,
)
from sail.simulation.room import Room
from sail.simulation.voices import Phrasing
from sail.turns import Annotation

from .files import FileIndex, one_format_each
from .settings import choice, flag, whole
from .speakers import find_voices

_IN_A_ROOM: dict[str, type[Layout]] = {"circle": CircularArray, "line": LinearArray, "headsets": Headsets}

Part = TypeVar("Part")


def prepare(corpus_dirs: list[Path], scratch: Path, *, speaker_depth: int | None, **settings: Any) -> Dataset:
    return simulate(find_voices(corpus_dirs, speaker_depth), scratch, **settings)


def simulate(
    voices: list[Voice],
    scratch: Path,
    *,
    train_meetings: int,
    test_meetings: int,
    seconds: float | Sequence[float],
    speakers: int | Sequence[int],
    repeat: bool,
    seed: int,
    microphones: str,
    responses: str | None,
    layout: Mapping[str, Any],
    room: Mapping[str, Any],
    turn_taking: Mapping[str, Any],
    phrasing: Mapping[str, Any],
    **conditions: Any,
) -> Dataset:
    """The settings are those of recipes/sim/recipe.yaml. A pair is a range that each meeting draws from."""
    whole("train_meetings", train_meetings, 0, 100_000)
    whole("test_meetings", test_meetings, 1, 100_000)
    whole("seed", seed, 0, 2**32)
    flag("repeat", repeat)
    fewest, most = (whole("speakers", end, 1, 100) for end in _ends("speakers", speakers))
    for end in _ends("seconds", seconds):
        check_number("corpus.seconds", end, SECONDS_PER_SPEAKER * most, MAX_HOURS * 3600)
    _check_conditions(conditions)
    parts = (
        _layout(microphones, responses, layout, room),
        _part("turn_taking", TurnTaking, turn_taking),
        _part("phrasing", Phrasing, phrasing),
    )

    shown = ", ".join(voice.name for voice in voices[:6]) + ", ..." * (len(voices) > 6)
    pools = _split(voices, bool(train_meetings), seed)
    if min(map(len, pools.values())) < fewest:
        raise SailError(
            f"the corpus has {len(voices)} speaker(s) ({shown}), but meetings of "
            f"{fewest} need {fewest * len(pools)}" + ", as train and test share no voice" * ("train" in pools)
        )
    notes = [
        f"The meetings are simulated from the speech of {len(voices)} speakers ({shown}), with no voice in "
        "both train and test. Figures on them do not predict those on real conversation."
    ]

    sets: dict[str, list[Recording]] = {}
    for name, pool in pools.items():
        if len(pool) < most:
            notes.append(f"{name} has only {len(pool)} voices, so no meeting there has more speakers.")
        counts = range(fewest, min(most, len(pool)) + 1)
        sets[name], repeated, spoken = [], 0.0, 0.0
        for number in range(train_meetings if name == "train" else test_meetings):
            rng = np.random.default_rng([seed, name == "train", number + 1])
            cast = rng.choice(len(pool), counts[number % len(counts)], replace=False)
            meeting_seed = int(rng.integers(2**32))
            drawn = _drawn({"seconds": seconds, **conditions}, rng)
            length = drawn.pop("seconds")
            talkers = [pool[who] for who in cast]
            meeting = Meeting(talkers, length, meeting_seed, Conditions(**drawn), repeat, *parts)
            path = scratch / f"{name}_{number:03d}.wav"
            write_audio(path, meeting, keep_channels=True)
            sets[name].append(Recording(path.stem, AudioFile(path), Annotation(tuple(meeting.turns))))
            repeated += meeting.repeated_seconds
            spoken += sum(turn.duration for turn in meeting.turns)
        if repeated:
            notes.append(
                f"In {name} the source speech ran out: {repeated:.0f} s of {spoken:.0f} s repeat speech from "
                "earlier in the same meeting, which flatters a diarizer. corpus.repeat=false prevents it."
            )
    return Dataset(sets, notes=tuple(notes))


def _layout(kind: str, responses: object, changes: Mapping[str, Any], room: Mapping[str, Any]) -> Layout:
    kind = choice("microphones", kind, ("one", *_IN_A_ROOM, "measured"))
    if (kind == "measured") != (responses is not None):
        raise SailError("corpus.microphones=measured and corpus.responses=FOLDER go together")
    if kind in _IN_A_ROOM:
        return _part("layout", _IN_A_ROOM[kind], changes, room=_part("room", Room, room))
    if room:
        raise SailError(f"corpus.room is for corpus.microphones={', '.join(_IN_A_ROOM)}, not for {kind}")
    if kind == "one":
        return _part("layout", OneMicrophone, changes)
    index = FileIndex([Path(str(responses))])
    if not (files := one_format_each(index.audio_files())):
        raise index.not_found("impulse responses (an audio file for each seat)")
    return _part("layout", MeasuredResponses, changes, positions=tuple(map(AudioFile, files)))


def _part(name: str, kind: type[Part], changes: Mapping[str, Any], **given: Any) -> Part:
    """One of the classes in conf/parts/simulation.yaml, with the changes that `corpus.<name>` holds."""
    known = [setting for setting in kind.__annotations__ if setting not in given]
    for setting, value in changes.items():
        if setting not in known:
            raise SailError(f"corpus.{name}.{setting} is not a setting; choose from {', '.join(known)}")
        if not isinstance(value, list):
            check_number(f"corpus.{name}.{setting}", value, 0, 1000)
    return kind(**changes, **given)


def _split(voices: list[Voice], with_train: bool, seed: int) -> dict[str, list[Voice]]:
    shuffled = [voices[index] for index in np.random.default_rng(seed).permutation(len(voices))]
    half = len(voices) // 2
    return {"train": shuffled[:half], "test": shuffled[half:]} if with_train else {"test": shuffled}


def _ends(name: str, value: Any) -> tuple[Any, Any]:
    if isinstance(value, str) or not isinstance(value, Sequence):
        return value, value
    numbers = len(value) == 2 and all(isinstance(end, int | float) and np.isfinite(end) for end in value)
    if not numbers or value[0] > value[1] or name == "telephone":
        raise SailError(f"corpus.{name} must be one value or two numbers, [low,high]; got {value}")
    return value[0], value[1]


def _drawn(settings: dict[str, Any], rng: np.random.Generator) -> dict[str, Any]:
    drawn = {}
    for name, value in sorted(settings.items()):
        low, high = _ends(name, value)
        place = rng.random()  # drawn for fixed values too, so that fixing one changes no other
        drawn[name] = low if low == high else low + place * (high - low)
    return drawn


def _check_conditions(conditions: dict[str, Any]) -> None:
    known = [field.name for field in fields(Conditions)]
    for name, value in conditions.items():
        if name not in known:
            raise SailError(f"corpus.{name} is not a setting; a meeting's conditions are {', '.join(known)}")
        for end in _ends(name, value):
            Conditions(**{name: end})
