"""Build the tuning set: simulated conversations with exact labels, in conditions drawn at random.

    python benchmarks/tuning_set.py DATA OUT

DATA holds speakers/, accents/, voices/, rooms/ and standin/. OUT gets fit/ and check/, which share no voice,
and recordings.csv with each recording's conditions. The program `ffmpeg` does the codecs.

No audio is used twice in a recording. Somebody whose speech runs out falls silent, and a recording is
shortened to what its voices can fill.
"""

import argparse
import csv
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import acoustics
import numpy as np
from acoustics import MeasuredRoom, Room, SimulatedRoom, amplitude
from source_voices import SPECTRUM_HZ, SourceVoice, read_halves

from sail import intervals, simulation, threads
from sail.arrays import Floats
from sail.features.frames import FRAME_RATE, HOP
from sail.io.audio import SAMPLE_RATE, AudioArray, write_audio
from sail.io.rttm import format_rttm
from sail.io.uem import format_uem
from sail.settings import shipped
from sail.simulation.conversation import Conversation, TurnTaking
from sail.simulation.voices import Phrasing, Talker
from sail.turns import Turn, by_speaker, merged, speech

SEED = 13
RECORDINGS = {"fit": 240, "check": 120}
# Of each 40 recordings, how many last from so many to so many seconds.
LENGTHS = {(10, 12): 3, (20, 130): 32, (180, 360): 4, (600, 1200): 1}
PEOPLE = {1: 15, 2: 30, 3: 15, 4: 13, 5: 8, 6: 7, 7: 3, 8: 3, 10: 2, 12: 2, 15: 2}  # percent
# After the conversations come talks of 25 to 80 s, in which each person speaks once or twice, as in the news.
TALKS = {"fit": 200, "check": 70}
PEOPLE_IN_TALKS = {1: 50, 2: 27, 3: 15, 4: 8}  # percent

_OCTAVES = np.log2(np.maximum(SPECTRUM_HZ, 200) / 1000)
_FADE = np.linspace(0, 1, 48, dtype=np.float32)  # 3 ms: a cut makes no click


@dataclass(frozen=True)
class Conditions:
    overlap: float  # the share of the speech time that is asked to have two speakers
    evenness: float  # Dirichlet concentration of the talk shares
    equalised: float  # the part of the way by which each long-term spectrum moves to the common one
    room: str  # near, far or measured
    rt60: float  # seconds; 0 for the measured room
    direct_db: float  # direct over reverberant energy; 0 for the measured room
    level_spread_db: float  # the range of the people's levels
    steps_back: bool  # whether the person who talks most steps back half way through their speech
    moves_db: float  # standard deviation, from turn to turn, of a person's level and direct sound
    variation: float  # the same for speed and pitch, in percent, and for tilt, in 0.4 dB an octave
    telephone: str  # none, shared or each
    codec: str
    echo_ms: int  # 0 for none
    snr_db: float
    music: str  # none, between or under

    @classmethod
    def draw(cls, people: int, seconds: float, rng: np.random.Generator) -> "Conditions":
        def between(low: float, high: float, chance: float = 1) -> float:
            return round(rng.uniform(low, high), 2) if rng.random() < chance else 0

        def one_of(**chances: float) -> str:
            return str(rng.choice(list(chances), p=np.array(list(chances.values())) / sum(chances.values())))

        own_lines = (0.25 if people == 2 else 0.06) if 2 <= people <= 4 and seconds < 400 else 0
        telephone = one_of(none=0.8, shared=0.12, each=own_lines)
        room = one_of(near=0.45, far=0.35, measured=0.2) if telephone == "none" else "near"
        wide_codec = rng.choice(list(acoustics.WIDE_CODECS)) if rng.random() < 0.2 else "none"
        return cls(
            overlap=between(0.02, 0.2, 0.85) if people > 1 else 0,
            evenness=float(rng.choice([0.7, 1.5, 4])),
            equalised=between(0.7, 1, 0.65),
            room=room,
            rt60={"near": between(0.15, 0.4), "far": between(0.35, 0.8), "measured": 0}[room],
            direct_db={"near": between(8, 22), "far": between(-3, 6), "measured": 0}[room],
            level_spread_db=between(0, 12),
            steps_back=bool(rng.random() < (0.45 if people == 1 else 0.2)),
            moves_db=between(0.5, 2.5, 0.7),
            variation=between(0.8, 2.2, 0.7),
            telephone=telephone,
            codec=str(wide_codec if telephone == "none" else rng.choice(list(acoustics.TELEPHONE_CODECS))),
            echo_ms=round(between(100, 300, 0.1)),
            snr_db=round(rng.triangular(5, 28, 40), 1),
            music=one_of(none=0.84, between=0.08, under=0.08),
        )


