"""Words and cues. A transcript is a sequence of words, each with the space or break that comes before it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from sail.settings import Count, Positive, configured

NEW_CUE = "\n\n"

# Scripts that put no space between words: Thai, Lao, Tibetan, Myanmar, Khmer, Chinese and Japanese.
UNSPACED = re.compile(
    "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f"
    "\U00020000-\U000323af]"
)
_SENTENCE_END = re.compile(r"[.?!…。？！؟।]\W*$")
_SPACE = re.compile(r"([\s\x00-\x1f]+)")


@dataclass(frozen=True, slots=True)
class Word:
    start: float
    end: float
    word: str
    speaker: str = ""
    before: str = " "  # or nothing, a line break, or NEW_CUE
    estimated: bool = False  # it has no time of its own; until it gets a speaker, the times only bound it

    @property
    def ends_sentence(self) -> bool:
        return bool(_SENTENCE_END.search(self.word))


class Cue(NamedTuple):
    start: float
    end: float
    speaker: str
    text: str


def untimed_words(text: str, start: float, end: float) -> list[Word]:
    """The words of a text that was said between two times. Without spaces, each character is a word."""
    parts = ["", *_SPACE.split(text)]
    return [
        Word(start, end, word, before="" if number else _separator(space), estimated=True)
        for space, chunk in zip(parts[::2], parts[1::2], strict=True)
        for number, word in enumerate(_split_unspaced(chunk))
    ]


def spaced_as_in(text: str, words: Sequence[Word]) -> list[Word]:
    """`words` with the spaces and punctuation of their `text`, and with any word that only the text has.

    If the text lacks one of them, somebody has edited it, and the words count as they are.
    """
    found: list[Word] = []
    position = 0
    for word in words:
        start = text.find(word.word, position)
        if start < 0:
            return list(words)
        space = _add_untimed(found, text[position:start])
        found.append(replace(word, before=space))
        position = start + len(word.word)
    _add_untimed(found, text[position:])
    return found


def usually_spaced(words: Sequence[Word]) -> list[Word]:
    """For a transcript that does not say what stands between its words."""
    rest = (replace(word, before=_usual_space(last.word, word.word)) for last, word in pairwise(words))
    return [*words[:1], *rest]


def is_unspaced(character: str) -> bool:
    return bool(UNSPACED.match(character))


def as_cue(words: Sequence[Word]) -> list[Word]:
    return [replace(word, before=NEW_CUE) for word in words[:1]] + list(words[1:])


def text_of(words: Iterable[Word]) -> str:
    return "".join(word.before + word.word for word in words).lstrip()


def cues_of(words: Iterable[Word]) -> list[Cue]:
    """The transcript's cues, each split where the speaker changes."""
    groups: list[list[Word]] = []
    for word in words:
        if not groups or word.speaker != groups[-1][0].speaker or word.before == NEW_CUE:
            groups.append([])
        groups[-1].append(word)
    return [
        Cue(min(word.start for word in said), max(word.end for word in said), said[0].speaker, text_of(said))
        for said in groups
    ]


def one_line(text: str) -> str:
    return re.sub(r"(?<=(.))\n+(?=(.))", lambda found: _usual_space(*found.groups()), text)


@configured
class CueLimits:
    """Cuts a stream of words into cues that can be read as subtitles."""

    pause: Positive
    seconds: Positive
    characters: Count

    def __call__(self, words: Iterable[Word]) -> list[Word]:
        cues: list[list[Word]] = []
        for word in words:
            if not cues or self._ends(cues[-1], word):
                cues.append([])
            cues[-1].append(word)
        return [word for cue in cues for word in as_cue(cue)]

    def _ends(self, cue: list[Word], word: Word) -> bool:
        if not word.before and not is_unspaced(word.word[0]):  # the rest of a word, as in "3" ",000"
            return False
        return (
            cue[-1].ends_sentence
            or abs(word.start - cue[-1].end) > self.pause
            or word.end - cue[0].start > self.seconds
            or len(text_of([*cue, word])) > self.characters
        )


def _add_untimed(found: list[Word], text: str) -> str:
    """Add the text that stands between two timed words. Returns the space at its end."""
    for word in untimed_words(text, 0, 0):
        if found and not word.before and not any(map(str.isalnum, word.word)):
            found[-1] = replace(found[-1], word=found[-1].word + word.word)
        else:
            found.append(word)
    return _separator(text[len(text.rstrip()) :])


def _usual_space(first: str, second: str) -> str:
    return "" if is_unspaced(first[-1]) and is_unspaced(second[0]) else " "


def _separator(space: str) -> str:
    return "\n" * min(space.count("\n"), 2) or " " * bool(space)


def _split_unspaced(chunk: str) -> list[str]:
    """Accents and punctuation stay with their character, and a run of other letters stays whole."""
    if not UNSPACED.search(chunk):
        return [chunk] if chunk else []
    words, previous = [""], ""
    for character in chunk:
        kind = unicodedata.category(character)
        is_letter = kind[0] in "LN"
        if (
            previous
            and (is_letter or kind in ("Ps", "Pi"))
            and is_unspaced(previous) | is_unspaced(character)
        ):
            words.append("")
            previous = ""
        words[-1] += character
        previous = character if is_letter else previous
    return words
