"""Stage 3's pictures, which the report shows too."""

from ..cache.pictures import StoredPicture, write_pictures
from ..diarization.runs import PAPER_VARIANT, Run, live
from ..experiment import Experiment


def write_tuning_plots(experiment: Experiment, runs: list[Run]) -> None:
    pictures = tuning_pictures(live(runs))
    write_pictures(experiment, {run.file("tuning", ".png"): picture for run, picture in pictures.items()})


def tuning_pictures(runs: list[Run]) -> dict[Run, StoredPicture]:
    pictures, papers = {}, {run.name: run.threshold for run in runs if run.variant == PAPER_VARIANT}
    for run in runs:
        if (curve := run.curve) and (tuning := run.system.tuning):
            scores = curve.scores
            pictures[run] = StoredPicture(
                "sail.plots.tuning.tuning_figure",
                title=f"{run}: {curve.protocol} DER on {curve.set}",
                symbol=f"{tuning.symbol} (system.{tuning.setting})",
                log=tuning.log,
                values=curve.values,
                ders=[score.der for score in scores],
                confusions=[score.confusion for score in scores],
                speakers=[score.hypothesis_speakers / score.recordings for score in scores],
                true_speakers=scores[0].reference_speakers / scores[0].recordings,
                chosen=run.threshold,
                chosen_as="picked" if run.origin == curve.set else "shipped, kept",
                shipped=None if curve.shipped == run.threshold else curve.shipped,
                paper=papers.get(run.name),
            )
    return pictures
