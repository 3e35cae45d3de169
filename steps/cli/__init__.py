"""The `sail` command: find the subcommand, parse its options, and turn errors into one line."""

import atexit
import gc
import importlib
import io
import logging
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence

from sail import __version__
from sail.errors import SailError

from .. import console
from .options import COMMANDS
from .options.parser import Parser, UsageError

log = logging.getLogger(__name__)


def main(arguments: Sequence[str] | None = None) -> int:
    # Our own jobs and threads fill the cores. BLAS would start a pool that only spins and slows start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # or Python spends 0.3 s at exit on collecting numba's objects
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed, as by `>&-`
            _discard(name)
    if isinstance(sys.stdout, io.TextIOWrapper):  # RTTM is UTF-8 in any locale, and so are tables with a ±
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    with console.logging_to_terminal():
        try:
            status = _dispatch(list(sys.argv[1:] if arguments is None else arguments))
            sys.stdout.flush()
        except SailError as error:
            log.error(error)
            return 2 if isinstance(error, UsageError) else 1
        except KeyboardInterrupt:
            log.error("interrupted; what was finished is kept")
            return 128 + signal.SIGINT
        except MemoryError:
            log.error("out of memory")
            return 1
        except OSError as error:
            if not isinstance(error, BrokenPipeError):  # as with `| head`
                log.error(f"{error.filename or 'cannot go on'}: {error.strerror or error}")
            if not error.filename:
                _discard("stdout")  # or Python tries again at exit
            return 1
    return status


def _discard(stream: str) -> None:
    setattr(sys, stream, open(os.devnull, "w", errors="replace"))  # noqa: SIM115, PTH123


def _dispatch(arguments: list[str]) -> int:
    name = arguments[0] if arguments else None
    if name in ("-h", "--help", "--version"):
        print(f"sail {__version__}" if name == "--version" else _overview())
        return 0
    if name is None or name not in COMMANDS:
        what = f"unknown command {name!r}" if name else "no command given"
        raise UsageError(f"{what}; choose from {', '.join(COMMANDS)} (see `sail --help`)")
    options = _parse(name, arguments[1:])
    options.arguments = arguments
    status: int = importlib.import_module(f"{__package__}.{name}").main(options)
    return status


def _parse(name: str, arguments: list[str]) -> Namespace:
    parser = Parser(prog=f"sail {name}", description=COMMANDS[name].__doc__, allow_abbrev=False)
    COMMANDS[name](parser)
    known, end = ["-h", *parser.option_names], [*arguments, "--"].index("--")
    plain = []
    for position, word in enumerate(arguments):
        is_option = position < end and word.partition("=")[0] in known
        if word == "-":
            word = "/dev/stdin"
        elif word.startswith("-") and position != end and not is_option:
            if position > end or os.path.lexists(word):
                word = f"./{word}"  # a file such as -x.wav
            elif not word[1:].replace(".", "").isdigit():
                raise UsageError(
                    f"unknown option {word!r} of sail {name}; choose from {', '.join(known[1:])}"
                )
        plain += [word] * (position != end)
    return parser.parse_intermixed_args(plain)


def _overview() -> str:
    lines = [f"  {name:9} {command.__doc__}" for name, command in COMMANDS.items()]
    head = "usage: sail COMMAND [options]\n\nSAIL: who spoke when.\n"
    return "\n".join([head, *lines, "\n`sail COMMAND --help` lists a command's options."])
