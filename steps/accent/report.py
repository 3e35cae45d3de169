"""Stage 6 of the accent task: RESULTS.md, report.html, and the paper's tables and pictures."""

from collections.abc import Sequence
from typing import Any

from sail import __version__
from sail.accents.validation import confusion
from sail.dataset import CLASSIFIED_SET, PLOTTED_SET

from ..cache.pictures import StoredPicture, write_pictures
from ..experiment import Experiment
from ..report.cells import Table, with_interval
from ..report.findings import folder_roots, relative
from ..report.pages import html_environment, markdown_environment
from ..tables import Row, format_csv, format_latex, format_markdown, markdown_text
from . import results
from .pictures import CorpusPicture
from .stored import Truth
from .systems import Contender

_FOLDER = "paper/"
# Table 2 of the GMM-KL paper: the model, its number of MFCCs and its accuracy, by our system's name.
_PUBLISHED = {"gmm": ("GMM", 26, 79), "lstm": ("LSTM", 26, 72)}
_CAPTIONS = {
    "confusion": "Confusion matrices: shares of each true accent, and recordings as a mean over the repeats",
    "pca": "The accents under PCA, a point a speaker",
    "differences": "How the accents differ in waveform and MFCCs",
    "front_end": "Each step of the front end",
}


def write_report(experiment: Experiment, contenders: Sequence[Contender], truth: Truth) -> None:
    tables = {"table1": _census(experiment), "table2": _beside_the_paper(experiment, contenders)}
    for stem, (title, rows, note) in tables.items():
        page = f"### {markdown_text(title)}\n\n{format_markdown(rows)}\n{markdown_text(note)}\n"
        experiment.exp.write(f"{_FOLDER}{stem}.md", page)
        experiment.exp.write(f"{_FOLDER}{stem}.csv", format_csv(rows))
        experiment.exp.write(
            f"{_FOLDER}{stem}.tex", format_latex(rows, f"{title.partition('. ')[2]}. {note}")
        )
    pictures = _pictures(experiment, contenders, truth)
    write_pictures(experiment, {f"{_FOLDER}{name}.png": picture for name, picture in pictures.items()})
    experiment.exp.remove_outdated(_FOLDER)

    corpus, roots = experiment.corpus, folder_roots(experiment)
    own = Table("Accuracy", results.accuracy_rows(experiment, contenders), results.accuracy_note(experiment))
    context: dict[str, Any] = {
        "name": experiment.request.name,
        "version": __version__,
        "classes": results.accents_in(experiment, CLASSIFIED_SET),
        "notes": corpus.notes,
        "errors": [relative(line, roots) for line in experiment.errors],
        "missing": [relative(line, roots) for line in corpus.missing],
        "shown_tables": [own, *tables.values()],
        "pictures": [
            (f"{_FOLDER}{name}.png", _CAPTIONS[name], experiment.store.load(picture).png)
            for name, picture in pictures.items()
            if not experiment.failure([picture])
        ],
    }
    experiment.exp.write("RESULTS.md", markdown_environment().get_template("accents.md").render(context))
    experiment.exp.write("report.html", html_environment().get_template("accents.html").render(context))


def _pictures(
    experiment: Experiment, contenders: Sequence[Contender], truth: Truth
) -> dict[str, StoredPicture]:
    classes = results.accents_in(experiment, CLASSIFIED_SET)
    accents = classes + results.accents_in(experiment, PLOTTED_SET)
    matrices = {each.name: confusion(each.answers, truth.labels).tolist() for each in contenders}
    return {
        "confusion": StoredPicture("sail.plots.accents.confusion_figure", matrices=matrices, classes=classes),
        **{
            subject: CorpusPicture(subject, experiment.corpus.entries, accents, contenders[0].front_end)
            for subject in ("pca", "differences", "front_end")
        },
    }


def _census(experiment: Experiment) -> Table:
    rows: list[Row] = []
    for counts in experiment.corpus.census:
        used = [entry for entry in experiment.corpus.entries if entry.recording.label == counts["accent"]]
        use = {CLASSIFIED_SET: "classified", PLOTTED_SET: "plotted"}[used[0].set] if used else "none"
        speakers = len({entry.recording.speaker for entry in used})
        rows.append({**counts, "use": use, "speakers used": speakers, "recordings used": len(used)})
    return Table("Table 1. Accents", rows, "Speakers and recordings are those that this copy's table lists.")


def _beside_the_paper(experiment: Experiment, contenders: Sequence[Contender]) -> Table:
    ran = {each.name: each for each in contenders}
    rows: list[Row] = []
    for name, (model, coefficients, accuracy) in _PUBLISHED.items():
        row: dict[str, Any] = {"model": model, "paper's MFCCs": coefficients, "paper's accuracy": accuracy}
        figures = map(with_interval, ran[name].accuracies) if name in ran else ["not run"] * 2
        row["our front end"] = ran[name].config.system["features"] if name in ran else "not run"
        rows.append(row | dict(zip(("our accuracy", "our balanced accuracy"), figures, strict=True)))
    classes = " against ".join(results.accents_in(experiment, CLASSIFIED_SET))
    note = f"Percent; ours are for {classes}. The paper's are for two accents, on other data and one split."
    return Table("Table 2. Performance", rows, note)
