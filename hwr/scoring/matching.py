"""Finding each reference line's hypothesis, though the two may name their files differently."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from unicodedata import normalize

from hwr.document.page import Line, Page
from hwr.formats.folders import IMAGE_SUFFIXES, TRANSCRIPT_SUFFIX
from hwr.support.errors import InputError
from hwr.support.text import printable

_LINE_OF_PAGE = re.compile(r"(.+?\.\w{2,4}(?:#page\d+)?)#(?!page\d+$)([^/\\]+)")
_PAGE_OF_FILE = re.compile(r"(.*?)(#page\d+)?", re.DOTALL)


@dataclass(frozen=True)
class Comparison:
    """A line, or a whole page, beside what was read there."""

    id: str
    reference: str
    hypothesis: str | None
    """None if it is missing."""
    page: Page
    line: Line | None
    """None where the page's lines are joined, because the hypotheses divide it differently."""


@dataclass
class _Document:
    """The lines that lie on one image."""

    name: str
    image: str
    page: Page
    lines: dict[str, Line] = field(default_factory=dict)
    """By the part of their id after the `#`, which is empty for an image of one line."""

    def text(self) -> str:
        return " ".join(line.text for line in self.lines.values() if line.text)


def compare(
    reference: Iterable[Page], hypotheses: Iterable[Page]
) -> tuple[list[Comparison], list[str]]:
    """Return a comparison for all that is transcribed, and the hypotheses' ids that fit nothing."""
    wanted, read = _documents(reference, "reference"), _documents(hypotheses, "hypotheses")
    partners = _pair(wanted, read)
    comparisons, unmatched = [], []
    for index, document in enumerate(wanted):
        partner = read[partners[index]] if index in partners else None
        if partner and not _share_lines(document, partner):
            if text := document.text():
                page = document.page
                comparisons.append(Comparison(document.name, text, partner.text(), page, None))
            else:
                unmatched += [line.id for line in partner.lines.values() if line.text]
            continue
        found = partner.lines if partner else {}
        for key, line in document.lines.items():
            if line.text is not None:
                hypothesis = (found[key].text or "") if key in found else None
                comparisons.append(Comparison(line.id, line.text, hypothesis, document.page, line))
        unmatched += [line.id for key, line in found.items() if _is_stray(key, line, document)]
    for index in sorted(set(range(len(read))) - set(partners.values())):
        unmatched += [line.id for line in read[index].lines.values()]
    return comparisons, unmatched


def _is_stray(key: str, hypothesis: Line, reference: _Document) -> bool:
    return key not in reference.lines or bool(reference.lines[key].text is None and hypothesis.text)


def _documents(pages: Iterable[Page], role: str) -> list[_Document]:
    documents: dict[str, _Document] = {}
    for page in pages:
        # An image without a transcript is listed too, so that no other takes its hypothesis.
        for line in page.lines or (Line(page.id),):
            parts = _LINE_OF_PAGE.fullmatch(line.id)
            name, key = parts.groups() if parts and not line.image else (line.id, "")
            if name not in documents:
                image = os.fspath(line.image or page.image or name)
                image += f"#page{page.image_index + 1}" if page.image_index else ""
                documents[name] = _Document(name, image, page)
            if documents[name].lines.setdefault(key, line).text != line.text:
                raise InputError(f"{line.id}: has two different texts in the {role}")
    return list(documents.values())


def _share_lines(reference: _Document, hypothesis: _Document) -> bool:
    """Lines found on a bare image have nothing to do with a layout's, whatever their ids."""
    layouts = {document.name.lower().endswith(".xml") for document in (reference, hypothesis)}
    return len(layouts) == 1 and not reference.lines.keys().isdisjoint(hypothesis.lines)


def _pair(wanted: Sequence[_Document], read: Sequence[_Document]) -> dict[int, int]:
    """Pair by id, then by the longest ending of the paths that leaves no doubt."""
    pairs = _unique_pairs([d.name for d in wanted], [d.name for d in read])
    for attribute in "image", "name":
        if len(pairs) == min(len(wanted), len(read)):
            break
        left, right = ([_parts(getattr(d, attribute)) for d in side] for side in (wanted, read))
        for depth in range(max(map(len, left + right)), 0, -1):
            taken = set(pairs.values())
            found = _unique_pairs([p[-depth:] for p in left], [p[-depth:] for p in right])
            pairs |= {i: j for i, j in found.items() if i not in pairs and j not in taken}
    return pairs


def _unique_pairs(left: Sequence[object], right: Sequence[object]) -> dict[int, int]:
    """Pair the positions of each key that occurs once on either side."""
    counts, places = Counter([*left, *right]), {key: j for j, key in enumerate(right)}
    return {i: places[key] for i, key in enumerate(left) if key in places and counts[key] == 2}


def _parts(name: str) -> tuple[str, ...]:
    """Return the folders, and the file's name without its ending but with its page number."""
    split = _PAGE_OF_FILE.fullmatch(normalize("NFC", printable(name)).replace("\\", "/"))
    assert split
    path, page = PurePosixPath(split[1]), split[2] or "#page1"
    stem = path.name
    if stem.lower().endswith(TRANSCRIPT_SUFFIX):
        stem = stem[: -len(TRANSCRIPT_SUFFIX)]
    elif path.suffix.lower() in (*IMAGE_SUFFIXES, ".xml", ".pdf"):
        stem = path.stem
    return *path.parent.parts, stem + page
