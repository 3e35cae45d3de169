"""A document in one of the formats, as text or as files."""

import io
import pkgutil
from pathlib import Path
from typing import Any

from sail.io.atomic import encoded
from sail.io.ids import distinct_names
from sail.results.document import Document
from sail.results.formats import Format
from sail.results.ledger import write_result


def rendered(document: Document, format: Format) -> Any:
    """Text, or for a format that is not text, pairs of a speaker and their file."""
    return pkgutil.resolve_name(f"sail.results.formats.{format.writer}")(document)


def save(document: Document, format: Format, path: Path, overwrite: bool) -> list[Path]:
    """The paths that were written. Each speaker's file has the name before its suffix: `call.ann.wav`."""
    if format.is_text:
        write_result(path, io.BytesIO(encoded(rendered(document, format))), overwrite)
        return [path]
    names = (f"{path.stem}.{name}{format.suffix}" for name in distinct_names(document.speakers))
    paths = dict(zip(document.speakers, map(path.with_name, names), strict=True))
    for speaker, content in rendered(document, format):
        write_result(paths[speaker], content, overwrite)
    return list(paths.values())
