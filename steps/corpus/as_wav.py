"""The command in the wav.scp that we write. It prints a recording as the 16-bit, 16 kHz WAV that Kaldi reads.

Its one argument is a file, or the JSON of descriptions.py. It decodes as the recipes do, so Kaldi's times are
ours, also in a video whose sound starts late.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from sail.errors import SailError
from sail.io.audio import AudioFile, write_audio

from .descriptions import rebuilt


def main(source: str) -> None:
    audio = rebuilt(json.loads(source), Path()) if source.startswith("{") else AudioFile(Path(source))
    # Through a file, so that the header has the true length, which readers other than Kaldi need.
    with tempfile.TemporaryDirectory(prefix="sail-") as folder:
        write_audio(copy := Path(folder, "audio.wav"), audio, keep_channels=True)
        with copy.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except (SailError, OSError) as error:
        sys.exit(f"sail: {error}")
