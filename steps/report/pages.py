"""The report's files. Whatever goes into a template is escaped on its way out."""

import base64
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sail import display
from sail.plots.palette import ERRORS
from sail.scoring import significance, talk

from ..cache.store import Cache
from ..diarization.md_eval import second_opinion
from ..tables import cell, format_csv, format_latex, format_markdown, laid_out, markdown_text
from . import timeline, tree
from .cells import Figure, Table
from .findings import Findings, origin, threshold, tuned_settings
from .paper import FIGURE
from .recordings import Conversation, RecordingView
from .sets import SetFigures

MOST_DRAWN = 20
_SPEAKER_COLUMNS = ("system", "set", "recording", "speaker", "reference_speaker", *talk.Talk._fields)


def pages(
    findings: Findings, cache: Cache, pictures: dict[str, bytes], paper_tables: list[Table]
) -> dict[str, str]:
    sets = [
        SetFigures(findings, name) for name, entries in findings.sets.items() if findings.has_figures(entries)
    ]
    ranked = [entry for each in sets for entry in each.worst_first]
    views = [
        RecordingView(findings, Conversation(findings, entry, cache), cache) for entry in ranked[:MOST_DRAWN]
    ]
    conversations = (Conversation(findings, entry, cache) for each in sets for entry in each.entries)
    speakers = [row for conversation in conversations for row in conversation.rows()]
    context = {
        "findings": findings,
        "sets": sets,
        "recording_count": len(ranked),
        "views": views,
        "pictures": pictures,
        "paper_tables": paper_tables,
        "provenance": _provenance(findings),
        "second_opinion": second_opinion(findings.runs),
    }
    return {
        "RESULTS.md": markdown_environment().get_template("RESULTS.md").render(context),
        "report.html": html_environment().get_template("report.html").render(context),
        "results.tex": "\n".join(format_latex(each.latex.rows, each.latex.note) for each in sets),
        "speakers.csv": format_csv(speakers, _SPEAKER_COLUMNS),
    }


def _provenance(findings: Findings) -> Table:
    rows = [
        {
            "system": str(run),
            "threshold": threshold(run),
            "origin": origin(run),
            "config": run.file("config", ".yaml"),
            "config hash": findings.config_hashes[run],
            "md-eval": "agrees" if run.checked_by_md_eval else "not run",
        }
        for run in findings.runs
    ]
    return Table("Configs", rows)


def _environment(**options: Any) -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    environment.filters.update(
        cell=cell, clock=display.clock, spelled_time=display.spelled_time, counted=display.counted
    )
    environment.filters.update(threshold=threshold, tuned_settings=tuned_settings)
    environment.globals.update(significance=significance, LONGEST_PAUSE=talk.LONGEST_PAUSE, FIGURE=FIGURE)
    return environment


def markdown_environment() -> Environment:
    environment = _environment(
        finalize=lambda value: value if isinstance(value, Markup) else markdown_text(str(value))
    )
    environment.filters["table"] = lambda rows: Markup(format_markdown(rows))
    return environment


def html_environment() -> Environment:
    environment = _environment(
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else display.printable(str(value)),
    )
    environment.filters["data_url"] = lambda picture: (
        f"data:image/png;base64,{base64.b64encode(picture).decode()}"
    )
    environment.filters["yaml_lines"] = lambda config: yaml.safe_dump(
        config, sort_keys=False, allow_unicode=True
    ).splitlines()
    environment.filters["text_columns"] = lambda rows: laid_out(rows)[1]
    environment.tests["figure"] = lambda value: isinstance(value, Figure)
    environment.globals.update(ERRORS=ERRORS, WIDTH=timeline.WIDTH, frame=tree, time_ticks=display.time_ticks)
    return environment
