"""Stage 5's second opinion: NIST's own script scores the same hypotheses, and must agree."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sail.errors import SailError
from sail.scoring.md_eval import TOLERANCE_SECONDS, disagreements, run_md_eval
from sail.scoring.protocol import Protocol

from ..cache.fingerprints import code_digest
from ..cache.store import Cache, Stored
from ..corpus.entries import Entry
from ..experiment import Experiment
from .runs import Run, live
from .score import StoredScores, protocols
from .systems.setup import HashedFile


class StoredCheck(Stored[dict[str, Any]]):
    """What the script printed for one set, and where that differs from our scores."""

    kind = "md-eval"

    def __init__(self, script: HashedFile, scores: dict[Entry, StoredScores], protocol: Protocol) -> None:
        self.script, self.scores, self.protocol = script.path, scores, protocol
        keys = [(entry.id, each.key) for entry, each in scores.items()]
        super().__init__(None, script.digest, keys, str(protocol), code_digest("sail.scoring.md_eval"))

    def compute(self, cache: Cache) -> dict[str, Any]:
        references = {entry.id: entry.recording.reference for entry in self.scores}
        uems = {entry.id: entry.recording.uem for entry in self.scores}
        hypotheses = {entry.id: cache.get(each.turns) for entry, each in self.scores.items()}
        ours = {entry.id: cache.get(each)[self.protocol.name] for entry, each in self.scores.items()}
        theirs = run_md_eval(self.script, references, hypotheses, uems, self.protocol)
        return {
            "output": theirs.output,
            "disagreements": disagreements(ours, theirs),
            "tied": sum(theirs.tie_seconds.values()) > TOLERANCE_SECONDS,
        }


def cross_check(experiment: Experiment, runs: list[Run], path: Path) -> None:
    script = HashedFile(path, experiment.workspace.files.of_file(path))
    reported = protocols(experiment.recipe)
    checks, owners = {}, {}
    for run in live(runs):
        for name, entries in run.sets(experiment.corpus).items():
            scores = {entry: StoredScores(entry, run.turns[entry], reported) for entry in entries}
            for protocol in reported:
                file = run.file(f"{name}/md-eval.{protocol.name}", ".txt")
                checks[file], owners[file] = StoredCheck(script, scores, protocol), run
    experiment.obtain(checks.values())
    if cause := experiment.failure(checks.values()):
        raise SailError(cause)
    for file, check in checks.items():
        verdict = experiment.store.load(check)
        kept = experiment.exp.write(file, verdict["output"])
        owners[file].tied |= verdict["tied"]
        if verdict["disagreements"]:
            raise SailError(f"{kept}: md-eval and our scorer disagree. {verdict['disagreements'][0]}")
    for run in live(runs):
        run.checked_by_md_eval = True


def second_opinion(runs: Sequence[Run]) -> str:
    if not all(run.checked_by_md_eval for run in runs):
        return "NIST's md-eval was not run, so the figures are those of our scorer alone."
    tied = ", ".join(str(run) for run in runs if run.tied)
    if not tied:
        return "NIST's md-eval gives the same figures."
    return (
        f"NIST's md-eval gives the same figures, except for {tied}. There, two speaker maps are equally "
        "good, and md-eval picks the one that gives more confusion."
    )
