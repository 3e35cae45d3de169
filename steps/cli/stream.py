"""`sail stream`: turns on standard output, as they become final."""

import json
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from sail.arrays import Floats
from sail.errors import SailError
from sail.io.audio import AudioFile
from sail.io.ids import safe_id
from sail.io.live import live_blocks
from sail.io.rttm import format_rttm
from sail.io.samples import SAMPLE_RATE, checked_rate
from sail.io.streams import is_stream
from sail.streaming.stream import Stream
from sail.turns import Turn

from .. import overrides, systems
from .options.parser import UsageError

_PASSED = (
    *("latency", "num_speakers", "min_speakers", "max_speakers"),
    *("voices", "settings", "segmentation_model", "embedding_model"),
)
_CHUNK = SAMPLE_RATE // 10  # so that a long block's turns are printed step by step
_PATIENCE = 1  # seconds, after which a second signal ends it at once; `timeout` sends two together


def main(options: Namespace) -> int:
    texts = [word for word in options.audio if overrides.is_override(word)]
    paths = [Path(word) for word in options.audio if word not in texts]
    if len(paths) != 1:
        raise UsageError(f"sail stream takes one file, or - for standard input; {len(paths)} were given")
    blocks, name = _blocks(paths[0], options), safe_id(paths[0].stem)
    settings = overrides.values(texts)
    system = systems.take_one(options.system, settings)
    stream = Stream(system, overrides=settings, **{key: getattr(options, key) for key in _PASSED})

    with _Stop() as stop:
        try:
            for block in blocks:
                for first in range(0, len(block), _CHUNK):
                    with stop.put_off():
                        _print(stream.push(block[first : first + _CHUNK]), name, options.format)
        except KeyboardInterrupt:
            pass
        except SailError:  # the input broke off; what came before it still counts
            _print(stream.close(), name, options.format)
            raise
        stop.may_interrupt = False
        _print(stream.close(), name, options.format)
    return 128 + stop.signal if stop.signal else 0


def _blocks(path: Path, options: Namespace) -> Iterator[Floats]:
    """A file on disk is opened at once, so that a wrong one is refused before the models load."""
    if options.rate is None and not is_stream(path):
        audio = AudioFile(path, options.channel, track=options.track)
        audio.raw_channel_count()
        return audio.blocks()
    if options.rate is not None:
        checked_rate(options.rate, "--rate")
        if options.track:
            raise UsageError(f"raw PCM has no track {options.track}")
    if path != Path("/dev/stdin"):
        return live_blocks(path.open("rb"), options.rate, options.channel, options.track, str(path))
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("no audio is piped to standard input")
    return live_blocks(sys.stdin.buffer, options.rate, options.channel, options.track)


def _print(turns: Sequence[Turn], name: str, form: str) -> None:
    if form == "json":
        lines = (json.dumps({"id": name, **turn._asdict()}, ensure_ascii=False) + "\n" for turn in turns)
        sys.stdout.writelines(lines)
    else:
        sys.stdout.write(format_rttm({name: turns}))
    sys.stdout.flush()


class _Stop:
    """Ctrl-C and SIGTERM end the input, as a KeyboardInterrupt. They never break a step off halfway."""

    def __enter__(self) -> "_Stop":
        self.signal, self.may_interrupt = 0, True
        self._before = {
            number: signal.signal(number, self._note) for number in (signal.SIGINT, signal.SIGTERM)
        }
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    @contextmanager
    def put_off(self) -> Iterator[None]:
        self.may_interrupt = False
        yield
        if self.signal:
            raise KeyboardInterrupt
        self.may_interrupt = True

    def _note(self, number: int, _: FrameType | None) -> None:
        if not self.signal:
            self.signal, self._since = number, time.monotonic()
        if self.may_interrupt:
            self.may_interrupt = False
            raise KeyboardInterrupt
        if time.monotonic() - self._since > _PATIENCE:
            raise SystemExit(128 + number)
