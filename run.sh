#!/usr/bin/env bash
# Runs a recipe; `./run.sh --help` lists the options. On first use it makes .venv and installs the project.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
extra=
for argument in "$@"; do
    [[ $argument != adapt=segmentation ]] || extra=adapt # PyTorch is large, so only who asks for it gets it
done
"$root/steps/install.sh" $extra
exec "$root/.venv/bin/python" -P -m sail run "$@"