@dataclass(frozen=True)
class Phrase:
    start: int  # in samples
    speaker: int
    turn: int  # the phrases of one turn share a voice quality and a place
    samples: Floats


def cast(
    voices: list[SourceVoice], people: int, seconds: float, rng: np.random.Generator
) -> list[SourceVoice]:
    """People who can fill the time, often of one source and one sex. Else the fullest of some casts."""
    source = rng.choice(["speakers", "accents", "readers", "any"], p=[0.36, 0.27, 0.17, 0.2])
    sex = rng.choice(["f", "m", "any"], p=[0.3, 0.3, 0.4])
    pool = [voice for voice in voices if source in (voice.source, "any") and sex in (voice.sex, "any")]
    most = sum(sorted(voice.seconds for voice in pool)[-people:])
    # A short recording is shortened to its voices, and a long one takes whoever has enough speech.
    if len(pool) < people or most < (0.3 if seconds < 180 else 0.8) * seconds:
        pool = voices
    weights = np.array([min(voice.seconds, 1.5 * seconds / people) ** 2 for voice in pool])
    casts = [
        [pool[index] for index in rng.choice(len(pool), people, replace=False, p=weights / weights.sum())]
        for _ in range(3 if seconds < 180 else 30)
    ]
    return max(casts, key=lambda chosen: min(sum(voice.seconds for voice in chosen), 0.9 * seconds))


def converse(
    voices: list[SourceVoice], seconds: float, conditions: Conditions, rng: np.random.Generator
) -> list[Phrase]:
    talkers = [Talker(voice.from_anywhere(rng), rng, repeat=False) for voice in voices]
    frames = round(min(seconds, 1.15 * sum(voice.seconds for voice in voices)) * FRAME_RATE)
    said: list[Phrase] = []
    turn = began = 0
    manner = replace(shipped(simulation.Conditions), overlap=conditions.overlap, evenness=conditions.evenness)
    for utterance in Conversation(talkers, frames, manner, shipped(TurnTaking), shipped(Phrasing), rng):
        start, samples = utterance.start * HOP, utterance.frames.flatten()
        if not said or utterance.speaker != said[-1].speaker or start - began > 6 * SAMPLE_RATE:
            turn, began = turn + 1, start
        samples[: len(_FADE)] *= _FADE
        samples[-len(_FADE) :] *= _FADE[::-1]
        said.append(Phrase(start, utterance.speaker, turn, samples))
    return said


def take_turns(
    voices: list[SourceVoice], seconds: float, conditions: Conditions, rng: np.random.Generator
) -> list[Phrase]:
    """One long turn after another. In half of the talks, the first person comes back at the end."""
    shares = 0.6 * rng.dirichlet(np.full(len(voices), 3)) + 0.4 / len(voices)
    turns = [
        [
            replace(phrase, speaker=who)
            for phrase in converse([voice], share * seconds, replace(conditions, overlap=0), rng)
        ]
        for who, (voice, share) in enumerate(zip(voices, shares, strict=True))
    ]
    if len(voices) > 1 and len(turns[0]) > 1 and rng.random() < 0.5:
        half = len(turns[0]) // 2
        turns = [turns[0][:half], *turns[1:], turns[0][half:]]
    said: list[Phrase] = []
    for number, turn in enumerate(turns):
        end = said[-1].start + len(said[-1].samples) if said else 0
        shift = end + int(rng.integers(10, 100)) * HOP - turn[0].start
        said += [
            replace(phrase, start=phrase.start + shift, turn=100 * number + phrase.turn) for phrase in turn
        ]
    return said


def as_somebody_else(voice: SourceVoice, rng: np.random.Generator) -> SourceVoice:
    """Up to 12% faster and higher, or slower and lower: in effect a further voice to fit on."""
    speed, flat = rng.uniform(0.88, 1.12), np.zeros_like(SPECTRUM_HZ)
    samples = acoustics.altered(voice.samples[: 150 * SAMPLE_RATE], speed, SPECTRUM_HZ, flat)
    return replace(voice, samples=samples, seconds=min(voice.seconds, 100) / speed)


