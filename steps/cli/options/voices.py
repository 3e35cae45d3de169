"""The options of `sail enroll` and `sail identify`."""

from .parser import Parser, add_channel, add_track, filled, path


def enroll(parser: Parser) -> None:
    """add a person's voice to a store of known speakers"""
    add = parser.add_argument
    add("name", metavar="NAME", help="the person")
    _add_shared(parser, "recordings of that person alone, or those of --turns")
    add("--turns", type=path, metavar="RTTM", help="who spoke when in the recording")
    add("--speaker", type=filled, metavar="LABEL", help="the person's label in --turns, such as speaker2")


def identify(parser: Parser) -> None:
    """name the speaker of each recording, from a store of known speakers"""
    _add_shared(parser, "recordings of one person each")


def _add_shared(parser: Parser, audio_help: str) -> None:
    add = parser.add_argument
    add("audio", type=path, nargs="+", metavar="AUDIO", help=audio_help)
    add("--voices", type=path, required=True, metavar="DIR", help="the store")
    add_channel(parser)
    add_track(parser)
    text = "an ONNX embedding model (default: that of `sail models`, if it is on disk)"
    add("--embedding-model", type=path, metavar="FILE", help=text)


COMMANDS = (enroll, identify)
