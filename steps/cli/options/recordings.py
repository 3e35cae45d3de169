"""The options of `sail diarize` and `sail export`."""

from sail.results.formats import FORMATS

from .parser import Parser, add_channel, add_jobs, add_models, add_track, filled, names, path, whole_number


def diarize(parser: Parser) -> None:
    """say who spoke when in recordings, and with a transcript who said what"""
    add = parser.add_argument
    text = (
        "audio or video files, folders of them, or - for standard input; and overrides such as system.eta=0.1"
    )
    add("audio", nargs="+", type=filled, metavar="AUDIO", help=text)
    text = "a system's name or your own FILE.yaml (default: neural; sail_plus needs no download)"
    add("--system", type=filled, metavar="NAME", help=text)
    add("--settings", type=path, metavar="FILE", help="the tuned.yaml of a recipe")
    add("--num-speakers", type=whole_number(1), metavar="N", help="the number of speakers, if it is known")
    add("--min-speakers", type=whole_number(1), metavar="N", help="at least this many")
    add("--max-speakers", type=whole_number(1), metavar="N", help="at most this many")
    add("--speech", type=path, metavar="FILE", help="given speech regions: RTTM, UEM, or `start end` lines")
    add("--voices", type=path, metavar="DIR", help="name the speakers that `sail enroll` has stored here")
    add(
        "--together",
        action="store_true",
        help="the files are one recording's microphones; times are the first's",
    )
    add_channel(parser)
    add_track(parser)
    _add_output(parser)
    add("--plot", action="store_true", help="draw each recording as <id>.png, in --out or here")
    add_jobs(parser)
    add_models(parser)


def export(parser: Parser) -> None:
    """convert turns to another format, and rename or merge speakers"""
    add = parser.add_argument
    add("turns", type=path, metavar="TURNS", help="an RTTM file, or the JSON of `sail diarize`")
    add("--audio", type=path, metavar="FILE", help="the recording, which html and wav need")
    text = "a speaker's new name; speakers who end up with one name are merged"
    add("--rename", action="append", default=[], metavar="OLD=NEW", help=text)
    add_channel(parser)
    add_track(parser)
    _add_output(parser)


def _add_output(parser: Parser) -> None:
    add = parser.add_argument
    text = "Whisper's JSON, SRT, VTT or CTM; or a folder with one for each recording"
    add("--transcript", type=path, metavar="FILE", help=text)
    text = f"{', '.join(FORMATS)}, or several with commas (default: rttm, and txt with a transcript)"
    add("--format", type=names, action="extend", default=[], metavar="F", help=text)
    text = "a folder, or a file whose suffix names the format (default: print)"
    add("--out", type=filled, metavar="DIR|FILE", help=text)


COMMANDS = (diarize, export)
