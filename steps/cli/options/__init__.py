"""The options of every command. Nothing slow is imported here, so `--help` is instant.

A command is a function in a module of this package, listed in that module's `COMMANDS`. It runs as the `main`
of the module of its name in `steps/cli/`.
"""

import importlib
import pkgutil

COMMANDS = {
    command.__name__: command
    for module in pkgutil.iter_modules(__path__)
    for command in getattr(importlib.import_module(f"{__name__}.{module.name}"), "COMMANDS", ())
}
