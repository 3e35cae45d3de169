"""The SAIL paper's Tables I to V and Figure 2, with its figures beside ours."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import yaml

from sail.display import clock, counted
from sail.scoring.protocol import PROTOCOLS
from sail.scoring.result import Score

from ..cache.pictures import StoredPicture, write_pictures
from ..corpus.entries import Entry
from ..diarization.results import total
from ..diarization.runs import MAIN_VARIANT, PAPER_VARIANT, Run
from ..diarization.tune import tuning_set
from ..experiment import Experiment
from ..recipe import recipe_folder
from ..tables import Numeric, format_csv, format_latex, format_markdown, markdown_text
from .cells import Table
from .findings import notes, origin, threshold

FOLDER = "paper/"
FIGURE = f"{FOLDER}figure2.png"
NO_OVERLAP, OVERLAP = "forgiving", "fair"  # the paper does not state its collar; this is NIST's usual one

# Han, Georgiou and Narayanan, MMSP 2008. Its Tables I and II are in recipes/paper/recipe.yaml.
_DETECTION = {"Without update": (2.90, 3.05, 5.95), "With update": (2.70, 4.03, 6.73)}
_CLUSTERING = {"sail": ("IGMM + ICR", 14.22), "bic": ("One Gaussian + BIC", 24.27)}
_OVERALL = {"No overlap": (2.54, 2.14, 14.22, 18.90), "Overlap": (2.10, 13.00, 12.77, 27.87)}
# Of Figure 2, its text gives only these two.
_LOWEST_AND_HIGHEST = {"USC_200804011259": 6.77, "NIST_20030702": 37.93}

_LENGTHS = "Lengths are minutes:seconds, or hours:minutes:seconds."
MISSING, NOT_RUN, UNDEFINED = Numeric("missing"), Numeric("not run"), Numeric("undefined")


class _Meeting(NamedTuple):
    source: str
    name: str
    length: str
    speakers: int

    @property
    def id(self) -> str:
        return f"{self.source}_{self.name}"

    @property
    def seconds(self) -> int:
        minutes, seconds = map(int, self.length.split(":"))
        return 60 * minutes + seconds


class _Set:
    """One of the paper's two sets, and what stands for it in this run."""

    def __init__(self, experiment: Experiment, role: str, name: str | None, listed: list[Any]) -> None:
        self.name, self.is_the_papers = name or role, experiment.request.corpus == "paper"
        self.meetings = [_Meeting(*(row[field] for field in _Meeting._fields)) for row in listed]
        self.entries = experiment.corpus.sets.get(self.name, [])
        found = {entry.id: entry for entry in self.entries}
        absent = [line.split(" ")[1].rstrip(":") for line in experiment.corpus.missing_from(self.name)]
        self.known = {meeting.id: meeting for meeting in self.meetings if self.is_the_papers}
        self.rows = {name: found.get(name) for name in [*self.known, *sorted([*found, *absent])]}

    @property
    def paper(self) -> str:
        """CSV has no caption, so the headings themselves say when two figures are not of the same data."""
        return "paper" if self.is_the_papers else "paper (other data)"

    @property
    def ours(self) -> str:
        return "ours" if self._is_whole else f"ours ({len(self.entries)} of {len(self.rows)})"

    @property
    def caution(self) -> str:
        if not self.entries:
            lacking = f" This run has no {self.name} set."
        else:
            only = f" Ours are of only {len(self.entries)} of {len(self.rows)} recordings."
            lacking = "" if self._is_whole else only
        if not self.is_the_papers:
            return f"The paper's figures are of its own meetings, not of these recordings.{lacking}"
        if self.rows.keys() != self.known.keys():
            return f"Some of these meetings are not the paper's.{lacking}"
        return f"The paper does not say where its excerpts start, so ours may be other stretches.{lacking}"

    @property
    def _is_whole(self) -> bool:
        return len(self.entries) == len(self.rows)


