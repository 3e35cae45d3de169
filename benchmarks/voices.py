"""The figures of docs/voices.md: the threshold for `unknown`, and how well known speakers are named.

    python benchmarks/voices.py DATA [--system NAME]

DATA holds voices/<reader>/*.flac, accents/recordings/*.mp3 and standin/test.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

import numpy as np

from sail import threads
from sail.activity.clear_speech import MIN_SECONDS
from sail.arrays import Floats
from sail.config import SystemConfig
from sail.features.frames import FRAME_RATE, Features
from sail.io.audio import AudioFile
from sail.io.rttm import read_rttm
from sail.local.files import FileIndex
from sail.pipeline import SpeakerBounds
from sail.scoring.protocol import PROTOCOLS
from sail.scoring.scorer import Scorer
from sail.turns import Annotation, by_speaker
from sail.voices.model import FRONT_END, divergences, seconds_of, voice_of
from sail.voices.naming import THRESHOLD, labels_for, nearest, speaker_voices
from sail.voices.store import VoiceStore

ENROLLED_SECONDS = 10  # a meeting's speaker with less clear speech is not enrolled
FALSE_MATCHES = 0.04  # of pairs: a store of five then refuses over 80% of strangers


@dataclass(frozen=True)
class Meeting:
    path: Path
    reference: Annotation
    features: Features

    def voices(self) -> dict[str, Floats]:
        return speaker_voices(self.reference.turns, self.features)

    def pieces(self, seconds: int, most: int) -> Iterator[tuple[str, Floats]]:
        """Each speaker's first pieces of so many seconds, without overlapped speech."""
        masks = {who: self.features.within(times) for who, times in by_speaker(self.reference.turns).items()}
        alone = np.sum(list(masks.values()), axis=0) == 1
        for who, mask in masks.items():
            piece = np.where(mask & alone, (np.cumsum(mask & alone) - 1) // (seconds * FRAME_RATE), -1)
            for number in range(min(most, piece.max())):
                yield who, voice_of(self.features, piece == number)


def read_meetings(folder: Path) -> list[Meeting]:
    return [
        Meeting(path, read_rttm(path.with_suffix(".rttm"))[path.stem], FRONT_END.extract(AudioFile(path)))
        for path in FileIndex([folder]).audio_files()
    ]


def fit_threshold(folder: Path) -> float:
    """Each accent speaker is enrolled from the start of their file, and heard in two pieces of the rest."""
    enrolled, heard = [], []
    for speaker, path in enumerate(FileIndex([folder]).audio_files()):
        features = FRONT_END.extract(AudioFile(path))
        late = np.arange(len(features)) - 0.6 * len(features)
        enrolled.append(voice_of(features, late < 0))
        for piece in ((late >= 0) & (late < 3 * FRAME_RATE), late >= 3 * FRAME_RATE):
            heard.append((speaker, voice_of(features, piece)))
    strangers = [
        np.delete(divergences(voice, np.stack(enrolled)), speaker)
        for speaker, voice in heard
        if seconds_of(voice) >= MIN_SECONDS
    ]
    return float(np.quantile(strangers, FALSE_MATCHES))


def store_of(voices: dict[str, Floats]) -> VoiceStore:
    return VoiceStore(tuple(voices), np.stack(list(voices.values())))


def outcome(speaker: str, name: str | None, enrolled: tuple[str, ...]) -> str:
    if speaker not in enrolled:
        return "stranger named" if name else "stranger unknown"
    return "right" if name == speaker else "wrong" if name else "unknown"


def report(title: str, tally: Counter[str]) -> None:
    known = tally["right"] + tally["unknown"] + tally["wrong"]
    strangers = tally["stranger named"] + tally["stranger unknown"]
    shares = ", ".join(f"{100 * tally[key] / known:.1f}% {key}" for key in ("right", "unknown", "wrong"))
    refused = f"{100 * tally['stranger unknown'] / strangers:.1f}%"
    print(f"{title}: of {known} known, {shares}; of {strangers} strangers, {refused} unknown")


def report_readers(folder: Path) -> None:
    """Every choice of five readers is enrolled, from each run of utterances; the other ones are heard."""
    spoken = {
        reader.name: [voice_of(FRONT_END.extract(AudioFile(path))) for path in sorted(reader.glob("*.flac"))]
        for reader in sorted(folder.iterdir())
        if reader.is_dir()
    }
    count = min(map(len, spoken.values()))
    for size in (1, 3, 5):
        tally: Counter[str] = Counter()
        for first in range(0, count - size + 1, size):
            used = range(first, first + size)
            everyone = store_of({who: np.sum([spoken[who][n] for n in used], axis=0) for who in spoken})
            for who, n in product(spoken, set(range(count)) - set(used)):
                distances = dict(
                    zip(everyone.names, divergences(spoken[who][n], everyone.voices), strict=True)
                )
                for chosen in combinations(spoken, 5):
                    best = min(chosen, key=distances.__getitem__)
                    tally[outcome(who, best if distances[best] <= THRESHOLD else None, chosen)] += 1
        report(f"readers, enrolled from {size}", tally)


def report_meetings(folder: Path, system_name: str) -> None:
    """Each near meeting in turn is the store, and names the speakers of each far meeting."""
    meetings = read_meetings(folder)
    stores = [
        store_of({who: v for who, v in meeting.voices().items() if seconds_of(v) >= ENROLLED_SECONDS})
        for meeting in meetings
        if "near" in meeting.path.stem
    ]
    system = SystemConfig.load(system_name).build()
    tallies: dict[str, Counter[str]] = {
        "5 s pieces": Counter(),
        "true turns": Counter(),
        system_name: Counter(),
    }
    for meeting in (meeting for meeting in meetings if "far" in meeting.path.stem):
        audio, pieces = AudioFile(meeting.path), list(meeting.pieces(5, 6))
        scorer = Scorer(meeting.reference, None, PROTOCOLS["forgiving"])
        true = [turn._replace(speaker=f"true-{turn.speaker}") for turn in meeting.reference.turns]
        for title, turns in (("true turns", true), (system_name, system(audio, SpeakerBounds()))):
            truth, voices = scorer.speaker_map(turns), speaker_voices(turns, meeting.features)
            for store in stores:
                names = {who: name for who, name in labels_for(voices, store).items() if name != who}
                tallies[title].update(outcome(truth[who], names.get(who), store.names) for who in truth)
        for store in stores:
            tallies["5 s pieces"].update(
                outcome(who, nearest(v, store).name, store.names) for who, v in pieces
            )
    for title, tally in tallies.items():
        report(f"near to far, {title}", tally)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--system", default="gmm_kl", help="whose speakers are named in the far meetings")
    options = parser.parse_args()
    with threads.using(1):
        print(f"threshold: {fit_threshold(options.data / 'accents'):.3f}; in use: {THRESHOLD}")
        report_readers(options.data / "voices")
        report_meetings(options.data / "standin/test", options.system)


if __name__ == "__main__":
    main()
