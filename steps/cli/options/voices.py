"""The options of `sail enroll` and `sail identify`."""

from .parser import Parser, add_channel, path


def enroll(parser: Parser) -> None:
    """add a person's voice to a store of known speakers"""
    parser.add_argument("name", metavar="NAME", help="the person")
    identify(parser)


def identify(parser: Parser) -> None:
    """name the speaker of each recording, from a store of known speakers"""
    parser.add_argument("audio", type=path, nargs="+", metavar="AUDIO", help="recordings of one person each")
    parser.add_argument("--voices", type=path, required=True, metavar="DIR", help="the store")
    add_channel(parser)


COMMANDS = (enroll, identify)
