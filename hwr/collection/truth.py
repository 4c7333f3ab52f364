"""Ground truth: the text that training and scoring may believe."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from hwr.collection.inputs import Collection, read_collection
from hwr.document.markup import DOUBTFUL
from hwr.document.page import Line, Page, walk
from hwr.document.results import has_own_text
from hwr.document.spans import is_supplied, is_unsure
from hwr.support.files import Paths

log = logging.getLogger(__name__)


class Trust(NamedTuple):
    """What is believed beside people's unmarked text."""

    model_text: bool = False
    unclear: bool = False
    doubtful: bool = False


PEOPLE_ONLY = Trust()


def read_truth(paths: Paths, trust: Trust = PEOPLE_ONLY, need_images: bool = True) -> Collection:
    collection = read_collection(paths, need_images=need_images)
    return replace(collection, pages=as_truth(collection.pages, trust))


def as_truth(pages: Sequence[Page], trust: Trust) -> list[Page]:
    """Take the text from lines that are not to be believed, and say how many there were."""
    found: dict[str, list[str]] = {}

    def believed(line: Line, page: Page) -> Line:
        if reason := line.text and _objection(line, trust):
            found.setdefault(f"Left out, {reason}", []).append(page.id)
            return replace(line, text=None)
        if line.text and line.author is None and line.transcription.confidence < 1:
            doubt = "Used, though their confidences suggest uncorrected recognition"
            found.setdefault(doubt, []).append(page.id)
        return line

    kept = [replace(page, lines=tuple(believed(x, page) for x in page.lines)) for page in pages]
    for reason, ids in found.items():
        files = list(dict.fromkeys(ids))
        more = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
        log.warning(
            "%s: %s line%s, in %s%s", reason, f"{len(ids):,}", "s" * (len(ids) > 1), files[0], more
        )
    for page in (page for page in kept if not any(x.text or x.author for x in page.lines)):
        if any(has_own_text(page, region) for region in walk(page.regions)):
            log.warning("%s: its text is in regions, not lines; `hwr align` divides it", page.id)
    return kept


def _objection(line: Line, trust: Trust) -> str:
    if not line.is_by_person and not trust.model_text:
        return "as uncorrected recognition (--use-model-text takes them)"
    if is_supplied(line):
        return "as supplied by an editor"
    if is_unsure(line) and not trust.unclear:
        return "as marked unclear or gap (--use-unclear takes them)"
    return f"as marked {DOUBTFUL}" if line.doubtful and not trust.doubtful else ""
