"""The stages of an accent recipe."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from sail.accents.validation import FEWEST_SPEAKERS, deal_folds
from sail.dataset import CLASSIFIED_SET
from sail.errors import SailError
from sail.features.frames import FRAME_RATE
from sail.io.data_dir import format_table
from sail.scoring.significance import Estimate

from ..cache import features
from ..cache.store import Stored
from ..corpus import prepare
from ..corpus.data_dirs import write_data_dirs
from ..experiment import Experiment, Stage
from . import results
from .stored import Material, StoredAccuracies, StoredAnswers, StoredModel, StoredSpeech, Truth
from .systems import Contender, plan

# A job holds all frames and a vector of each recording.
MAX_RECORDINGS = 10_000
MAX_HOURS = 24


class Accents:
    def __init__(self, experiment: Experiment, overrides: Mapping[str, Any]) -> None:
        if experiment.request.compare:
            raise SailError("--compare takes speaker turns, so it is for diarization recipes only")
        self.experiment, self.contenders = experiment, plan(experiment, overrides)
        for name, least in (("folds", 2), ("seed", 0)):
            if type(value := experiment.recipe[name]) is not int or value < least:
                raise SailError(f"{name} must be a whole number of at least {least}, not {value!r}")

    def stages(self) -> list[Stage]:
        return [
            Stage("prepare", self.prepare),
            Stage("features", self.features),
            Stage("folds", self.split),
            Stage("train", self.train),
            Stage("classify", self.classify),
            Stage("score", self.score),
            Stage("report", self.report),
        ]

    def prepare(self) -> None:
        prepare.prepare(self.experiment)
        self.classes = results.accents_in(self.experiment, CLASSIFIED_SET)
        _check_size(len(self.experiment.corpus.entries), MAX_RECORDINGS, "recordings")
        self._write_data_dirs()

    def features(self) -> None:
        experiment, front_ends = self.experiment, [each.front_end for each in self.contenders]
        features.extract(experiment, front_ends)
        speech = {
            entry: [StoredSpeech(entry, one) for one in front_ends] for entry in experiment.corpus.entries
        }
        experiment.obtain_or_drop(speech)
        frames = sum(experiment.store.load(speech[entry][0]) for entry in experiment.corpus.entries)
        _check_size(frames / FRAME_RATE / 3600, MAX_HOURS, "hours")
        self._write_data_dirs()  # without what could not be decoded
        features.write_feature_tables(experiment, front_ends[0])

    def split(self) -> None:
        experiment, folds = self.experiment, self.experiment.recipe["folds"]
        entries = experiment.corpus.sets.get(CLASSIFIED_SET, [])
        for name in self.classes:
            count = len({entry.recording.speaker for entry in entries if entry.recording.label == name})
            if count < FEWEST_SPEAKERS:
                raise SailError(f"the class {name} has {count} usable speakers, and needs {FEWEST_SPEAKERS}")
        self.truth = Truth.of(entries, self.classes)
        if folds > self.truth.speakers.max() + 1:
            raise SailError(f"folds is {folds}, but there are only {self.truth.speakers.max() + 1} speakers")
        repeats = range(max(each.repeats for each in self.contenders))
        dealt = [deal_folds(*self.truth, folds, experiment.recipe["seed"], repeat) for repeat in repeats]
        results.write_folds(experiment, dealt)
        for each in self.contenders:
            material = Material(entries, self.classes, each.front_end)
            each.folds = [
                [
                    StoredAnswers(StoredModel(each.part, material, np.flatnonzero(~out)), np.flatnonzero(out))
                    for out in np.arange(folds)[:, None] == fold_of
                ]
                for fold_of in dealt[: each.repeats]
            ]

    def train(self) -> None:
        self._obtain(lambda fold: fold.model)
        results.write_models(self.experiment, self.contenders)

    def classify(self) -> None:
        self._obtain(lambda fold: fold)
        for each in self.contenders:
            each.answers = np.empty((each.repeats, len(self.truth.labels)), np.int64)
            for answers, folds in zip(each.answers, each.folds, strict=True):
                for fold in folds:
                    answers[fold.held_out] = self.experiment.store.load(fold)
        results.write_answers(self.experiment, self.contenders, self.classes)

    def score(self) -> None:
        experiment = self.experiment
        credits = [(each.answers == self.truth.labels).mean(axis=0) for each in self.contenders]
        own = [StoredAccuracies(credit.tolist(), self.truth) for credit in credits]
        paired = [StoredAccuracies((credit - credits[0]).tolist(), self.truth) for credit in credits[1:]]
        experiment.obtain([*own, *paired])
        for each, stored in zip(self.contenders, own, strict=True):
            each.accuracies = [Estimate(*row) for row in experiment.store.load(stored)]
        for each, stored in zip(self.contenders[1:], paired, strict=True):
            each.lead = Estimate(*experiment.store.load(stored)[1])
        results.write_results(experiment, self.contenders)
        experiment.summary = results.summary(experiment, self.contenders)

    def report(self) -> None:
        from .report import write_report

        write_report(self.experiment, self.contenders, self.truth)
        for each in self.contenders:
            self.experiment.exp.remove_outdated(f"{each.name}/")

    def _obtain(self, needed: Callable[[StoredAnswers], Stored[Any]]) -> None:
        """One result for every fold. A classifier that fails is named, and the others go on."""
        needs: dict[Contender, list[Stored[Any]]] = {
            each: [needed(fold) for folds in each.folds for fold in folds] for each in self.contenders
        }
        self.experiment.obtain(need for own in needs.values() for need in own)
        for each, own in needs.items():
            if cause := self.experiment.failure(own):
                self.experiment.report_error(f"{each.name} failed: {cause}", each.name)
                self.contenders.remove(each)
        if not self.contenders:
            raise SailError("every system failed, so there are no results")

    def _write_data_dirs(self) -> None:
        write_data_dirs(self.experiment, ("ref.rttm", "all.uem", "reco2num_spk", "utt2spk", "spk2utt"))
        for name, entries in self.experiment.corpus.sets.items():
            spoken = defaultdict(list)
            for entry in entries:
                spoken[str(entry.recording.speaker)].append(entry.id)
            tables: dict[str, Mapping[str, object]] = {
                "utt2spk": {entry.id: entry.recording.speaker for entry in entries},
                "spk2utt": {speaker: " ".join(ids) for speaker, ids in spoken.items()},
                "utt2accent": {entry.id: entry.recording.label for entry in entries},
            }
            for file, rows in tables.items():
                self.experiment.data.write(f"{name}/{file}", format_table(rows))


def _check_size(amount: float, limit: int, unit: str) -> None:
    if amount > limit:
        raise SailError(f"{amount:,.0f} {unit} are over the limit of {limit:,}; lower corpus.max_speakers")
