"""Reading a corpus as it is distributed, through its module in local/."""

import json
import logging
import os
import pkgutil
import re
import shutil
from contextlib import suppress
from pathlib import Path

from sail.dataset import Dataset
from sail.errors import SailError
from sail.io.audio import AudioFile

from ..cache.fingerprints import digest, listing, part_digest, source_digest
from ..cache.store import DAMAGE, read_json
from ..experiment import Experiment
from ..recipe import recipe_folder
from .descriptions import parts_of
from .manifest import read_manifest, write_manifest

log = logging.getLogger(__name__)

_REMEMBERED = "corpus_dirs.json"
_FOLDER_SETTINGS = ("responses",)  # settings that name a further folder of input
_LISTS_AUDIO = re.compile(r"(/wav\.scp|\.jsonl|\.jsonl?\.gz|recordings[^/]*\.json)\Z")  # Kaldi's, or lhotse's


def read_corpus(experiment: Experiment) -> Dataset:
    request, part = experiment.request, experiment.recipe["corpus"]
    settings = {name: value for name, value in part.items() if name != "_target_"}
    folders = corpus_dirs(experiment)
    if folders and not request.corpus_dirs:
        log.info(f"  the corpus is in {' and '.join(map(str, folders))}")
    if request.download:
        pkgutil.resolve_name(experiment.recipe["download"])(folders[0], **settings)

    files = listing(folders)
    shipped = [row[:3] for row in listing([recipe_folder(request.corpus)])]  # such as the demo's voices
    named = listing(Path(str(settings[name])) for name in _FOLDER_SETTINGS if settings.get(name))
    tables = [str(Path.cwd()) for name, *_ in files if _LISTS_AUDIO.search(name)]  # paths may be relative
    code = (
        part_digest(part),
        [source_digest(f"{__package__}.{name}") for name in ("manifest", "descriptions")],
    )
    key = digest(code, list(map(str, folders)), files, shipped, named, tables)
    scratch = request.data_folder / "prepared" / key
    manifest = scratch / "manifest.json"

    if dataset := _prepared(manifest, bool(tables)):
        log.info("  corpus: 0 computed, 1 reused")
    else:
        shutil.rmtree(scratch, ignore_errors=True)
        write_manifest(manifest, pkgutil.resolve_name(part["_target_"])(folders, scratch, **settings))
        dataset = read_manifest(manifest)
        experiment.workspace.computed += 1
        log.info("  corpus: 1 computed, 0 reused")
    work = request.work_dir.absolute()
    names = [str(folder.relative_to(work) if folder.is_relative_to(work) else folder) for folder in folders]
    experiment.data.write(_REMEMBERED, json.dumps(names) + "\n")
    return dataset


def _prepared(manifest: Path, has_tables: bool) -> Dataset | None:
    """The stored one, if it still holds: audio that was made, or that a table names, can come and go."""
    with suppress(*DAMAGE):
        dataset = read_manifest(manifest)
        audio = parts_of([recording.audio for members in dataset.sets.values() for recording in members])
        is_there = all(each.path.exists() for each in audio if isinstance(each, AudioFile))
        if is_there and not (dataset.missing and has_tables):
            return dataset
    return None


def corpus_dirs(experiment: Experiment) -> list[Path]:
    """Those given, or else those of the last run, so that `--stage 4` needs none."""
    request = experiment.request
    work, remembered = request.work_dir.absolute(), request.data_folder / _REMEMBERED
    if request.download and not experiment.recipe["download"]:
        raise SailError(
            f"--download: {request.corpus} cannot be downloaded; give its folder with --corpus-dir"
        )
    folders = [Path(os.path.abspath(folder)) for folder in request.corpus_dirs]
    if not folders and request.download:
        folders = [work / "downloads" / request.corpus]
    elif not folders and remembered.exists():
        try:
            folders = [work / name for name in read_json(remembered)]
        except DAMAGE as error:
            raise SailError(f"{remembered} is damaged; give the corpus's folder with --corpus-dir") from error
    return folders
