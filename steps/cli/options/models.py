"""The options of `sail models`."""

from .parser import Parser


def models(parser: Parser) -> None:
    """list the pretrained models, and fetch them for offline use"""
    parser.add_argument(
        "--download",
        action="store_true",
        help="fetch those that are missing, into the folder SAIL_MODELS if it is set",
    )


COMMANDS = (models,)
