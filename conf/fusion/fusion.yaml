# `--systems hybrid,neural,fusion`: a row in which the other rows of the run vote on who speaks when.
_target_: sail.steps.diarization.systems.fusion.Fusion

rows: [] # the names of those that vote; empty for all
method:
  _target_: sail.scoring.fusion.DoverLap
