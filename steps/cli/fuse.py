"""`sail fuse`: one RTTM from those of several systems."""

import argparse
import logging
import sys

from sail.errors import SailError
from sail.io.rttm import format_rttm
from sail.scoring.corpus import read_hypotheses
from sail.scoring.fusion import fuse

from .options.parser import UsageError

log = logging.getLogger(__name__)


def main(options: argparse.Namespace) -> int:
    paths = options.hypotheses
    if len(paths) < 2:
        raise UsageError("give a file or a folder for each of at least two systems (see `sail fuse --help`)")
    systems = [read_hypotheses(path) for path in paths]
    recordings = sorted({name for system in systems for name in system})
    if recordings and len(recordings) == sum(map(len, systems)):
        found = zip(paths, systems, strict=True)
        examples = "; ".join(f"{path} has {min(system, default='no turns')}" for path, system in found)
        raise SailError(f"nothing to fuse: no recording is in two of the inputs ({examples})")
    for path, system in zip(paths, systems, strict=True):
        if lacking := [name for name in recordings if name not in system]:
            log.warning(f"{path}: it has no turns for these, and does not vote on them: {', '.join(lacking)}")
    if len(systems) == 2:
        log.warning("two systems cannot outvote each other; fusion helps with three or more")
    fused = {name: fuse([each[name].turns for each in systems if name in each]) for name in recordings}
    sys.stdout.write(format_rttm(fused))
    return 0
