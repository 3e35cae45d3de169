"""Putting the names of known voices to a recording, or to the speakers of a diarized one."""

import logging
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sail.activity.clear_speech import MIN_SECONDS
from sail.arrays import Floats
from sail.errors import SailError
from sail.io.audio import Audio
from sail.networks.cache import sha256
from sail.networks.models import on_disk
from sail.settings import shipped
from sail.turns import Turn
from sail.voices.decision import Decision, Decisions
from sail.voices.scores import GaussianScorer, cosines
from sail.voices.store import VoiceStore
from sail.voices.voice import COARSE, FINE, Voice, VoiceExtractor, embedding_sum

log = logging.getLogger(__name__)


class Match(NamedTuple):
    name: str | None  # None for a stranger
    divergence: float  # from the named voice, or else the nearest, 0 to 1; exactly 1 without enough speech


class Method(NamedTuple):
    kind: str  # of the sums that it compares
    score: Callable[[Floats, Floats], Floats]
    decision: Decision


def methods(model: Path | None) -> list[Method]:
    """The ways to compare voices, the most accurate first."""
    decisions, gaussians = shipped(Decisions), shipped(GaussianScorer)
    neural = [Method(sha256(model), cosines, decisions.embeddings)] if model else []
    return [*neural, Method(FINE, gaussians, decisions.fine), Method(COARSE, gaussians, decisions.coarse)]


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
        voices = store.voices.values()
        if model and (without := sum(sha256(model) not in voice.sums for voice in voices)):
            log.info(
                f"{folder}: {without} of {len(voices)} voices were not enrolled with {model}, and are compared "
                "without it, which names fewer people; enrol their audio again to use it"
            )
        elif not model and any(voice.sums.keys() - {COARSE, FINE} for voice in voices):
            log.info(
                f"{folder}: enrolled with an embedding model that is not at hand; voices are compared without "
                "it, which names fewer people (see --embedding-model)"
            )
        return cls(store, model)

    def identify(self, audio: Audio) -> Match:
        """Who speaks in a recording of one speaker."""
        voice = self._extract(audio)
        if voice.seconds < MIN_SECONDS:
            return Match(None, 1.0)
        name, _ = self._recognise(voice)
        known = np.stack([self.voices[who].sums[COARSE] for who in ([name] if name else self.voices)])
        return Match(name, float(shipped(GaussianScorer).divergences(voice.sums[COARSE][None], known).min()))

    def name_of_embeddings(self, vectors: Floats) -> str | None:
        """Who speaks in subsegments of about 3 s, from one or more of `self.model`'s vectors."""
        if not self.model:
            raise SailError("embeddings cannot be named: nobody was enrolled with the model at hand")
        return self._recognise(Voice({self._methods[0].kind: embedding_sum(np.atleast_2d(vectors))}))[0]

    def labels(self, turns: Sequence[Turn], audio: Audio) -> dict[str, str]:
        """A distinct label for each speaker: a known one's name, with `_` for a space, or the old label."""
        return self.labels_of_voices(self._extract.speakers(audio, turns)) if turns else {}

    def labels_of_voices(self, voices: Mapping[str, Voice]) -> dict[str, str]:
        """Of two speakers who match one voice, the surer gets its name.

        The other gets no second choice: more likely than being someone else who is known, it is the same
        person, split in two.
        """
        found = {who: self._recognise(voice) for who, voice in voices.items() if voice.seconds >= MIN_SECONDS}
        labels: dict[str, str] = {}
        for speaker, (name, _) in sorted(found.items(), key=lambda item: -item[1][1]):
            if name and _label(name) not in labels.values():
                labels[speaker] = _label(name)
        # Somebody may be enrolled as `speaker2`, which a stranger must then not be called.
        known = set(map(_label, self.voices))
        spare = (label for n in count(1) if (label := f"speaker{n}") not in known and label not in voices)
        for speaker in voices:
            if speaker not in labels:
                labels[speaker] = next(spare) if speaker in known else speaker
        return labels

    def _recognise(self, heard: Voice) -> tuple[str | None, float]:
        """The name and its margin. A method names only those whom no better one could judge in full."""
        judged: set[str] = set()
        for kind, score, decision in self._methods:
            known = {name: voice.sums[kind] for name, voice in self.voices.items() if kind in voice.sums}
            if kind not in heard.sums or known.keys() <= judged:
                continue
            own, others = heard.sums[kind][None], np.stack(list(known.values()))
            scores = score(own, others)
            terms = decision.terms(scores, counts(own), counts(others)[None])
            name, (margin,) = list(known)[scores.argmax()], decision.margins(terms, len(known))
            if margin > 0 and name not in judged:
                return name, float(margin)
            judged |= {name for name in known if kind not in self.voices[name].partial}
        return None, 0.0


def counts(sums: Floats) -> Floats:
    """The frames or subsegments behind each of a stack of sums."""
    return sums.reshape(len(sums), -1)[:, 0]


def _label(name: str) -> str:
    return name.replace(" ", "_")
