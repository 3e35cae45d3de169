"""Fit the music detector for conf/parts/activity.yaml, and print the share of frames that it calls music.

    python benchmarks/fit_music.py TUNING FIT_MUSIC CHECK_MUSIC

The two folders hold music tracks with no speech. TUNING is what tuning_set.py makes. Its speech is used as it
is, and with a track mixed in 5 to 20 dB down.
"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from labelled import labelled_files
from sklearn.linear_model import LogisticRegression

from sail import threads
from sail.arrays import Bools, Floats
from sail.config import SystemConfig
from sail.features.voice import VoiceFeatures
from sail.io.audio import AudioArray, AudioFile, Excerpt, read_samples
from sail.local.files import FileIndex
from sail.turns import speech

CAUTION = 0.5  # taken off the log odds: to lose speech is worse than to keep music
SYSTEM = SystemConfig.load("sail_plus").build()
VOICE = SYSTEM.activity.voice

Sound = tuple[VoiceFeatures, Bools, Bools]  # with its loud frames, and those that count


def sound(samples: Floats, regions: Floats) -> Sound:
    features = SYSTEM.features.extract(AudioArray(samples))
    loud = VOICE.floor.snr_db(features) > VOICE.min_voiced_snr_db
    return features, loud, features.within(regions) & VOICE(features)[0]


def sounds(talk: Path, music: Path) -> dict[str, list[Sound]]:
    rng = np.random.default_rng(0)
    tracks = [read_samples(Excerpt(AudioFile(file), 5, 30)) for file in FileIndex([music]).audio_files()]
    tracks = [track for track in tracks if len(track) > 160_000]
    found = {
        "music": [sound(track, np.array([[0, 25]])) for track in tracks],
        "speech": [],
        "speech over music": [],
    }
    for each in islice(labelled_files(talk), 60):
        samples, regions = read_samples(Excerpt(each.audio, 0, 120)), speech(each.reference.turns)
        track = np.resize(tracks[rng.integers(len(tracks))], len(samples))
        mixed = samples + track * samples.std() / track.std() * 10 ** (-rng.uniform(5, 20) / 20)
        found["speech"].append(sound(samples, regions))
        found["speech over music"].append(sound(mixed[:240_000], regions))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tuning", "fit_music", "check_music"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    rows, is_music = [], []
    for kind, examples in sounds(options.tuning / "fit", options.fit_music).items():
        for features, loud, counted in examples:
            cues = VOICE.music.cues(features, loud)
            rows.append(np.column_stack(list(cues.values()))[counted[::2]][::5])
            is_music += [kind == "music"] * len(rows[-1])
    model = LogisticRegression(class_weight="balanced", max_iter=300).fit(
        np.vstack(rows).astype(float), is_music
    )
    weights = dict(zip(cues, model.coef_[0].round(2).tolist(), strict=True))
    detector = replace(VOICE.music, weights=weights, intercept=round(model.intercept_.item() - CAUTION, 2))
    print(f"intercept: {detector.intercept}\nweights: {weights}")
    for kind, examples in sounds(options.tuning / "check", options.check_music).items():
        taken = np.concatenate([detector(features, loud)[counted] for features, loud, counted in examples])
        print(f"check, {kind}: {taken.mean():.1%}")


if __name__ == "__main__":
    with threads.using(1):
        main()
