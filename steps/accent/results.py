"""The accent task's files for programs to read, and the table that a run prints."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import yaml

from sail import __version__
from sail.arrays import Ints
from sail.dataset import CLASSIFIED_SET
from sail.io.npz import read_npz

from ..cache.fingerprints import digest
from ..diarization.results import KEY, WHOLE_SET
from ..diarization.runs import MAIN_VARIANT
from ..experiment import Experiment
from ..report.cells import with_interval
from ..tables import Row, format_aligned, format_csv
from .systems import Contender

_TUNED = ("coefficients", "penalty")


def accents_in(experiment: Experiment, *sets: str) -> list[str]:
    """In the order of the recipe's definitions."""
    found = {entry.recording.label for entry in experiment.corpus.entries if entry.set in sets}
    return [str(row["accent"]) for row in experiment.corpus.census if row["accent"] in found]


def protocol(experiment: Experiment, contender: Contender) -> str:
    return f"{contender.repeats}x{experiment.recipe['folds']}-fold"


def resolved_config(experiment: Experiment, contender: Contender) -> dict[str, Any]:
    return {
        "version": __version__,
        "recipe": experiment.request.corpus,
        **{key: value for key, value in experiment.recipe.items() if key not in ("launcher", "download")},
        "system": {"name": contender.name, **contender.config.system},
        "features": contender.config.features,
    }


def write_folds(experiment: Experiment, dealt: Sequence[Ints]) -> None:
    experiment.exp.write("folds.csv", _by_recording(experiment, [(folds + 1).tolist() for folds in dealt]))


def write_answers(experiment: Experiment, contenders: Sequence[Contender], classes: Sequence[str]) -> None:
    for each in contenders:
        answers = [[classes[answer] for answer in repeat] for repeat in each.answers]
        experiment.exp.write(f"{each.name}/answers.csv", _by_recording(experiment, answers))


def write_models(experiment: Experiment, contenders: Sequence[Contender]) -> None:
    """Where each fold's model is stored, and what it picked on its own training side."""
    for each in contenders:
        rows = []
        for repeat, folds in enumerate(each.folds, 1):
            for number, fold in enumerate(folds, 1):
                path = experiment.store.path(fold.model)
                picked = {name: str(value) for name, value in read_npz(path).items() if name in _TUNED}
                file = path.relative_to(experiment.exp.folder)
                rows.append({"repeat": repeat, "fold": number, **picked, "model": file})
        experiment.exp.write(f"{each.name}/models.csv", format_csv(rows))
        text = yaml.safe_dump(resolved_config(experiment, each), sort_keys=False, allow_unicode=True)
        experiment.exp.write(f"{each.name}/config.yaml", text)


def write_results(experiment: Experiment, contenders: Sequence[Contender]) -> None:
    entries, rows = experiment.corpus.sets[CLASSIFIED_SET], []
    for each in contenders:
        key = (each.name, MAIN_VARIANT, CLASSIFIED_SET, WHOLE_SET, protocol(experiment, each))
        row: dict[str, Any] = dict(zip(KEY, key, strict=True))
        for name, (value, low, high) in zip(("accuracy", "balanced_accuracy"), each.accuracies, strict=True):
            row |= {name: value, f"{name}_low": low, f"{name}_high": high}
        row |= {"classes": " ".join(accents_in(experiment, CLASSIFIED_SET)), "recordings": len(entries)}
        row["speakers"] = len({entry.recording.speaker for entry in entries})
        row["missing_recordings"] = len(experiment.corpus.missing_from(CLASSIFIED_SET))
        rows.append(
            row | {"version": __version__, "config_hash": digest(resolved_config(experiment, each))[:12]}
        )
    experiment.exp.write("results.csv", format_csv(rows, KEY))


def accuracy_rows(experiment: Experiment, contenders: Sequence[Contender]) -> list[Row]:
    rows: list[Row] = []
    for each in contenders:
        plain, balanced = map(with_interval, each.accuracies)
        row = {"system": each.name, "validation": protocol(experiment, each)}
        lead = {f"balanced, minus {contenders[0].name}": with_interval(each.lead) if each.lead else None}
        rows.append(
            {**row, "accuracy": plain, "balanced accuracy": balanced, **(lead if contenders[1:] else {})}
        )
    return rows


def accuracy_note(experiment: Experiment) -> str:
    sizes = Counter(entry.recording.label for entry in experiment.corpus.sets[CLASSIFIED_SET])
    return (
        f"Percent, with 95% intervals over speakers. Always answering {sizes.most_common()[0][0]} has an "
        f"accuracy of {100 * max(sizes.values()) / sizes.total():.1f}, balanced {100 / len(sizes):.1f}."
    )


def summary(experiment: Experiment, contenders: Sequence[Contender]) -> str:
    lines = [f"{' against '.join(accents_in(experiment, CLASSIFIED_SET))}. {accuracy_note(experiment)}"]
    if missing := experiment.corpus.missing_from(CLASSIFIED_SET):
        lines.append(f"{len(missing)} recording(s) are missing from these figures; RESULTS.md names them.")
    return "\n".join([format_aligned(accuracy_rows(experiment, contenders)), *lines, ""])


def _by_recording(experiment: Experiment, repeats: Sequence[Sequence[object]]) -> str:
    return format_csv(
        {"recording": entry.id, "speaker": entry.recording.speaker, "accent": entry.recording.label}
        | {f"repeat{number}": cell for number, cell in enumerate(cells, 1)}
        for entry, *cells in zip(experiment.corpus.sets[CLASSIFIED_SET], *repeats, strict=True)
    )
