"""What adaptation adds to a diarization recipe: the model, its curves, and a variant of each system."""

import logging
import os
from dataclasses import replace

from sail.display import counted
from sail.errors import SailError
from sail.settings import instantiate
from sail.training.plan import Curves, Training

from ..cache.pictures import StoredPicture, write_pictures
from ..corpus.prepare import Duration
from ..diarization.runs import Run
from ..diarization.systems.from_file import SystemFromFile
from ..diarization.systems.setup import HashedFile
from ..diarization.tune import tuning_set
from ..experiment import Experiment
from ..tables import format_csv
from . import split
from .job import StoredAdaptation, check_installed

log = logging.getLogger(__name__)

VARIANT, ROLE = "adapted", "segmentation"
MODEL, TABLE, PICTURE = "adapted/segmentation.onnx", "adapted/training.csv", "adapted/training.png"
_TITLE = "The loss and the held-out DER while the segmentation network is adapted"


class Adaptation:
    """Building one checks the settings, so that a mistake is refused before any work is done."""

    def __init__(self, experiment: Experiment, runs: list[Run]) -> None:
        self.experiment = experiment
        self._training: Training = instantiate(experiment.recipe["adapt"])
        self._systems = {
            run: run.system
            for run in runs
            if run.is_main and isinstance(run.system, SystemFromFile) and ROLE in run.system.setup.models
        }
        models = {each.setup.models[ROLE].digest: each.setup.models[ROLE] for each in self._systems.values()}
        if not models:
            raise SailError("adapt=segmentation: no system uses that network; add --systems neural,hybrid")
        if len(models) > 1:
            files = ", ".join(str(model.path) for model in models.values())
            raise SailError(f"adapt=segmentation adapts one model, but the systems use several: {files}")
        (self._stock,) = models.values()
        if os.path.realpath(self._stock.path) == os.path.realpath(experiment.exp.folder / MODEL):
            raise SailError(
                f"{self._stock.path}: adapting would replace this model; use a copy of it, or --tag"
            )
        check_installed()

    def prepare(self) -> None:
        """The end of stage 0: divide the data. A train set that only the network needs leaves the corpus."""
        experiment = self.experiment
        train = experiment.corpus.sets.get("train", [])
        # Measuring each recording drops those that cannot be decoded.
        experiment.obtain_or_drop({entry: [Duration(entry)] for entry in train})
        sets, tuned_on = experiment.corpus.sets, tuning_set(experiment.recipe, experiment.corpus.sets)
        tested = {entry.audio_key for entry in sets.get("test", [])}
        if not (train := [entry for entry in sets.get("train", []) if entry.audio_key not in tested]):
            raise SailError(
                "adapt=segmentation needs a train set, apart from test; this corpus has "
                + (f"only {', '.join(sets)}" if "train" not in sets else "the same audio in both")
            )
        if "dev" in sets and tuned_on != "train":
            self._split = split.on_dev(train, sets["dev"])
            experiment.corpus = replace(experiment.corpus, sets={k: sets[k] for k in sets if k != "train"})
        else:
            self._split = split.within(train, self._training.held_out_share)
        if not self._split.train:
            raise SailError(
                f"adapt=segmentation: all of train has the same audio as {self._split.description}"
            )

    def train(self, runs: list[Run]) -> None:
        """The start of stage 1. Each system that uses the network gets a variant in `runs`."""
        experiment = self.experiment
        job = StoredAdaptation(self._stock, self._split, experiment.recipe["adapt"])
        experiment.obtain([job])
        if cause := experiment.failure([job]):
            raise SailError(f"adapt=segmentation failed: {cause}")
        content, curves = experiment.store.load(job)
        path = experiment.exp.write(MODEL, content)
        pictures = [(_TITLE, self._write_curves(curves))]
        log.info(f"  {(note := self._note(curves))}")
        experiment.corpus = replace(experiment.corpus, notes=(*experiment.corpus.notes, note))
        model = HashedFile(path, experiment.workspace.files.of_file(path))
        for run, system in self._systems.items():
            setup = replace(system.setup, models={**system.setup.models, ROLE: model})
            variant = Run(
                replace(system, setup=setup), VARIANT, run.given, tuning_entries=self._split.held_out
            )
            variant.pictures, pictures = pictures, []  # the report draws the curves once
            runs.insert(runs.index(run) + 1, variant)

    def _write_curves(self, curves: Curves) -> StoredPicture:
        rows = {
            step: {"step": str(step), "loss": f"{loss:.4f}"} for step, loss in enumerate(curves.losses, 1)
        }
        for step, loss, der, blend in curves.checks:
            rows.setdefault(step, {"step": str(step)}).update(
                held_out_loss=f"{loss:.4f}", held_out_der=f"{der:.2f}", blend=f"{blend:g}"
            )
        table = format_csv([rows[step] for step in sorted(rows)], ("step", "loss"))
        self.experiment.exp.write(TABLE, table)
        picture = StoredPicture(
            f"{__package__}.plot.curves_figure", **curves._asdict(), kept_step=curves.best.step
        )
        write_pictures(self.experiment, {PICTURE: picture})
        return picture

    def _note(self, curves: Curves) -> str:
        first, best, held_out = curves.checks[0], curves.best, self._split.description
        note = (
            f"The segmentation network was trained for {counted(len(curves.losses), 'step')} on "
            f"{counted(len(self._split.train), 'recording')} of train, and checked on {held_out}. "
        )
        if not best.step:
            return f"{note}It was no better there, so the {VARIANT} rows keep the stock weights."
        note += (
            f"There its DER inside windows fell from {first.der:.2f} to {best.der:.2f}, at step {best.step}."
        )
        is_shown = "train" in self.experiment.corpus.sets
        return note + f" On train, the {VARIANT} rows are scored on what they learnt from." * is_shown
