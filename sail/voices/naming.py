"""Putting the names of known voices to a recording, or to the speakers of a diarized one."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from sail.activity.clear_speech import MIN_SECONDS
from sail.arrays import Floats
from sail.features.frames import Features
from sail.io.audio import Audio
from sail.turns import Turn, by_speaker
from sail.voices.model import FRONT_END, divergences, seconds_of, voice_of
from sail.voices.store import VoiceStore

# 4% of pairs of different development speakers are nearer than this; benchmarks/voices.py finds it.
THRESHOLD = 0.077


class Match(NamedTuple):
    name: str | None  # None for a stranger
    divergence: float  # from the nearest voice, 0 to 1; exactly 1 without enough speech to tell


def identify(audio: Audio, store: VoiceStore) -> Match:
    """Who speaks in a recording of one speaker."""
    return nearest(voice_of(FRONT_END.extract(audio)), store)


def nearest(voice: Floats, store: VoiceStore) -> Match:
    if seconds_of(voice) < MIN_SECONDS:
        return Match(None, 1.0)
    distances = divergences(voice, store.voices)
    best = int(distances.argmin())
    return Match(store.names[best] if distances[best] <= THRESHOLD else None, float(distances[best]))


def named(turns: Sequence[Turn], audio: Audio, store: VoiceStore) -> list[Turn]:
    """The turns with known speakers under their names, a space written as `_`. Others keep their labels."""
    labels = labels_for(speaker_voices(turns, FRONT_END.extract(audio)), store) if turns else {}
    return [Turn(start, end, labels[speaker]) for start, end, speaker in turns]


def labels_for(voices: Mapping[str, Floats], store: VoiceStore) -> dict[str, str]:
    """A distinct label for each speaker of one recording.

    Of two speakers who match one voice, the nearer gets its name. The other gets no second choice: more
    likely than being someone else who is known, it is the same person, split in two.
    """
    matches = {speaker: nearest(voice, store) for speaker, voice in voices.items()}
    labels: dict[str, str] = {}
    for speaker in sorted(matches, key=lambda speaker: matches[speaker].divergence):
        if (name := matches[speaker].name) and _label(name) not in labels.values():
            labels[speaker] = _label(name)
    # Somebody may be enrolled as `speaker2`, which a stranger must then not be called.
    known = set(map(_label, store.names))
    spare = (label for n in count(1) if (label := f"speaker{n}") not in known and label not in voices)
    for speaker in voices:
        if speaker not in labels:
            labels[speaker] = next(spare) if speaker in known else speaker
    return labels


def speaker_voices(turns: Sequence[Turn], features: Features) -> dict[str, Floats]:
    """Each speaker's voice, from the time in which nobody else talks."""
    times = by_speaker(turns)
    talking = np.zeros(len(features), np.int32)
    for spoken in times.values():
        talking += features.within(spoken)
    return {
        who: voice_of(features, features.within(spoken) & (talking == 1)) for who, spoken in times.items()
    }


def _label(name: str) -> str:
    return name.replace(" ", "_")
