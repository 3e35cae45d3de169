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
from .score import StoredScores, protocols
from .setup import HashedFile
from .trials import Trial, live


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


def cross_check(experiment: Experiment, trials: list[Trial], path: Path) -> None:
    script, reported = (
        HashedFile(path, experiment.workspace.files.of_file(path)),
        protocols(experiment.recipe),
    )
    checks, owners = {}, {}
    for trial in live(trials):
        for name, entries in experiment.corpus.sets.items():
            scores = {entry: StoredScores(entry, trial.turns[entry], reported) for entry in entries}
            for protocol in reported:
                file = trial.file(f"{name}/md-eval.{protocol.name}", ".txt")
                checks[file], owners[file] = StoredCheck(script, scores, protocol), trial
    experiment.obtain(checks.values())
    if cause := experiment.failure(checks.values()):
        raise SailError(cause)
    for file, check in checks.items():
        verdict = experiment.store.load(check)
        kept = experiment.exp.write(file, verdict["output"])
        owners[file].tied |= verdict["tied"]
        if verdict["disagreements"]:
            raise SailError(f"{kept}: md-eval and our scorer disagree. {verdict['disagreements'][0]}")
    for trial in live(trials):
        trial.checked_by_md_eval = True


def second_opinion(trials: Sequence[Trial]) -> str:
    if not all(trial.checked_by_md_eval for trial in trials):
        return "NIST's md-eval was not run, so the figures are those of our scorer alone."
    tied = ", ".join(str(trial) for trial in trials if trial.tied)
    caveat = f", but for more confusion where it takes another of two equally good speaker maps: {tied}"
    return f"NIST's md-eval gives the same figures{caveat if tied else ''}."
