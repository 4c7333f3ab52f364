"""The page that shows a search's hits as snippets of their images."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hwr.collection.naming import check_output
from hwr.document.shapes import Box
from hwr.imaging.loading import load_image
from hwr.indexing.hits import Hit, HitPart
from hwr.reports.templating import Picture, fill
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import PathLike, sampled_digest, write_bytes
from hwr.support.progress import progress
from hwr.support.threads import thread_map

log = logging.getLogger(__name__)

# What is shown around a hit, in heights of its box.
_BESIDE, _ABOVE_AND_BELOW = 6, 0.4
_SNIPPET_PIXELS = 200_000


@dataclass(frozen=True)
class _Snippet:
    picture: Picture
    frame: tuple[float, float, float, float]
    """The hit's left, top, width and height, in percent of the picture."""


def write_search_page(
    hits: Iterable[Hit], path: PathLike, *, query: str = "", is_cut: bool = False
) -> None:
    """Write a page that shows each hit on its image, in the order given, under the title `query`.

    `is_cut` says that these are only the best hits. A hit whose image has gone or changed since it
    was indexed is listed without one.
    """
    hits = list(hits)
    by_image: dict[tuple[Path, int], list[HitPart]] = {}
    for part in (part for hit in hits for part in hit.parts):
        by_image.setdefault((part.image, part.image_index), []).append(part)
    check_output(path, [], [image for image, _ in by_image])
    found = progress("Cutting out hits", len(by_image), thread_map(_snippets, by_image.values()))
    snippets = {part: snippet for of_image in found for part, snippet in of_image.items()}
    content = fill("hits", query=query, hits=hits, is_cut=is_cut, snippets=snippets)
    write_bytes(path, content)


def _snippets(parts: list[HitPart]) -> dict[HitPart, _Snippet]:
    """Cut out the parts that lie on one image."""
    image = parts[0].image
    try:
        grey = load_image(image, parts[0].image_index)
    except InputError as error:
        log.warning("%s; its hits are shown without it", error)
        return {}
    is_other = parts[0].image_digest not in ("", sampled_digest(image))
    if is_other or any(p.box[2] > grey.shape[1] or p.box[3] > grey.shape[0] for p in parts):
        log.warning("%s: has changed since it was indexed; its hits are shown without it", image)
        return {}
    return {part: _snippet(grey, part.box) for part in parts}


def _snippet(grey: Array, box: Box) -> _Snippet:
    left, top, right, bottom = box
    width, height = right - left, bottom - top
    beside, above = _BESIDE * height, round(_ABOVE_AND_BELOW * height)
    x, y = max(0, left - beside), max(0, top - above)
    window = grey[y : bottom + above, x : right + beside]
    down, across = (100 / side for side in window.shape)
    frame = across * (left - x), down * (top - y), across * width, down * height
    return _Snippet(Picture.of(window, pixels=_SNIPPET_PIXELS), frame)
