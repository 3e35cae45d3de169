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
from sail.voices.naming import Method, methods
from sail.voices.voice import FRONT_ENDS, Voice, VoiceExtractor

STORE_SIZES = (1, 2, 4, 50)
# Of strangers, in the worst fitting scene: well under the 5% that is the aim on other voices.
FALSE_NAMES = 0.02
SOFT_EDGE = 0.3  # standard deviations of the strangers' best scores
TRIALS = 2000  # about, for each scene, store size and kind of trial
SOURCES = ("speakers", "accents", "readers")

# A scene's name, and pairs of the group that is enrolled and the group that is heard.
Scenes = dict[str, list[tuple[Group, Group]]]


def read_scenes(data: Path, extract: VoiceExtractor) -> dict[str, Scenes]:
    """The `fit` and `check` scenes, which share no room."""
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
    groups |= {
        ("check", "voices", name): group for name, group in voice_trials.readers(data / "voices", extract)
    }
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
        scenes |= {f"voices, {files}": alike("voices", files) for files in ("3 files", "5 files")}
        scenes["real"] = alike("real")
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
        rows, columns = [voice for _, voice in pieces], list(known.values())
        own = np.equal.outer([name for name, _ in pieces], list(known))
        return cls(method.scores(rows, columns), method.counts(rows), method.counts(columns), own)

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


def name_of(method: Method) -> str:
    return method.kind if method.kind in FRONT_ENDS else "embeddings"


def fit(scenes: Scenes, method: Method) -> Decision:
    """The weights that name most of the enrolled, while no scene names over FALSE_NAMES of its strangers."""
    if method.kind in FRONT_ENDS:  # Gaussians seldom know a voice in another room, whatever the weights
        scenes = {name: pairs for name, pairs in scenes.items() if " to " not in name}
    drawn = draw_trials(scenes, method, STORE_SIZES)
    usual = np.mean([trials.scores[~trials.enrolled].mean() for trials in drawn.values()])
    heard = np.concatenate([trials.heard_counts for trials in drawn.values()])
    known = np.concatenate([trials.known_counts[:, 0] for trials in drawn.values()])
    least = round(np.quantile(heard, 0.05)), round(np.quantile(known, 0.05))
    decision = replace(method.decision, stranger_score=round(float(usual), 3), least_counts=least)
    terms = {key: trials.terms(decision) for key, trials in drawn.items()}
    strangers = {key: rows[~drawn[key].enrolled] for key, rows in terms.items()}
    spreads = np.vstack(list(strangers.values())).std(axis=0)

    def thresholds(weights: Floats) -> dict[int, float]:
        each = {key: np.quantile(rows @ [1, *weights], 1 - FALSE_NAMES) for key, rows in strangers.items()}
        return {size: float(max(each[key] for key in each if key[1] == size)) for size in STORE_SIZES}

    def missed(weights: Floats) -> float:
        """Counted on a soft edge, which the search can follow and which rewards a wide margin."""
        limits, total = thresholds(weights), 0.0
        for (name, size), trials in drawn.items():
            margins = terms[name, size][trials.best_is_right] @ [1, *weights] - limits[size]
            total += special.expit(-margins / (SOFT_EDGE * spreads[0])).sum() / trials.enrolled.sum()
        return total

    start = np.array([-0.5, 0, 0])
    simplex = np.vstack([start, start + 0.2 * np.diag(spreads[0] / spreads[1:])])
    bounds = [(-1, 0), (0, None), (0, None)]  # more speech raises a stranger's score too
    search = optimize.minimize(
        missed,
        start,
        method="Nelder-Mead",
        bounds=bounds,
        options={"initial_simplex": simplex, "maxfev": 120},
    )
    first, second, third = (float(f"{weight:.3g}") for weight in search.x)
    limits = {size: round(limit, 3) for size, limit in thresholds(np.array([first, second, third])).items()}
    return replace(decision, weights=(first, second, third), thresholds=limits)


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
        named = {name_of(method): method for method in methods(options.embedding_model)}
        for name, method in named.items():
            fitted = fit(scenes["fit"], method)
            print(f"  {name}:\n    _target_: sail.voices.decision.Decision")
            print(
                f"    stranger_score: {fitted.stranger_score}\n    least_counts: {list(fitted.least_counts)}"
            )
            print(f"    weights: {list(fitted.weights)}\n    thresholds: {fitted.thresholds}")
        for name, method in named.items():
            print(f"\n{name}, by people in the store. {report.__doc__}")
            report(scenes["check"], method)


if __name__ == "__main__":
    main()
