"""Stage 3's pictures, which the report shows too."""

from ..cache.pictures import StoredPicture, write_pictures
from ..diarization.trials import Trial, live
from ..experiment import Experiment

PAPER_VARIANT = "paper"


def write_tuning_plots(experiment: Experiment, trials: list[Trial]) -> None:
    pictures = tuning_pictures(live(trials))
    write_pictures(experiment, {trial.file("tuning", ".png"): picture for trial, picture in pictures.items()})


def tuning_pictures(trials: list[Trial]) -> dict[Trial, StoredPicture]:
    pictures = {}
    for trial in trials:
        if curve := trial.curve:
            setup, scores = trial.setup, curve.scores
            papers = setup.config.system.get("variants", {}).get(PAPER_VARIANT, {})
            pictures[trial] = StoredPicture(
                "sail.plots.tuning.tuning_png",
                title=f"{trial}: {curve.protocol} DER on {curve.set}",
                symbol=f"{setup.tuning['symbol']} ({setup.threshold_key})",
                log=setup.tuning["log"],
                values=curve.values,
                ders=[score.der for score in scores],
                confusions=[score.confusion for score in scores],
                speakers=[score.hypothesis_speakers / score.recordings for score in scores],
                true_speakers=scores[0].reference_speakers / scores[0].recordings,
                chosen=setup.threshold,
                chosen_as="picked" if trial.origin == curve.set else "default kept",
                paper=papers.get(setup.tuning["setting"]),
            )
    return pictures
