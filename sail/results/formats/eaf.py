"""ELAN's annotation format, with a tier for each speaker and a link to the recording."""

import mimetypes
import re

from pympi import Elan

from sail.results.document import Document

_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def write(document: Document) -> str:
    eaf = Elan.Eaf(author="SAIL")
    eaf.adocument["DATE"] = "1970-01-01T00:00:00+00:00"  # so that the same turns give the same file
    eaf.header["TIME_UNITS"] = "milliseconds"
    eaf.remove_tier("default")
    if media := document.media:
        kind = "audio/x-wav" if media.suffix.lower() == ".wav" else mimetypes.guess_type(media)[0]
        eaf.add_linked_file(media.absolute().as_uri(), mimetype=kind or "unknown")
    for speaker, entries in document.tiers().items():
        name = _NOT_IN_XML.sub("\ufffd", speaker)
        eaf.add_tier(name, part=name)
        for start, end, text in entries:
            first = round(start * 1000)
            eaf.add_annotation(
                name, first, max(round(end * 1000), first + 1), _NOT_IN_XML.sub("\ufffd", text)
            )
    # ELAN numbers the annotations that its user adds from here on.
    eaf.properties = [("lastUsedAnnotationId", eaf.maxaid)]
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{Elan.to_string(eaf)}'
