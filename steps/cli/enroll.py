"""`sail enroll`: add recordings of one speaker to a store of voices."""

import argparse
import logging

from sail import threads
from sail.errors import OutputError, SailError
from sail.io.audio import AudioFile
from sail.voices.model import seconds_of
from sail.voices.store import VoiceStore, check_writable, checked_name, enroll

log = logging.getLogger(__name__)

_ADVISED_SECONDS = 10


def main(options: argparse.Namespace) -> int:
    name = checked_name(options.name)
    check_writable(options.voices)
    failures = 0
    for path in options.audio:
        try:
            with threads.using(1):
                if not enroll(options.voices, name, AudioFile(path, options.channel)):
                    log.info(f"{path}: already enrolled as {name}")
        except OutputError:
            raise
        except SailError as error:
            log.error(error)
            failures += 1
    if failures < len(options.audio):
        store = VoiceStore.open(options.voices)
        seconds = seconds_of(store.voices[store.names.index(name)])
        advice = f"; {_ADVISED_SECONDS} s or more is recognised better" if seconds < _ADVISED_SECONDS else ""
        log.info(f"{name} has {seconds:.1f} s of speech in {options.voices}{advice}")
    return int(failures > 0)