def with_interlude(said: list[Phrase], length: int, rng: np.random.Generator) -> tuple[list[Phrase], int]:
    """The phrases with a gap for music, at the start or in a pause, and the sample at which it begins."""
    ends = np.maximum.accumulate([phrase.start + len(phrase.samples) for phrase in said])
    pauses = [phrase.start for phrase, end in zip(said[1:], ends, strict=False) if phrase.start > end]
    at = int(rng.choice(pauses)) if pauses and rng.random() < 0.6 else 0
    return [Phrase(p.start + length * (p.start >= at), p.speaker, p.turn, p.samples) for p in said], at


def at_microphone(
    said: list[Phrase],
    voices: list[SourceVoice],
    room: Room,
    further: float,
    conditions: Conditions,
    rng: np.random.Generator,
) -> tuple[list[Phrase], list[Turn], Turn | None]:
    """The phrases as the microphone hears them, their labels, and the time that somebody stands back.

    Their direct sound then falls `further` times as many decibels as their level.
    """
    spectra = np.stack([voice.spectrum_db for voice in voices])
    equalisers = np.clip(conditions.equalised * (spectra.mean(axis=0) - spectra), -15, 12)
    levels = rng.uniform(-0.5, 0.5, len(voices)) * conditions.level_spread_db
    distances = rng.uniform(-3, 3, len(voices))
    seed, back_db = int(rng.integers(1 << 30)), rng.uniform(6, 10)
    away = _second_half_of_main_speaker(said, voices) if conditions.steps_back else None

    heard, turns = [], []
    for phrase in said:
        who, start = phrase.speaker, phrase.start / SAMPLE_RATE
        turn_rng = np.random.default_rng([seed, 1, phrase.turn])
        speed, tilt, level, distance = np.clip(turn_rng.standard_normal(4), -2, 2)
        back = away is not None and away.speaker == voices[who].name and start >= away.start
        gains_db = equalisers[who] + 0.4 * conditions.variation * tilt * _OCTAVES
        dry = acoustics.altered(phrase.samples, 1 + conditions.variation * speed / 100, SPECTRUM_HZ, gains_db)
        dry *= float(np.linalg.norm(phrase.samples) / np.linalg.norm(dry))
        further_db = distances[who] + conditions.moves_db * distance + back * back_db * further
        moves = turn_rng if conditions.moves_db else np.random.default_rng([seed, 2, who])
        wet = acoustics.in_room(dry, room.response(who + back * len(voices), seed, further_db, moves))
        gain = amplitude(levels[who] + conditions.moves_db * level - back * back_db)
        heard.append(Phrase(phrase.start, who, phrase.turn, gain * wet))
        turns.append(Turn(start, round(start + len(dry) / SAMPLE_RATE, 2), voices[who].name))
    return heard, merged(turns), away


def _second_half_of_main_speaker(said: list[Phrase], voices: list[SourceVoice]) -> Turn:
    who = int(np.bincount([p.speaker for p in said], [len(p.samples) for p in said]).argmax())
    own = [phrase for phrase in said if phrase.speaker == who]
    spoken = np.cumsum([0] + [len(phrase.samples) for phrase in own])
    middle = own[int(np.abs(spoken[:-1] - spoken[-1] / 2).argmin())]
    return Turn(middle.start / SAMPLE_RATE, np.inf, voices[who].name)


def transmitted(
    heard: list[Phrase], added: Floats, conditions: Conditions, rng: np.random.Generator
) -> Floats:
    """The phrases mixed with echo, noise and `added`, and sent through their lines or their codec."""
    parties = sorted({phrase.speaker for phrase in heard}) if conditions.telephone == "each" else [None]
    mix = np.zeros(len(added), np.float32)
    for number, party in enumerate(parties):
        track = np.zeros(len(added), np.float32)
        for phrase in heard:
            if party in (None, phrase.speaker):
                place = track[phrase.start :][: len(phrase.samples)]
                place += phrase.samples[: len(place)]
        if conditions.echo_ms and not number:
            track = acoustics.with_echo(track, conditions.echo_ms, rng.uniform(-18, -6))
        track += amplitude(-conditions.snr_db) / len(parties) ** 0.5 * acoustics.noise(len(track), rng)
        if not number:
            track += added
        if conditions.telephone != "none":
            codec = str(rng.choice(list(acoustics.TELEPHONE_CODECS))) if number else conditions.codec
            track = acoustics.through_line(track, codec, rng)
        elif conditions.codec != "none":
            track = acoustics.through_codec(track, conditions.codec)
        mix += track
    return mix * (amplitude(rng.uniform(-18, -1)) / float(np.abs(mix).max()))


