"""The parser, and the options that several commands share."""

import argparse
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from sail.errors import SailError


class UsageError(SailError):
    """A mistake in the command line itself."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")

    @property
    def option_names(self) -> list[str]:
        return [name for action in self._actions for name in action.option_strings if name.startswith("--")]


def whole_number(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    return convert


def names(text: str) -> list[str]:
    return filled(text.replace(",", " ").strip()).split()


def path(text: str) -> Path:
    """The shell leaves the ~ of --out=~/turns as it is."""
    return Path(text if os.path.lexists(filled(text)) else os.path.expanduser(text))


def filled(text: str) -> str:
    """An unset variable must not stand for the current folder, or for the default."""
    if not text:
        raise argparse.ArgumentTypeError("it is empty")
    return text


def add_models(parser: Parser) -> None:
    for name in ("segmentation", "embedding"):
        text = f"an ONNX {name} model, in place of the download"
        parser.add_argument(f"--{name}-model", type=path, metavar="FILE", help=text)


def add_jobs(parser: Parser) -> None:
    parser.add_argument(
        "--nj", type=whole_number(1), metavar="N", help="jobs at a time (default: one a core)"
    )


def add_channel(parser: Parser) -> None:
    def channel(text: str) -> int | str:
        if text != "mix" and not re.fullmatch(r"[0-9]{1,9}", text):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 0, or `mix`")
        return text if text == "mix" else int(text)

    text = "one channel, from 0, or the mix of all"
    parser.add_argument("--channel", type=channel, metavar="N|mix", help=text)


def add_track(parser: Parser) -> None:
    parser.add_argument("--track", type=whole_number(0), metavar="N", help="one audio track, from 0")
