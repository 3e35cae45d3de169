"""The options of `sail run` and `sail sweep`."""

import os
import re
from argparse import ArgumentTypeError
from pathlib import Path

from .parser import Parser, add_jobs, add_models, names, path, whole_number


def _systems(text: str) -> list[str]:
    """Commas or spaces separate the names. The path of a file may have spaces in it."""
    pieces = [text] if os.path.isfile(text) else [piece.strip() for piece in text.split(",") if piece.strip()]
    listed = ([str(path(piece))] if os.path.isfile(path(piece)) else piece.split() for piece in pieces)
    return [name for each in listed for name in each] or names(text)


def _named_path(text: str) -> tuple[str, Path]:
    name, equals, place = text.partition("=")
    if not (equals and re.fullmatch(r"\w[\w.+-]{0,99}", name)):
        raise ArgumentTypeError(f"{text!r} is not NAME=PATH, with a NAME of letters, digits and -_.+")
    return name, path(place)


def _recipe(parser: Parser) -> None:
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides, such as system.eta=0.1")
    add("--corpus", default="demo", metavar="NAME", help="the recipe (default: demo)")
    add(
        "--corpus-dir",
        dest="corpus_dirs",
        type=path,
        action="append",
        default=[],
        metavar="DIR",
        help="the corpus's folder; may be given several times (default: those of the last run)",
    )
    add("--download", action="store_true", help="first download a free corpus, into --corpus-dir if given")
    add(
        "--work-dir",
        type=path,
        default=Path(),
        metavar="DIR",
        help="where data/ and exp/ go (default: here)",
    )
    add("--tag", metavar="NAME", help="keep this run apart, as <corpus>_<tag>")
    add(
        "--systems",
        type=_systems,
        default=[],
        metavar="A,B",
        help="names, .yaml files of your own, or fusion (default: all that need no download)",
    )
    add_jobs(parser)
    add_models(parser)


def run(parser: Parser) -> None:
    """run a recipe: prepare a corpus, tune, diarize, score and report"""
    _recipe(parser)
    add = parser.add_argument
    stages = "0 prepare, 1 features, 2 segment and cluster, 3 tune, 4 diarize, 5 score, 6 report"
    add("--stage", type=whole_number(0), default=0, metavar="N", help=f"the first stage: {stages}")
    add("--stop-stage", type=whole_number(0), metavar="N", help="the last stage")
    add(
        "--compare",
        type=_named_path,
        action="append",
        default=[],
        metavar="NAME=PATH",
        help="another tool's RTTM file, or a folder of them, as a row; may be given several times",
    )
    add("--md-eval", type=path, metavar="FILE", help="NIST's md-eval.pl (default: the installed one, if any)")


def sweep(parser: Parser) -> None:
    """try many settings on a corpus: system.eta=0.05,0.1 or 'system.eta=interval(0.02,0.3)'"""
    _recipe(parser)
    parser.add_argument(
        "--trials", type=whole_number(1), metavar="N", help="search with Optuna, for N trials"
    )
    parser.add_argument(
        "--seed", type=whole_number(0), default=0, metavar="N", help="of the search (default: 0)"
    )


COMMANDS = (run, sweep)
