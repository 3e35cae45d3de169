"""`sail identify`: a line a file, with its path, the speaker's name or `unknown`, and the divergence."""

import argparse
import logging

from sail import threads
from sail.errors import SailError
from sail.io.audio import KeptAudio
from sail.io.streams import opened
from sail.voices.naming import KnownSpeakers
from sail.voices.store import UNKNOWN, is_control

log = logging.getLogger(__name__)


def main(options: argparse.Namespace) -> int:
    known = KnownSpeakers.open(options.voices, options.embedding_model)
    failures = 0
    for path in options.audio:
        try:
            with opened(path, options.channel, options.track) as audio, threads.using(1):
                match = known.identify(KeptAudio(audio))
        except SailError as error:
            log.error(error)
            failures += 1
            continue
        if match.divergence == 1:
            log.warning(f"{path}: too little speech to tell who it is")
        shown = "".join(ascii(letter)[1:-1] if is_control(letter) else letter for letter in str(path))
        print(f"{shown}\t{match.name or UNKNOWN}\t{match.divergence:.3f}", flush=True)
    return int(failures > 0)
