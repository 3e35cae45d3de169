"""`sail enroll`: add recordings of one speaker, or one speaker of diarized recordings, to a store."""

import argparse
import logging
import re
from collections.abc import Mapping
from pathlib import Path

from sail import threads
from sail.errors import OutputError, SailError
from sail.io.audio import KeptAudio
from sail.io.ids import safe_id
from sail.io.rttm import read_rttm
from sail.io.streams import opened
from sail.networks.models import on_disk
from sail.turns import Annotation, Turn, by_speaker
from sail.voices.store import VoiceStore, check_writable, checked_name, enroll
from sail.voices.voice import Voice, VoiceExtractor

from .options.parser import UsageError

log = logging.getLogger(__name__)

_ADVISED_SECONDS = 20


def main(options: argparse.Namespace) -> int:
    name, labelled = checked_name(options.name), _labelled_recordings(options)
    check_writable(options.voices)
    extract = VoiceExtractor(on_disk("embedding", options.embedding_model))
    failures = 0
    for path in options.audio:
        try:
            turns = _turns_of(path, labelled, options) if options.turns else None
            source = f"{path}, {options.speaker} alone" if turns else str(path)
            if not enroll(options.voices, name, _voice_in(path, turns, extract, options), source):
                log.info(f"{source}: already enrolled as {name}")
        except OutputError:
            raise
        except SailError as error:
            log.error(error)
            failures += 1
    if failures < len(options.audio):
        seconds = VoiceStore.open(options.voices).voices[name].seconds
        advice = f"; {_ADVISED_SECONDS} s or more is recognised better" if seconds < _ADVISED_SECONDS else ""
        log.info(f"{name} has {seconds:.1f} s of speech in {options.voices}{advice}")
    return int(failures > 0)


def _labelled_recordings(options: argparse.Namespace) -> dict[str, Annotation]:
    if (options.turns is None) != (options.speaker is None):
        raise UsageError("--turns and --speaker go together: an RTTM file, and a label in it")
    if options.turns is None:
        return {}
    if len(options.audio) > 1 and re.fullmatch(r"speaker\d+", options.speaker):
        raise UsageError(f"{options.speaker} is somebody else in each recording; enrol from one at a time")
    return {safe_id(recording): annotation for recording, annotation in read_rttm(options.turns).items()}


def _turns_of(
    audio: Path, labelled: Mapping[str, Annotation], options: argparse.Namespace
) -> tuple[Turn, ...]:
    """A file about one recording serves one audio file, whatever it calls it."""
    recording = safe_id(audio.stem)
    if recording not in labelled:
        if len(labelled) != 1 or len(options.audio) != 1:
            raise SailError(f"{options.turns}: no turns for {recording}; it names {len(labelled)} recordings")
        (recording,) = labelled
        log.warning(f"{options.turns}: its turns are those of {recording}, and are used for {audio}")
    turns = labelled[recording].turns
    if options.speaker not in (speakers := sorted(by_speaker(turns))):
        raise SailError(f"{options.turns}: no {options.speaker} in {recording}; it has {', '.join(speakers)}")
    return turns


def _voice_in(
    path: Path, turns: tuple[Turn, ...] | None, extract: VoiceExtractor, options: argparse.Namespace
) -> Voice:
    with opened(path, options.channel, options.track) as source, threads.using(1):
        audio = KeptAudio(source)
        return extract.speakers(audio, turns, options.speaker)[options.speaker] if turns else extract(audio)
