# --nj processes on this machine; by default one a core.
_target_: sail.steps.launchers.local.Local
