"""Scoring whatever a user has: files or turns, of one recording or of many."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from sail.errors import SailError
from sail.intervals import Intervals
from sail.io.rttm import read_rttm
from sail.io.stm import read_stm
from sail.io.uem import read_uem, regions_of
from sail.scoring.protocol import Protocol, protocol_of
from sail.scoring.regions import default_region
from sail.scoring.result import Score
from sail.scoring.scorer import score_recording
from sail.turns import Annotation, Turn, given_regions

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
Turns = Annotation | Iterable[tuple[float, float, str]]
Content = TypeVar("Content", Annotation, Intervals)

UNNAMED = "recording"  # the name of bare turns, if no other argument has one for them


@dataclass(frozen=True, kw_only=True)
class CorpusScore(Score):
    """The total over recordings, as md-eval takes it: times are summed first, and then divided."""

    protocol: Protocol
    by_recording: dict[str, Score] = field(repr=False)
    not_in_hypothesis: tuple[str, ...]  # scored as all missed
    not_in_reference: tuple[str, ...]  # not scored
    not_in_uem: tuple[str, ...]  # scored from the reference's first record to its last
    notes: tuple[str, ...] = field(repr=False)  # all that in words; each is also logged as a warning

    def table(self) -> "pd.DataFrame":
        """A row for each recording."""
        import pandas as pd

        return pd.DataFrame.from_dict(
            {name: each.figures for name, each in self.by_recording.items()}, "index"
        )


def score(
    reference: Paths | Turns | Mapping[str, Turns],
    hypothesis: Paths | Turns | Mapping[str, Turns],
    uem: Paths | ArrayLike | Mapping[str, ArrayLike] | None = None,
    collar: float = 0.0,
    skip_overlap: bool = False,
) -> CorpusScore:
    """DER by md-eval's rules, with its three parts, and JER; all in percent. `collar` is ± seconds.

    `reference` and `hypothesis` are RTTM files or folders of them, one recording's (start, end, speaker)
    turns, or a mapping from recordings to turns. `uem` is the same with UEM files and (start, end) pairs.

    >>> score([(0, 6, "ann"), (6, 10, "bo")], [(0, 5, "x"), (5, 10, "y")], uem=[(0, 10)]).der
    10.0
    """
    result = score_silently(reference, hypothesis, uem, protocol_of(collar, skip_overlap))
    for note in result.notes:
        log.warning("%s", note)
    return result


def score_silently(
    reference: Paths | Turns | Mapping[str, Turns],
    hypothesis: Paths | Turns | Mapping[str, Turns],
    uem: Paths | ArrayLike | Mapping[str, ArrayLike] | None,
    protocol: Protocol,
) -> CorpusScore:
    """`score` for a caller that shows the notes itself."""
    given = {
        "reference": _load(reference, (".rttm", ".stm"), _read_turns, _annotation),
        "hypothesis": _load(hypothesis, (".rttm",), _read_turns, _annotation),
    }
    limits = {} if uem is None else _load(uem, (".uem",), read_uem, partial(given_regions, name="a UEM"))
    only_name = _only_name({**given, "UEM": limits})
    references, hypotheses = (_named(side, only_name) for side in given.values())
    if not references:
        raise SailError(f"{_called(reference, 'the reference')}: it has no speaker turns to score against")
    if hypotheses and not hypotheses.keys() & references.keys():
        raise SailError(_strangers(_called(hypothesis, "the hypothesis"), hypotheses, references))
    regions = regions_of(references, _named(limits, only_name))
    if uem is not None and not regions:
        raise SailError(_strangers(_called(uem, "the UEM"), _named(limits, only_name), references))

    scores = {
        name: score_recording(truth, hypotheses.get(name, Annotation()).turns, regions.get(name), protocol)
        for name, truth in sorted(references.items())
    }
    unanswered = tuple(name for name in scores if name not in hypotheses)
    unasked = tuple(sorted(hypotheses.keys() - references.keys()))
    unbounded = tuple(name for name in scores if name not in regions)
    span = "from the reference's first record to its last, and hypothesis speech outside that is not counted"
    if len(unbounded) == 1 and len(region := default_region(references[unbounded[0]])):
        span = f"from {region[0, 0]:g} s to {region[0, 1]:g} s, {span.removeprefix('from ')}"
    told = {
        "missing from the hypothesis, so scored as all missed": unanswered,
        "missing from the reference, so not scored": unasked,
        f"missing from the UEM, so scored {span}": () if uem is None else unbounded,
        "no reference speech is left to score, so the DER is undefined": [
            name for name, each in scores.items() if not each.scored_seconds
        ],
    }
    notes = [f"no UEM was given, so time is scored {span}"] * (uem is None)
    notes += [f"{what}: {', '.join(names)}" for what, names in told.items() if names]
    return CorpusScore(
        *astuple(sum(scores.values(), Score())),
        protocol=protocol,
        by_recording=scores,
        not_in_hypothesis=unanswered,
        not_in_reference=unasked,
        not_in_uem=unbounded,
        notes=tuple(notes),
    )


def read_hypotheses(path: Path) -> dict[str, Annotation]:
    """Each recording's hypothesis, from an RTTM file or a folder of them."""
    return _read_all([path], (".rttm",), _read_turns)


