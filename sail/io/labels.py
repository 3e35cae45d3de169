"""Label files, as DIHARD and Audacity write them: `start end [label]`, in seconds."""

import re
from pathlib import Path

from sail import intervals
from sail.intervals import Intervals
from sail.io.audio import MAX_HOURS
from sail.io.text import read_lines

_NO_SPEECH = re.compile(r"(non?|not)[-_ ]?(speech|voice|energy)|h#|[♪♫]")
_SOUND = re.compile(
    r"ns|nsn|sil|silen(ce|t)|pau|pauses?|noises?|music|jingle|applause|clap(s|ping)?|cheer(s|ing)?"
    r"|laugh(s|ter|ing)?|cough(s|ing)?|breath(s|ing)?|sigh(s|ing)?|sneez(e|es|ing)|sniff(s|ing)?"
    r"|beep(s|ing)?|clicks?|hum|static|ring(s|ing)|knock(s|ing)?|door|typing"
)
_QUALIFIER = re.compile(r"and|audience|background|crowd|intro|outro|long|short|loud|soft|only|play(s|ing)")
_SPOKEN = re.compile(r"speech|speak\w*|spoken|talk\w*|voices?")
_TAG = re.compile(r"\[[^\]]*\]|<[^>]*>|\([^)]*\)|\{[^}]*\}")
_FREQUENCY_ROW = "\\"  # Audacity writes one below each label that has a frequency range


def read_lab(path: Path) -> Intervals:
    """The time of every line whose label does not say that it is something other than speech."""
    spans = []
    for line in read_lines(path):
        if line.fields[0] == _FREQUENCY_ROW:
            continue
        line.require("start end [label]", 2)
        if line.fields[1].isdecimal() and float(line.fields[1]) > MAX_HOURS * 3600:
            raise line.error(
                f"times must be seconds, from 0 to {MAX_HOURS * 3600:,}; "
                "if these are HTK's units of 100 ns, divide them by 10,000,000"
            )
        span = line.span(0)
        if is_speech(" ".join(line.fields[2:])):
            spans.append(span)
    return intervals.union(spans)


def is_speech(label: str) -> bool:
    """False for `<sil>`, `Background noise` or `[door slams]`. True for `[laughs] Yes` or `[inaudible]`."""
    text = _NO_SPEECH.sub(" silence ", label.casefold())
    text = _TAG.sub(lambda tag: " noise " if _is_sound_tag(_words(tag[0])) else tag[0], text)
    words = [word for word in _words(text) if not _QUALIFIER.fullmatch(word)]
    return not words or not all(map(_SOUND.fullmatch, words))


def _is_sound_tag(words: list[str]) -> bool:
    return any(map(_SOUND.fullmatch, words)) and not any(map(_SPOKEN.fullmatch, words))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)
