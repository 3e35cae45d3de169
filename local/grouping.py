"""Which of a user's audio files are the microphones of one recording."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

# Files such as `talk_part2.wav` follow one another in time.
_PART = re.compile(r"(part|pt|take|seg(ment)?|chunk|clip|dis[ck])[-_. ]?\d+", re.IGNORECASE)


def microphone_groups(files: Sequence[Path], has_reference: Callable[[str], bool]) -> dict[Path, list[Path]]:
    """Of files with no reference of their own, those that share one. The key stands in for their one file.

    For the reference of `talk`, they are `talk.CH1.wav`, `talk_ann.wav` and the like, or those in `talk/`.
    """
    groups = defaultdict(list)
    for file in files:
        cuts = reversed([match.start() for match in re.finditer(r"(?<=.)[-_. ]", file.stem)])
        names = [*(file.with_name(file.stem[:cut] + ".wav") for cut in cuts), Path(f"{file.parent}.wav")]
        whole = next((name for name in names if has_reference(name.stem)), None)
        if whole and not _PART.search(file.stem.removeprefix(whole.stem)):
            groups[whole].append(file)
    return {whole: sorted(members, key=_by_number) for whole, members in groups.items() if len(members) > 1}


def _by_number(file: Path) -> list[str]:
    """So that mic2 comes before mic10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", file.name.casefold())]