def _load(
    source: Any,
    suffixes: tuple[str, ...],
    read: Callable[[Path], dict[str, Content]],
    convert: Callable[[Any], Content],
) -> dict[str, Content] | Content:
    """Content by recording, or that of one recording with no name."""
    if isinstance(source, Mapping):
        return {str(name): convert(content) for name, content in source.items()}
    return _read_all(paths, suffixes, read) if (paths := _paths(source)) else convert(source)


def _read_all(
    paths: Iterable[Path], suffixes: tuple[str, ...], read: Callable[[Path], dict[str, Content]]
) -> dict[str, Content]:
    merged: dict[str, Content] = {}
    origins: dict[str, Path] = {}
    for file in (file for path in paths for file in _files(path, suffixes)):
        for name, content in read(file).items():
            # Two systems' output for one recording would pass for one system's, with many speakers.
            if name in merged and not _same(merged[name], content):
                raise SailError(f"{origins[name]} and {file} both hold {name}, and differ: give only one")
            merged[name], origins[name] = content, file
    return merged


def _paths(source: Any) -> list[Path]:
    listed = source if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    return [Path(each) for each in listed] if all(isinstance(e, str | os.PathLike) for e in listed) else []


def _files(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """The file itself, or a folder's files with the first of the suffixes that any has."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path's raises where the reader gives a message)
        return [path]
    visible = sorted(file for file in path.glob("*") if not file.name.startswith("."))
    for suffix in suffixes:
        if files := [file for file in visible if file.suffix.lower() == suffix]:
            return files
    raise SailError(f"{path}: the folder has no {' or '.join(suffixes)} file")


def _read_turns(path: Path) -> dict[str, Annotation]:
    """As in md-eval, a recording counts as there only if it has a turn."""
    read = read_stm if path.suffix.lower() == ".stm" else read_rttm
    return {name: annotation for name, annotation in read(path).items() if annotation.turns}


def _annotation(content: Any) -> Annotation:
    if isinstance(content, Annotation):
        return content
    try:
        return Annotation(
            tuple(Turn(float(start), float(end), str(speaker)) for start, end, speaker in content)
        )
    except (TypeError, ValueError) as error:
        raise SailError(f"turns must be (start, end, speaker), in seconds; got {content!r:.100}") from error


def _only_name(given: Mapping[str, Any]) -> str:
    """The recording that an argument without names is about."""
    bare = [role for role, content in given.items() if not isinstance(content, dict)]
    named = [(role, [*given[role]]) for role in ("reference", "hypothesis") if role not in bare]
    if "UEM" not in bare and not any(names for _, names in named):
        named.append(("UEM", [*given["UEM"]]))
    for role, names in named:
        if bare and len(names) > 1:
            raise SailError(
                f"the {role} has {len(names)} recordings, so the {bare[0]} must say which it is about: "
                f"give it as a mapping, such as {{{names[0]!r}: ...}}"
            )
    return next((names[0] for _, names in named if names), UNNAMED)


def _named(content: dict[str, Content] | Content, name: str) -> dict[str, Content]:
    return content if isinstance(content, dict) else {name: content}


def _same(first: Content, second: Content) -> bool:
    return first == second if isinstance(first, Annotation) else np.array_equal(first, second)


def _called(source: Any, role: str) -> str:
    paths = _paths(source)
    return str(paths[0]) if len(paths) == 1 else role


def _strangers(called: str, found: Iterable[str], references: Iterable[str]) -> str:
    theirs, ours = (sorted(names) for names in (found, references))
    shown = [", ".join(names[:5]) + ", ..." * (len(names) > 5) or "nothing" for names in (theirs, ours)]
    return f"{called}: it has none of the reference's recordings; it names {shown[0]}, not {shown[1]}"
