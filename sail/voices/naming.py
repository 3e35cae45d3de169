"""Putting the names of known voices to a recording, or to the speakers of a diarized one."""

import logging
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sail.activity.clear_speech import MIN_SECONDS
from sail.arrays import Floats
from sail.io.audio import Audio
from sail.io.rttm import as_field
from sail.networks.cache import sha256
from sail.networks.models import on_disk
from sail.settings import shipped
from sail.turns import Turn
from sail.voices.decision import Decision, Decisions
from sail.voices.scores import GaussianScorer, cosines
from sail.voices.store import VoiceStore
from sail.voices.voice import COARSE, FINE, Voice, VoiceExtractor

log = logging.getLogger(__name__)


class Match(NamedTuple):
    name: str | None  # None for a stranger
    divergence: float  # from the named voice, or else the nearest, 0 to 1; exactly 1 without enough speech


class Method(NamedTuple):
    """A way to compare voices that have sums of `kind`."""

    kind: str
    scorers: Mapping[str, Callable[[Floats, Floats], Floats]]  # for each kind of sums that it reads
    decision: Decision

    def scores(self, heard: Sequence[Voice], known: Sequence[Voice]) -> Floats:
        """(heard, known): the mean of the scorers' scores."""
        each = [score(_stack(heard, kind), _stack(known, kind)) for kind, score in self.scorers.items()]
        return np.asarray(np.mean(each, axis=0))

    def counts(self, voices: Sequence[Voice]) -> Floats:
        """The frames or subsegments behind each voice."""
        return np.array([voice.sums[self.kind].flat[0] for voice in voices])

    def best(self, heard: Voice, known: Sequence[Voice], company: Sequence[Voice]) -> tuple[int, float]:
        """The index of the known voice with the best score, and its margin.

        `company` are the speakers of the same recording. Their lower scores against that voice may join the
        cohort, which helps a small store in a new room.
        """
        (scores,) = self.scores([heard], known)
        best = int(scores.argmax())
        others = [voice for voice in company if voice is not heard]
        beside = self.scores(others, [known[best]])[:, 0] if others else np.empty(0)
        margins = []
        for row in (scores, np.append(scores, beside[beside < scores[best]])):
            known_counts = np.full((1, len(row)), self.counts([known[best]]))
            terms = self.decision.terms(row[None], self.counts([heard]), known_counts)
            margins.append(self.decision.margins(terms, len(row))[0])
        return best, float(max(margins))


def methods(model: Path | None) -> list[Method]:
    """The most accurate first. The last is for the voices of version 1."""
    decisions, gaussians = shipped(Decisions), shipped(GaussianScorer)
    return [
        *([Method(sha256(model), {sha256(model): cosines}, decisions.embeddings)] if model else []),
        Method(FINE, {FINE: gaussians, COARSE: gaussians}, decisions.fine),
        Method(COARSE, {COARSE: gaussians}, decisions.coarse),
    ]


class KnownSpeakers:
    """A store, ready to name speakers. Safe in threads."""

    def __init__(self, store: VoiceStore, model: Path | None = None) -> None:
        """A `model` with which nobody was enrolled is left unused."""
        used = model and any(sha256(model) in voice.sums for voice in store.voices.values())
        self.voices, self.model = store.voices, model if used else None
        self._methods, self._extract = methods(self.model), VoiceExtractor(self.model)

    @classmethod
    def open(cls, folder: Path, embedding_model: Path | None = None) -> "KnownSpeakers":
        """With the given model, or the default one if it is on disk. Nothing is downloaded."""
        store, model = VoiceStore.open(folder), on_disk("embedding", embedding_model)
        if embedding_model:
            VoiceExtractor(model)  # a wrong file is an error, even if no voice would use it
        voices = store.voices.values()
        if model and (without := sum(sha256(model) not in voice.sums for voice in voices)):
            log.info(
                f"{folder}: {without} of {len(voices)} voices were not enrolled with {model}, and are "
                "compared without it, which names fewer people; enrol their audio again to use it"
            )
        elif not model and any(voice.sums.keys() - {COARSE, FINE} for voice in voices):
            log.info(
                f"{folder}: enrolled with an embedding model that is not at hand; voices are compared "
                "without it, which names fewer people (see --embedding-model)"
            )
        return cls(store, model)

    def identify(self, audio: Audio) -> Match:
        """Who speaks in a recording of one speaker."""
        voice = self._extract(audio)
        if voice.seconds < MIN_SECONDS:
            return Match(None, 1.0)
        name, _ = self._recognise(voice)
        known = [self.voices[name]] if name else list(self.voices.values())
        divergences = shipped(GaussianScorer).divergences(_stack([voice], COARSE), _stack(known, COARSE))
        return Match(name, float(divergences.min()))

    def labels(self, turns: Sequence[Turn], audio: Audio) -> dict[str, str]:
        """A distinct label for each speaker: a known one's name, with `_` for a space, or the old label."""
        return self.labels_of_voices(self._extract.speakers(audio, turns)) if turns else {}

    def labels_of_voices(self, voices: Mapping[str, Voice]) -> dict[str, str]:
        """A distinct label for each speaker. If two match one known voice, the better match gets its name.

        The other does not get their second choice, since they are more likely the same person, split in two,
        than another known person.
        """
        heard = {who: voice for who, voice in voices.items() if voice.seconds >= MIN_SECONDS}
        found = {who: self._recognise(voice, list(heard.values())) for who, voice in heard.items()}
        labels: dict[str, str] = {}
        for speaker, (name, _) in sorted(found.items(), key=lambda item: -item[1][1]):
            if name and as_field(name) not in labels.values():
                labels[speaker] = as_field(name)
        # Somebody may be enrolled as `speaker2`, which a stranger must then not be called.
        known = set(map(as_field, self.voices))
        spare = (label for n in count(1) if (label := f"speaker{n}") not in known and label not in voices)
        for speaker in voices:
            if speaker not in labels:
                labels[speaker] = next(spare) if speaker in known else speaker
        return labels

    def _recognise(self, heard: Voice, company: Sequence[Voice] = ()) -> tuple[str | None, float]:
        """The name and its margin, by the most accurate method first.

        A less accurate method may name only those people who have a recording that no better method can use.
        """
        judged: set[str] = set()
        for method in self._methods:
            names = [name for name, voice in self.voices.items() if method.kind in voice.sums]
            if method.kind not in heard.sums or judged.issuperset(names):
                continue
            best, margin = method.best(heard, [self.voices[name] for name in names], company)
            if margin > 0 and names[best] not in judged:
                return names[best], margin
            judged |= {name for name in names if method.kind not in self.voices[name].partial}
        return None, 0.0


def _stack(voices: Sequence[Voice], kind: str) -> Floats:
    return np.stack([voice.sums[kind] for voice in voices])
