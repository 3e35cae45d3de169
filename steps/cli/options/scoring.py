"""The options of `sail score` and `sail fuse`."""

from functools import partial

from .parser import Parser, path


def score(parser: Parser) -> None:
    """score RTTM against a reference, as NIST's md-eval does"""
    add = parser.add_argument
    add_files = partial(add, type=path, nargs="+")
    add_files("--ref", action="extend", required=True, metavar="RTTM", help="the reference")
    add_files(
        "--hyp",
        action="append",
        required=True,
        metavar="RTTM",
        help="the hypothesis; repeat --hyp to compare several, with a paired test",
    )
    add_files(
        "--uem", action="extend", metavar="UEM", help="the regions to score (default: the reference's extent)"
    )
    add("--collar", type=float, default=0.0, metavar="S", help="seconds skipped on each side of a boundary")
    add("--skip-overlap", action="store_true", help="do not score overlapped speech")
    add("--json", action="store_true", help="print JSON in place of a table")


def fuse(parser: Parser) -> None:
    """let several systems' RTTM vote on one result (DOVER-Lap), and print it"""
    parser.add_argument(
        "hypotheses", type=path, nargs="+", metavar="RTTM", help="a file or a folder for each system"
    )


COMMANDS = (score, fuse)
