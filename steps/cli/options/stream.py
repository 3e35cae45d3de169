"""The options of `sail stream`."""

import argparse

from .parser import Parser, add_channel, add_models, add_track, filled, path, whole_number


def stream(parser: Parser) -> None:
    """say who speaks in audio as it arrives, a fixed time later"""
    add = parser.add_argument
    text = "an audio or video file, or - for standard input; and overrides such as system.distance=0.3"
    add("audio", nargs="+", type=filled, metavar="AUDIO", help=text)
    text = "neural, hybrid, or your own FILE.yaml based on one (default: as in sail diarize)"
    add("--system", type=filled, metavar="NAME", help=text)
    text = "how long after a sound its speaker is final, from 0.5 to 10 (default: 2)"
    add("--latency", type=_seconds, metavar="SECONDS", help=text)
    text = "the input is raw PCM at this sample rate: mono, 16-bit, little-endian"
    add("--rate", type=whole_number(1), metavar="HZ", help=text)
    text = "RTTM lines, or a JSON object on each line (default: rttm)"
    add("--format", choices=("rttm", "json"), default="rttm", help=text)
    add("--settings", type=path, metavar="FILE", help="the tuned.yaml of a recipe")
    add("--num-speakers", type=whole_number(1), metavar="N", help="the number of speakers, if it is known")
    add(
        "--min-speakers",
        type=whole_number(1),
        metavar="N",
        help="at least this many, given enough speech",
    )
    add("--max-speakers", type=whole_number(1), metavar="N", help="at most this many")
    add("--voices", type=path, metavar="DIR", help="name the speakers that `sail enroll` has stored here")
    add_channel(parser)
    add_track(parser)
    add_models(parser)


def _seconds(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds") from None


COMMANDS = (stream,)
