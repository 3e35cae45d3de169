"""The options of `sail diarize`."""

from .parser import Parser, add_channel, add_jobs, add_models, filled, path, whole_number


def diarize(parser: Parser) -> None:
    """say who spoke when in recordings, as RTTM"""
    add = parser.add_argument
    add(
        "audio", nargs="+", metavar="AUDIO", help="audio or video files, and overrides such as system.eta=0.1"
    )
    add("--system", type=filled, metavar="NAME", help="sail_plus needs no download (default: hybrid, 6 MB)")
    add("--num-speakers", type=whole_number(1), metavar="N", help="the number of speakers, if it is known")
    add("--min-speakers", type=whole_number(1), metavar="N", help="at least this many")
    add("--max-speakers", type=whole_number(1), metavar="N", help="at most this many")
    add("--speech", type=path, metavar="FILE", help="given speech regions: RTTM, UEM, or `start end` lines")
    add("--voices", type=path, metavar="DIR", help="name the speakers that `sail enroll` has stored here")
    add("--out", type=path, metavar="DIR", help="write DIR/<id>.rttm (default: print)")
    add("--plot", action="store_true", help="draw each recording as <id>.png, in --out or here")
    add_channel(parser)
    add_jobs(parser)
    add_models(parser)


COMMANDS = (diarize,)