def build(
    path: Path,
    pool: list[SourceVoice],
    seconds: float,
    is_talk: bool,
    office: MeasuredRoom,
    rng: np.random.Generator,
) -> dict[str, object]:
    """Write one recording with its labels, and give its row of recordings.csv."""
    chances = PEOPLE_IN_TALKS if is_talk else PEOPLE
    people = int(rng.choice(list(chances), p=np.array(list(chances.values())) / 100))
    if seconds >= 600:
        people = max(people, int(rng.integers(4, 11)))  # fewer have too little speech
    elif people > 6:
        seconds = max(seconds, 8 * people)
    people = min(people, int(seconds / 3))
    conditions, voices = Conditions.draw(people, seconds, rng), cast(pool, people, seconds, rng)
    if is_talk:
        voices = [as_somebody_else(voice, rng) for voice in voices]
        if rng.random() < 0.6:  # close to a good microphone, where a step back changes most
            conditions = replace(
                conditions,
                room="near",
                rt60=round(rng.uniform(0.2, 0.5), 2),
                direct_db=round(rng.uniform(12, 25), 1),
                equalised=0,
                snr_db=max(conditions.snr_db, 30),
            )
    said = (take_turns if is_talk else converse)(voices, seconds, conditions, rng)
    interlude = round(rng.uniform(4, 15) * FRAME_RATE) * HOP
    if conditions.music == "between":
        said, at = with_interlude(said, interlude, rng)
    room = office if conditions.room == "measured" else SimulatedRoom(conditions.rt60, conditions.direct_db)
    further = rng.uniform(1, 2.5) if is_talk else 1
    heard, turns, away = at_microphone(said, voices, room, further, conditions, rng)

    seconds = round(max(turn.end for turn in turns) + rng.uniform(0.1, 1), 2)
    added = np.zeros(round(seconds * SAMPLE_RATE), np.float32)
    if conditions.music == "between":
        added[at : at + interlude] = amplitude(rng.uniform(-8, 2)) * acoustics.music(interlude, rng)
    elif conditions.music == "under":
        added += amplitude(rng.uniform(-22, -10)) * acoustics.music(len(added), rng)
    write_audio(path, AudioArray(transmitted(heard, added, conditions, rng), SAMPLE_RATE))
    path.with_suffix(".rttm").write_text(format_rttm({path.stem: turns}), encoding="utf-8")
    path.with_suffix(".uem").write_text(format_uem({path.stem: np.array([[0, seconds]])}), encoding="utf-8")

    talk = {name: intervals.total(times) for name, times in by_speaker(turns).items()}
    return {
        "id": path.stem,
        "half": path.parent.name,
        "seconds": seconds,
        "people": len(talk),
        "source": "+".join(sorted({voice.source for voice in voices})),
        "sex": "+".join(sorted({voice.sex for voice in voices})),
        **asdict(conditions),
        "stepped_back": f"{away.speaker} {away.start:.2f}" if away else "",
        "overlapped": round(sum(talk.values()) / intervals.total(speech(turns)) - 1, 3),
        "least_talk_seconds": round(min(talk.values()), 2),
        "repeated_seconds": 0,
        "voices": " ".join(talk),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    lengths = [limits for limits, count in LENGTHS.items() for _ in range(count)]
    rows = []
    with threads.using(1):
        halves, office = read_halves(options.data), MeasuredRoom.read(options.data / "rooms")
        for side, (half, count) in enumerate(RECORDINGS.items()):
            for number in range(count + TALKS[half]):
                rng = np.random.default_rng([SEED, side, number])
                # 7 spreads the long ones.
                shortest, longest = lengths[7 * number % len(lengths)] if number < count else (25, 80)
                path = options.out / half / f"{half}{number:03}.wav"
                rows.append(
                    build(path, halves[half], rng.uniform(shortest, longest), number >= count, office, rng)
                )
    with (options.out / "recordings.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
