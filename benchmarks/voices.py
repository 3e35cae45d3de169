"""Fit the naming of known speakers, and print the figures of docs/voices.md.

    python benchmarks/voices.py DATA [--embedding-model FILE]

DATA holds speakers/, accents/, voices/, rooms/, standin/ and real/. First comes the entry for
conf/parts/voices.yaml, from the fitting voices. Then come the rates under the settings in use.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import voice_trials
from acoustics import MeasuredRoom
from scipy import optimize, special
from source_voices import read_halves
from voice_trials import Group, Person

from sail import threads
from sail.activity.clear_speech import MIN_SECONDS
from sail.arrays import Bools, Floats
from sail.local.files import FileIndex
from sail.voices.decision import Decision
from sail.voices.naming import Method, counts, methods
from sail.voices.voice import FRONT_ENDS, Voice, VoiceExtractor

STORE_SIZES = (1, 2, 4, 50)
FALSE_NAMES = 0.03  # of strangers, in the worst fitting scene: under the 5% that is promised on other voices
TRIALS = 2000  # about, for each scene, store size and kind of trial
SOURCES = ("speakers", "accents", "readers")

# A scene's name, and pairs of the group that is enrolled and the group that is heard.
Scenes = dict[str, list[tuple[Group, Group]]]


def read_scenes(data: Path, extract: VoiceExtractor) -> dict[str, Scenes]:
    """The `fit` and `check` scenes, which share no room. The readers of voices/ are not fitted on alone."""
    office, halves = MeasuredRoom.read(data / "rooms"), read_halves(data)
    groups: dict[tuple[str, str, str], Group] = {}
    for (half, seed), (number, source) in product({"fit": 0, "check": 100}.items(), enumerate(SOURCES)):
        voices = [voice for voice in halves[half] if voice.source == source]
        places = voice_trials.simulated(
            voices, office if half == "check" else None, extract, seed + 10 * number
        )
        groups |= {(half, source, place): group for place, group in places.items()}
    for half, folder, pieces in (
        ("fit", "standin/train", 6),
        ("check", "standin/test", 4),
        ("check", "real", 12),
    ):
        for path in FileIndex([data / folder]).audio_files():
            groups[half, folder, path.stem] = voice_trials.meeting(path, extract, pieces)
            if folder != "real":
                groups[half, "halves", path.stem] = voice_trials.meeting_halves(path)
    groups["check", "voices", "own"] = voice_trials.readers(data / "voices", extract)
    return {half: scenes_of(groups, half) for half in halves}


def scenes_of(groups: dict[tuple[str, str, str], Group], half: str) -> Scenes:
    def alike(source: str, word: str = "") -> list[tuple[Group, Group]]:
        return [
            (group, group) for key, group in groups.items() if key[:2] == (half, source) and word in key[2]
        ]

    meetings = "standin/train" if half == "fit" else "standin/test"
    scenes = {
        f"{source}, {place}": alike(source, place) for source in SOURCES for place in ("own", "near", "far")
    }
    scenes["speakers, own, 12 s"] = [_longer(*scenes["speakers, own"][0])]
    scenes |= {f"meetings, {room}": alike(meetings, room) for room in ("near", "far")}
    scenes["meetings, 20 s"] = [_longer(*pair) for pair in alike(meetings)]
    scenes["meetings, halves"] = alike("halves")
    scenes["meetings, near to far"] = [
        (near, far) for near, _ in alike(meetings, "near") for far, _ in alike(meetings, "far")
    ]
    scenes["speakers, own to far"] = [(groups[half, "speakers", "own"], groups[half, "speakers", "far"])]
    outsiders = dict(list(groups["fit", "accents", "own"].items())[: max(STORE_SIZES) - 1])
    for name, pairs in (("meetings", alike(meetings)), ("speakers, far", scenes["speakers, far"])):
        scenes[f"{name}, 2 among outsiders"] = [
            pair for group, _ in pairs for pair in _among(group, outsiders)
        ]
    if half == "check":
        everybody = groups["fit", "speakers", "own"] | groups["check", "speakers", "own"]
        scenes["speakers, own, among all"] = [(everybody, groups["check", "speakers", "own"])]
        scenes["speakers, own, among all, 12 s"] = [_longer(everybody, groups["check", "speakers", "own"])]
        scenes |= {"voices": alike("voices"), "real": alike("real")}
    return scenes


def _longer(enrolled: Group, heard: Group) -> tuple[Group, Group]:
    """With all of a person's pieces heard as one."""
    return enrolled, {
        name: Person(None, [reduce(Voice.__add__, person.heard)])
        for name, person in heard.items()
        if person.heard
    }


def _among(group: Group, outsiders: Group) -> Iterator[tuple[Group, Group]]:
    """Stores with only two of the group. The others, from elsewhere, are a poor cohort for its strangers."""
    names = [name for name, person in group.items() if person.enrolled][:20]
    for two in zip(names[::2], names[1::2], strict=False):
        yield {name: group[name] for name in two} | outsiders, group


class Trials(NamedTuple):
    """Pieces of speech, each against a store of its own that is drawn at random."""

    scores: Floats  # (trials, people)
    heard_counts: Floats
    known_counts: Floats
    enrolled: Bools  # whether the speaker is in the store; if so, in the first column

    @property
    def best_is_right(self) -> Bools:
        return np.asarray(self.enrolled & (self.scores.argmax(axis=1) == 0))

    def terms(self, decision: Decision) -> Floats:
        return decision.terms(self.scores, self.heard_counts, self.known_counts)


