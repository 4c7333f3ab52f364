"""A PAGE or ALTO file as a page with its image."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hwr.collection.pairing import Pairing
from hwr.document.page import MAX_LINE_LENGTH, Page
from hwr.imaging.loading import page_indexes, size_in_inches
from hwr.support.errors import InputError
from hwr.support.text import normalize

if TYPE_CHECKING:
    from hwr.formats.xml.assembling import LayoutFile


def checked_text(problems: list[str], place: str, text: str) -> str | None:
    """The text, normalised. One that is too long joins the problems instead."""
    if len(text) <= MAX_LINE_LENGTH:
        return normalize(text)
    problems.append(f"{place}: the text exceeds the limit of {MAX_LINE_LENGTH:,} characters a line")
    return None


def page_of(
    layout: "LayoutFile", path: Path, name: str, checked: Callable[[str, str], str | None]
) -> Page:
    lines = []
    for line in layout.page.lines:
        id_ = f"{name}#{line.id}"
        lines.append(replace(line, id=id_, text=checked(id_, line.transcription.text) or None))
    return replace(layout.page, id=name, lines=tuple(lines), layout=path)


def index_in(image: Path, indexes: Sequence[int], layout: Path, number: int | None) -> int:
    """Which of the image's pages a layout describes, by the `number` that it states."""
    # With one image a page, the number counts pages of the volume and not of the file.
    if len(indexes) == 1:
        return indexes[0]
    if number is None and layout.stem != image.stem:
        raise InputError(
            f"{layout}: does not say which of the {len(indexes):,} pages of {image} it describes; "
            "save that page as an image of its own"
        )
    if (index := (number or 1) - 1) not in indexes:
        raise InputError(f"{layout}: belongs to page {number}, which {image} does not have")
    return index


def with_image(page: Page, layout: "LayoutFile", pairing: Pairing) -> Page:
    assert page.layout is not None
    image = pairing.scan_of(page.layout, page.markup.name, layout.image_path, page.scan_digest)
    number = page.number_in_volume if layout.is_numbered else None
    return on_image(page, layout, image, index_in(image, page_indexes(image), page.layout, number))


def on_image(page: Page, layout: "LayoutFile", image: Path, index: int) -> Page:
    size = page.size
    if size is None and layout.units_per_inch:
        inches = size_in_inches(image, index)
        if inches is None:
            raise InputError(
                f"{page.id}: does not measure in pixels, and neither it states the page's size "
                f"nor {image} its resolution"
            )
        size = inches[0] * layout.units_per_inch, inches[1] * layout.units_per_inch
    return replace(page, image=image, image_index=index, size=size)


def with_content(page: Page, problems: list[str], with_shapes: bool = True) -> Page:
    """Read the lines and regions of a page that was listed without them.

    Without `with_shapes` it is quicker, and its lines may lack their outlines and words.
    """
    from hwr.formats.xml.reading import read_layout  # lxml loads slowly.

    if page.layout is None:
        return page
    if (layout := read_layout(page.layout, with_shapes=with_shapes)) is None:
        raise InputError(f"{page.layout}: is no longer PAGE or ALTO")
    whole = page_of(layout, page.layout, page.id, lambda *given: checked_text(problems, *given))
    whole = replace(whole, size=whole.size or page.size, filing=page.filing)
    return replace(whole, image=page.image, image_index=page.image_index)