class PaperTables:
    def __init__(self, experiment: Experiment, runs: list[Run], seconds: dict[Entry, float]) -> None:
        self._experiment, self._seconds = experiment, seconds
        self._runs = {(run.name, run.variant): run for run in runs}
        self._sail = self._runs.get(("sail", MAIN_VARIANT))
        listed = yaml.safe_load((recipe_folder("paper") / "recipe.yaml").read_bytes())["corpus"]["meetings"]
        tuned_on = tuning_set(experiment.recipe, experiment.corpus.sets)
        self._train = _Set(experiment, "train", tuned_on, listed["train"])
        self._test = _Set(experiment, "test", None, listed["test"])
        self.tables = {
            "table1": self._data("Table I. Training set", self._train),
            "table2": self._data("Table II. Test set", self._test),
            "table3": self._detection(),
            "table4": self._clustering(),
            "table5": self._overall(),
            "figure2": self._by_recording(),
        }
        self.figure = self._figure()

    def write(self) -> None:
        pages = []
        for stem, (title, rows, note) in self.tables.items():
            number, _, subject = title.partition(". ")  # LaTeX numbers its tables itself
            caption = f"{subject} (the paper's {number}). {note}"
            picture = f"![Figure 2]({stem}.png)\n\n" * (stem == "figure2")
            pages.append(
                f"### {markdown_text(title)}\n\n{picture}{format_markdown(rows)}\n{markdown_text(note)}\n"
            )
            self._experiment.exp.write(f"{FOLDER}{stem}.md", pages[-1])
            self._experiment.exp.write(f"{FOLDER}{stem}.csv", format_csv(rows))
            self._experiment.exp.write(f"{FOLDER}{stem}.tex", format_latex(rows, caption))
        remarks = "".join(f"- {markdown_text(line)}\n" for line in notes(self._experiment))
        self._experiment.exp.write(f"{FOLDER}all.md", "\n".join([*pages, remarks]))
        write_pictures(self._experiment, {FIGURE: self.figure})

    def _data(self, title: str, part: _Set) -> Table:
        lengths, rows = self._seconds, []
        for number, (name, entry) in enumerate(part.rows.items(), 1):
            row: dict[str, Any] = {"no.": number, "recording": name}
            length, speakers = (
                (Numeric(clock(lengths[entry])), entry.speaker_count) if entry else (MISSING,) * 2
            )
            if part.is_the_papers:
                meeting = part.known.get(name)
                row |= {"length, paper": meeting and Numeric(meeting.length), "length, ours": length}
                rows.append(
                    row | {"speakers, paper": meeting and meeting.speakers, "speakers, ours": speakers}
                )
            else:
                rows.append(row | {"length": length, "speakers": speakers})
        if part.is_the_papers:
            return Table(title, rows, f"{_LENGTHS} {part.caution}")
        ours = [(lengths[entry], entry.speaker_count) for entry in part.entries]
        rows += [_in_all(f"ours: {counted(len(ours), 'recording')}", ours)] if ours else []
        theirs = [(meeting.seconds, meeting.speakers) for meeting in part.meetings]
        rows.append(_in_all(f"{part.paper}: {len(theirs)} meetings", theirs))
        return Table(title, rows, f"{_LENGTHS} {part.caution}")

    def _detection(self) -> Table:
        part, columns = self._train, dict[str, list[float | str]]()
        runs = [self._sail, self._runs.get(("sail", "silence_updated"))]
        for updates, (name, published) in enumerate(_DETECTION.items()):
            # By the setting, which an override can have changed in the main row too.
            fitting = (
                each for each in runs if each and each.system.settings.get("update_silence") == updates
            )
            rates = _rates(next(fitting, None), part.entries, NO_OVERLAP)[:2]
            both = rates[0] if isinstance(rates[0], str) else sum(map(float, rates))
            columns[f"{name.lower()}, {part.paper}"] = list(published)
            columns[f"{name.lower()}, {part.ours}"] = [*rates, both]
        rows = _transposed(["false alarm", "miss", "total"], columns)
        note = f"In percent, on {part.name}. Ours are scored as {PROTOCOLS[NO_OVERLAP]}. {part.caution}"
        return Table("Table III. Speech detection without and with updating the silence cluster", rows, note)

    def _clustering(self) -> Table:
        part, rows, origins = self._test, [], ""
        for system, (name, published) in _CLUSTERING.items():
            tuned, untuned = (self._runs.get((system, variant)) for variant in (MAIN_VARIANT, PAPER_VARIANT))
            origins += f"Our threshold for {system}: {origin(tuned)}. " if tuned else ""
            rows.append(
                {
                    "clustering": name,
                    part.paper: published,
                    part.ours: _rates(tuned, part.entries, NO_OVERLAP)[2],
                    "our threshold": tuned and threshold(tuned),
                    "ours, paper's threshold": _rates(untuned, part.entries, NO_OVERLAP)[2],
                }
            )
        note = (
            f"In percent, on test. The paper tuned η = 0.225 and λ = 25 on its training set. {origins}"
            f"Ours are scored as {PROTOCOLS[NO_OVERLAP]}. {part.caution}"
        )
        return Table("Table IV. Speaker error by cluster model and stopping rule", rows, note)

    def _overall(self) -> Table:
        part, columns = self._test, dict[str, list[float | str]]()
        for (name, published), protocol in zip(_OVERALL.items(), (NO_OVERLAP, OVERLAP), strict=True):
            columns[f"{name.lower()}, {part.paper}"] = list(published)
            columns[f"{name.lower()}, {part.ours}"] = _rates(self._sail, part.entries, protocol)
        rows = _transposed(["false alarm", "miss", "speaker error", "DER"], columns)
        note = f"In percent, on test. Ours are scored as {PROTOCOLS[NO_OVERLAP]} and {PROTOCOLS[OVERLAP]}."
        return Table(
            "Table V. The sail system without and with overlapped speech", rows, f"{note} {part.caution}"
        )

    def _by_recording(self) -> Table:
        part, rows = self._test, list[dict[str, Any]]()
        for number, (name, rates) in enumerate(self._rates_by_recording().items(), 1):
            published = _LOWEST_AND_HIGHEST.get(name) if part.is_the_papers else None
            rows.append({"no.": number, "recording": name, part.paper: published, part.ours: rates[3]})
        if not part.is_the_papers:
            ders = [row[part.ours] for row in rows if isinstance(row[part.ours], float)]
            for name, pick in (("lowest", min), ("highest", max)):
                extremes = {
                    part.paper: pick(_LOWEST_AND_HIGHEST.values()),
                    part.ours: pick(ders, default=None),
                }
                rows.append({"no.": None, "recording": name, **extremes})
        ours = _rates(self._sail, part.entries, NO_OVERLAP)[3]
        rows.append({"no.": None, "recording": "all", part.paper: _OVERALL["No overlap"][3], part.ours: ours})
        note = (
            f"In percent. Ours are scored as {PROTOCOLS[NO_OVERLAP]}. The paper's text gives only its lowest "
            f"and its highest. {part.caution}"
        )
        return Table(
            "Figure 2. DER of the sail system by test recording, without overlapped speech", rows, note
        )

    def _figure(self) -> StoredPicture:
        part, rates = self._test, self._rates_by_recording()
        ours = _rates(self._sail, part.entries, NO_OVERLAP)[3]
        lines = [(f"{part.ours}, all", ours, "-")] if isinstance(ours, float) else []
        lines.append((f"{part.paper}, all", _OVERALL["No overlap"][3], "--"))
        if not part.is_the_papers:
            extremes = zip(("lowest", "highest"), _LOWEST_AND_HIGHEST.values(), strict=True)
            lines += [(f"{part.paper}, {name}", der, ":") for name, der in extremes]
        return StoredPicture(
            "sail.plots.by_recording.by_recording_figure",
            title=f"sail on {self._experiment.request.name}/test: {PROTOCOLS[NO_OVERLAP]}",
            names=list(rates),
            parts=[
                each[0] if isinstance(each[0], str) else [each[1], each[0], each[2]]
                for each in rates.values()
            ],
            published=[_LOWEST_AND_HIGHEST.get(name) if part.is_the_papers else None for name in rates],
            lines=lines,
        )

    def _rates_by_recording(self) -> dict[str, list[float | str]]:
        rows = self._test.rows.items()
        return {name: _rates(self._sail, [entry] if entry else [], NO_OVERLAP) for name, entry in rows}


def _rates(run: Run | None, entries: list[Entry], protocol: str) -> list[float | str]:
    """False alarm, miss, speaker error and DER, in the paper's order; or why there are none."""
    if not entries or run is None or entries[0] not in run.scores:
        return [NOT_RUN if entries else MISSING] * 4
    score: Score = total(run, entries, protocol)
    if math.isnan(score.der):
        return [UNDEFINED] * 4
    return [score.false_alarm, score.miss, score.confusion, score.der]


def _transposed(names: list[str], columns: dict[str, list[float | str]]) -> list[dict[str, Any]]:
    return [
        {"rate": name} | {heading: column[row] for heading, column in columns.items()}
        for row, name in enumerate(names)
    ]


def _in_all(name: str, recordings: Iterable[tuple[float, int]]) -> dict[str, Any]:
    lengths, counts = zip(*recordings, strict=True)
    speakers = " to ".join(map(str, sorted({min(counts), max(counts)})))
    return {
        "no.": None,
        "recording": name,
        "length": Numeric(clock(sum(lengths))),
        "speakers": Numeric(speakers),
    }