@dataclass(frozen=True)
class Scored:
    """Every heard piece of a group against every enrolled person."""

    scores: Floats
    heard_counts: Floats
    known_counts: Floats
    own: Bools  # (heard, known): the same person

    @classmethod
    def of(cls, enrolled: Group, heard: Group, method: Method) -> "Scored | None":
        known = {name: person.enrolled for name, person in enrolled.items() if person.enrolled}
        pieces = [
            (name, v) for name, person in heard.items() for v in person.heard if v.seconds >= MIN_SECONDS
        ]
        if len(known) < 2 or any(method.kind not in voice.sums for voice in known.values()):
            return None
        rows = np.stack([voice.sums[method.kind] for _, voice in pieces])
        columns = np.stack([voice.sums[method.kind] for voice in known.values()])
        own = np.equal.outer([name for name, _ in pieces], list(known))
        return cls(method.score(rows, columns), counts(rows), counts(columns), own)

    def trials(self, people: int, repeats: int, rng: np.random.Generator) -> Iterator[Trials]:
        """Those with the speaker in the store, and those without."""
        for enrolled in (True, False):
            usable = self.own.any(axis=1) if enrolled else np.ones(len(self.own), bool)
            rows = np.repeat(np.flatnonzero(usable), repeats)
            draws = np.where(self.own[rows], -1 if enrolled else 2, rng.random(self.own[rows].shape))
            columns = np.argsort(draws, axis=1)[:, :people]
            scores = self.scores[rows[:, None], columns]
            yield Trials(
                scores, self.heard_counts[rows], self.known_counts[columns], np.full(len(rows), enrolled)
            )


def draw_trials(scenes: Scenes, method: Method, sizes: tuple[int, ...]) -> dict[tuple[str, int], Trials]:
    """For each scene, and each size of store that leaves it a stranger."""
    drawn, rng = {}, np.random.default_rng(0)
    for name, pairs in scenes.items():
        scored = [found for pair in pairs if (found := Scored.of(*pair, method))]
        for people in sizes:
            if large := [group for group in scored if len(group.known_counts) > people]:
                repeats = -(-TRIALS // sum(len(group.scores) for group in large))
                parts = [part for group in large for part in group.trials(people, repeats, rng)]
                drawn[name, people] = Trials(*map(np.concatenate, zip(*parts, strict=True)))
    return drawn


def fit(scenes: Scenes, method: Method) -> Decision:
    """Weights by logistic regression, with a bias for each size of store. Then thresholds for FALSE_NAMES."""
    if method.kind in FRONT_ENDS:  # Gaussians seldom know a voice in another room, whatever the weights
        scenes = {name: pairs for name, pairs in scenes.items() if " to " not in name}
    drawn = draw_trials(scenes, method, STORE_SIZES)
    strangers = [trials.scores[~trials.enrolled].mean() for trials in drawn.values()]
    decision = replace(method.decision, stranger_score=round(float(np.mean(strangers)), 3))
    terms = {key: trials.terms(decision) for key, trials in drawn.items()}
    inputs = np.vstack(
        [
            np.hstack([rows, np.tile(np.equal(STORE_SIZES, size), (len(rows), 1))])
            for (_, size), rows in terms.items()
        ]
    )
    slopes = _logistic_regression(inputs, np.concatenate([trials.best_is_right for trials in drawn.values()]))
    first, second, third = (float(f"{slope / slopes[0]:.3g}") for slope in slopes[1:4])
    thresholds = dict.fromkeys(STORE_SIZES, -np.inf)
    for (name, size), rows in terms.items():
        normalised = rows[~drawn[name, size].enrolled] @ [1, first, second, third]
        thresholds[size] = max(thresholds[size], round(float(np.quantile(normalised, 1 - FALSE_NAMES)), 3))
    return replace(decision, weights=(first, second, third), thresholds=thresholds)


def _logistic_regression(inputs: Floats, right: Bools) -> Floats:
    scales = inputs.std(axis=0)
    scaled = inputs / scales

    def loss(slopes: Floats) -> tuple[float, Floats]:
        logits = scaled @ slopes
        gradient = (special.expit(logits) - right) @ scaled / len(right)
        return float(np.mean(np.logaddexp(0, logits) - logits * right)), gradient

    return np.asarray(optimize.minimize(loss, np.zeros(len(scales)), jac=True).x / scales)


def report(scenes: Scenes, method: Method) -> None:
    """In percent: the enrolled who are named rightly / named wrongly / the strangers who are named."""
    lines = dict.fromkeys(scenes, "")
    for (name, people), trials in draw_trials(scenes, method, (1, 2, 4, 25, 50)).items():
        named = method.decision.margins(trials.terms(method.decision), people) > 0
        right, wrong = (
            np.mean((named & best)[trials.enrolled]) for best in (trials.best_is_right, ~trials.best_is_right)
        )
        lines[name] += (
            f"{people:4}: {100 * right:5.1f} /{100 * wrong:4.1f} /{100 * named[~trials.enrolled].mean():4.1f}"
        )
    print("\n".join(f"{name:32}{line}" for name, line in lines.items() if line))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--embedding-model", type=Path)
    options = parser.parse_args()
    with threads.using(1):
        scenes = read_scenes(options.data, VoiceExtractor(options.embedding_model))
        named = {
            m.kind if m.kind in FRONT_ENDS else "embeddings": m for m in methods(options.embedding_model)
        }
        for name, method in named.items():
            fitted = fit(scenes["fit"], method)
            print(f"  {name}:\n    _target_: sail.voices.decision.Decision")
            print(f"    stranger_score: {fitted.stranger_score}\n    weights: {list(fitted.weights)}")
            print(f"    thresholds: {fitted.thresholds}")
        for name, method in named.items():
            print(f"\n{name}, by people in the store. {report.__doc__}")
            report(scenes["check"], method)


if __name__ == "__main__":
    main()
