"""Kernels run where nothing can be written."""

import os
import subprocess
import sys


def test_a_kernel_runs_without_any_cache_folder(tmp_path):
    (tmp_path / "kernel.py").write_text(
        "from sail.arrays import compiled\n@compiled\ndef twice(x): return 2 * x\nprint(twice(21))\n"
    )
    # A file in a folder's place stops even root, which read-only permissions do not.
    (blocked := tmp_path / "__pycache__").touch()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    command = [sys.executable, tmp_path / "kernel.py"]
    ended = subprocess.run(command, env=os.environ | homes, capture_output=True, text=True)
    assert (ended.stdout, ended.stderr) == ("42\n", "")
