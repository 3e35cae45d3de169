"""`sail models`: where each pretrained model is, and its download."""

import argparse
import logging

from sail.display import printable
from sail.errors import SailError
from sail.io.atomic import write_bytes
from sail.networks.models import DOWNLOADS, locate, models_folder, on_disk

log = logging.getLogger(__name__)

_USED_BY = {"segmentation": "neural and hybrid", "embedding": "neural and known speakers"}


def main(options: argparse.Namespace) -> int:
    fetched = [_fetched(name) for name in DOWNLOADS if options.download]
    for name, download in DOWNLOADS.items():
        place = on_disk(name, None) or "not on disk; `sail models --download` fetches it"
        print(f"{name} model, for {_USED_BY[name]}")
        print(f"  file:   {printable(str(place))}")
        print(f"  source: {download} ({download.size / 1e6:.0f} MB)")
    return 0 if all(fetched) else 1


def _fetched(name: str) -> bool:
    """A failure is reported here, so that the other model is still tried."""
    try:
        path, folder = locate(name, None), models_folder()
        if folder and path.parent != folder:
            write_bytes(folder / f"{name}.onnx", path.read_bytes())
    except SailError as error:
        log.error(error)
        return False
    return True
