"""The options of `sail score`."""

from .parser import Parser, path


def score(parser: Parser) -> None:
    """score RTTM against a reference, as NIST's md-eval does"""
    add = parser.add_argument
    for name, what in (("ref", "reference"), ("hyp", "hypothesis")):
        add(
            f"--{name}",
            type=path,
            nargs="+",
            action="extend",
            required=True,
            metavar="RTTM",
            help=f"the {what}",
        )
    add(
        "--uem",
        type=path,
        nargs="+",
        action="extend",
        metavar="UEM",
        help="the regions to score (default: the reference's extent)",
    )
    add("--collar", type=float, default=0.0, metavar="S", help="seconds skipped on each side of a boundary")
    add("--skip-overlap", action="store_true", help="do not score overlapped speech")
    add("--json", action="store_true", help="print JSON in place of a table")


COMMANDS = (score,)
