"""The page for listening and correcting. It holds its own sound, style and scripts, which are in page/."""

import base64
import hashlib
import io
import json
from importlib import resources
from typing import Annotated

import av
import jinja2
import numpy as np

from sail.io.audio import SAMPLE_RATE, Audio
from sail.plots.palette import speaker_colour
from sail.results.document import Document
from sail.results.formats.json import content
from sail.settings import Positive, Within, configured, shipped
from sail.transcripts.attribution import turn_numbers
from sail.transcripts.words import UNSPACED

_PART = 3 << 18  # bytes of sound in one element: browsers limit the length of a string


@configured
class PageSound:
    megabytes: Positive
    least_kilobits: Annotated[int, Within(6, 256)]
    most_kilobits: Annotated[int, Within(6, 256)]
    complexity: Annotated[int, Within(0, 10)]

    def __call__(self, audio: Audio, seconds: float) -> bytes:
        """Opus in WebM, which has an index to seek by."""
        kilobits = np.clip(8000 * self.megabytes / max(seconds, 1), self.least_kilobits, self.most_kilobits)
        options = {"b": f"{kilobits:.0f}k", "compression_level": str(self.complexity), "frame_duration": "60"}
        file = io.BytesIO()
        with av.open(file, "w", "webm", options={"fflags": "+bitexact"}) as container:
            stream = container.add_stream("libopus", SAMPLE_RATE, options, layout="mono", format="flt")
            assert isinstance(stream, av.AudioStream)
            container.start_encoding()
            for block in filter(len, audio.blocks()):
                frame = av.AudioFrame.from_ndarray(np.clip(block, -1, 1)[None], format="flt", layout="mono")
                frame.sample_rate = SAMPLE_RATE
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
        return file.getvalue()


def write(document: Document) -> str:
    assert document.audio
    result, words = content(document), document.words or ()
    data = {
        "result": result,
        "key": hashlib.sha256(json.dumps(result).encode()).hexdigest(),  # names the edits in the browser
        "end": document.end,
        "before": [word.before for word in words],
        "turnOfWord": turn_numbers(words, document.turns),
        "unspaced": UNSPACED.pattern,
        "colours": [speaker_colour(number) for number in range(12)],
    }
    sound = shipped(PageSound)(document.audio, document.end)
    parts = (base64.b64encode(sound[at : at + _PART]).decode() for at in range(0, len(sound), _PART))
    files = {file.name: file.read_text("utf-8") for file in (resources.files(__package__) / "page").iterdir()}
    templates = jinja2.Environment(autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.from_string(files["page.html"]).render(files=files, data=data, sound=parts)
