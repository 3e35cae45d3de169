"""Stage 6 of diarization. The pages are a stored result, so a finished run only compares them."""

from importlib import resources

from sail.errors import SailError

from ..cache.fingerprints import code_digest
from ..cache.pictures import StoredPicture
from ..cache.store import Cache, Stored
from ..corpus.entries import Entry
from ..diarization.runs import Run
from ..experiment import Experiment
from . import paper
from .cells import Table
from .findings import Findings
from .tuning import tuning_pictures


class StoredReport(Stored[dict[str, str]]):
    """The text of each file, by its name."""

    kind = "reports"

    def __init__(
        self, findings: Findings, pictures: dict[str, StoredPicture], paper_tables: list[Table]
    ) -> None:
        self.findings, self.pictures, self.paper_tables = findings, pictures, paper_tables
        folder = resources.files(__package__) / "templates"
        templates = {file.name: file.read_text("utf-8") for file in folder.iterdir() if file.is_file()}
        drawn = {name: picture.key for name, picture in pictures.items()}
        super().__init__(
            None, findings.key, drawn, paper_tables, templates, code_digest(f"{__package__}.pages")
        )

    def compute(self, cache: Cache) -> dict[str, str]:
        from .pages import pages

        pictures = {name: cache.get(picture).png for name, picture in self.pictures.items()}
        return pages(self.findings, cache, pictures, self.paper_tables)


def write_report(experiment: Experiment, runs: list[Run], seconds: dict[Entry, float]) -> None:
    pictures = {run.file("tuning", ".png"): picture for run, picture in tuning_pictures(runs).items()}
    pictures |= {title: picture for run in runs for title, picture in run.pictures}
    tables = []
    if experiment.recipe["paper_tables"]:
        compared = paper.PaperTables(experiment, runs, seconds)
        compared.write()
        tables, pictures[paper.FIGURE] = list(compared.tables.values()), compared.figure
    experiment.exp.remove_outdated(paper.FOLDER)
    drawn = {name: picture for name, picture in pictures.items() if not experiment.failure([picture])}
    report = StoredReport(Findings.of(experiment, runs, seconds), drawn, tables)
    experiment.obtain([report])
    if cause := experiment.failure([report]):
        raise SailError(cause)
    for name, text in experiment.store.load(report).items():
        experiment.exp.write(name, text)
