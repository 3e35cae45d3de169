"""Each speaker's own audio: their turns one after another, as 16-bit, 16 kHz WAV."""

import tempfile
import wave
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

import numpy as np

from sail.io.audio import SAMPLE_RATE
from sail.io.samples import as_pcm16
from sail.results.document import Document
from sail.turns import by_speaker


def write(document: Document) -> Iterator[tuple[str, IO[bytes]]]:
    """Temporary files, filled in one pass over the recording."""
    assert document.audio
    spans = {
        who: np.rint(times * SAMPLE_RATE).astype(int) for who, times in by_speaker(document.turns).items()
    }
    with ExitStack() as temporary:
        files = {speaker: temporary.enter_context(tempfile.TemporaryFile()) for speaker in spans}
        with ExitStack() as unfinished:
            waves = {who: unfinished.enter_context(wave.open(file, "wb")) for who, file in files.items()}
            for each in waves.values():
                each.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            position = 0
            for block in document.audio.blocks():
                pcm = as_pcm16(block)
                for speaker, rows in spans.items():
                    inside = np.clip(rows - position, 0, len(pcm))
                    for first, last in inside[inside[:, 0] < inside[:, 1]]:
                        waves[speaker].writeframesraw(pcm[first:last].tobytes())
                position += len(pcm)
        yield from files.items()
