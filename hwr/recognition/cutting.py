"""From a page's record to the pixels of its lines."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from hwr.document.page import Line, Page, Region, walk
from hwr.document.turning import quarters_to_level
from hwr.imaging.cropping import check_line_size
from hwr.imaging.loading import load_image
from hwr.imaging.pictures import unpack_picture
from hwr.model.model import OpticalModel
from hwr.recognition.extraction import cut_lines
from hwr.recognition.fitting import upright, widened
from hwr.recognition.legibility import CLEAR, MARGIN, POOR, legibility, sample
from hwr.recognition.line_images import CutLine, CutPage
from hwr.recognition.show_through import without_show_through
from hwr.recognition.unruling import without_rules
from hwr.segmenting.finders import Finder, find_turned, finder_path, load_finder
from hwr.segmenting.single import is_single_line
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import PathLike, file_digest
from hwr.support.text import is_right_to_left

BareImage = Literal["auto", "line", "page"]
"""What an image without a layout file is taken for. Users give it as `--layout`."""

_LINES_OF_A_SURE_PAGE = 5
_LONG_LINE = 6
"""In heights."""


@dataclass(frozen=True)
class Cutter:
    bare_image: BareImage = "auto"
    finder: PathLike | Finder = "learned"
    optical: OpticalModel | None = field(default=None, repr=False)
    """Tells which way up a page is, and in which direction its columns are read."""
    exact: bool = False
    """Keeps every pixel of large writing, and JPEG's slower way to grey. A review page names its
    lines by those pixels, so they must stay the same in every release."""

    def __post_init__(self) -> None:
        if self.finder not in ("learned", "classic") and not callable(self.finder):
            object.__setattr__(self, "_digest", file_digest(finder_path(self.finder) or Path()))
            object.__setattr__(self, "finder", load_finder(self.finder))

    @property
    def fingerprint(self) -> str:
        """Differs whenever the lines that it finds may."""
        return f"{self.bare_image} {getattr(self, '_digest', self.finder)}"

    def cut_page(self, page: Page) -> CutPage:
        """Return the page's lines in reading order, and a problem for each that cannot be had."""
        if page.image is None:
            return _load_lines(page, self.exact)
        try:
            return self.cut_pixels(page, load_image(page.image, page.image_index, self.exact))
        except InputError as error:
            return CutPage(page, problems=[str(error)])

    def cut_pixels(self, page: Page, grey: Array) -> CutPage:
        """`grey` is the page's image, uint8[H, W]."""
        return replace(self._cut_any(page, grey), cut_another=self.cut_page)

    def _cut_any(self, page: Page, grey: Array) -> CutPage:
        if page.lines:
            return self._cut_layout(upright(page, grey), grey)
        kind = "page" if page.layout else self.bare_image
        # Telling a line from a page is slow, and needless once many lines have been found.
        is_wide = grey.shape[1] > 3 * len(grey) or len(grey) < 200
        if kind == "line" or (kind == "auto" and is_wide and is_single_line(grey)):
            return CutPage(page, [_whole(Line(page.id), grey)], _size(grey))
        page = upright(page, grey) if page.regions else page
        found = self.find(page, grey, 0)
        is_in_doubt = kind == "auto" and not is_wide and len(found.lines) < _LINES_OF_A_SURE_PAGE
        if is_in_doubt and is_single_line(grey):
            return CutPage(page, [_whole(Line(page.id), grey)], _size(grey))
        return self._only_writing(self._best_way_up(page, grey, found))

    def cut_turned(self, page: Page, grey: Array, quarters: int) -> CutPage:
        """Like `cut_pixels`, for a bare page whose way up a person has given."""
        cut = self._only_writing(self.find(page, grey, quarters))
        return replace(cut, cut_another=self.cut_page)

    def _only_writing(self, cut: CutPage) -> CutPage:
        if self._judge and not self.exact:
            cut = without_show_through(cut, self._judge)
        if not cut.lines and not cut.problems:
            blank = "no lines of writing were found; it seems to be blank"
            cut.warnings.append(f"{cut.page.id}: {blank}")
        return cut

    def find(self, page: Page, grey: Array, quarters: int) -> CutPage:
        """Find and cut the lines of a page that must be turned clockwise by right angles."""
        page = page.scaled_to(_size(grey))
        given = [
            r for r in walk(page.regions) if r.kind == "TextRegion" and r.polygon and not r.regions
        ]
        finder = self.finder if callable(self.finder) else load_finder(self.finder)
        alphabet = "".join(self.optical.topology.alphabet) if self.optical else ""
        found = find_turned(finder, grey, given, is_right_to_left(alphabet), quarters)
        prefix = f"{page.id}-" if page.number_in_file else f"{page.id}#"
        lines = [replace(line, id=f"{prefix}line{n}") for n, line in enumerate(found.lines, 1)]
        markup = replace(
            page.markup, attributes={**page.markup.attributes, **found.markup.attributes}
        )
        return self._cut(replace(page, regions=_joined(page, found), markup=markup), grey, lines)

    def _cut(self, page: Page, grey: Array, lines: list[Line], flipped: bool = False) -> CutPage:
        if not self.exact:
            grey, lines = without_rules(page, grey, lines)
        return cut_lines(page, grey, lines, flipped, reduce=not self.exact)

    @property
    def _judge(self) -> OpticalModel | None:
        return self.optical if self.optical and self.optical.emissions.name == "conv" else None

    def _cut_layout(self, page: Page, grey: Array) -> CutPage:
        lines = list(page.scaled_to(_size(grey)).lines)
        cut = self._cut(page, grey, lines)
        if wider := widened(cut):
            problems, cut = cut.problems, self._cut(page, grey, lines := wider)
            cut.problems += problems
            cut.warnings.append(
                f"{page.id}: its outlines cut through the letters, and were widened"
            )
        if self._judge and self._clearness(cut)[1]:
            return replace(
                self._cut(page, grey, lines, flipped=True),
                problems=cut.problems,
                warnings=cut.warnings,
            )
        return cut

    def _best_way_up(self, page: Page, grey: Array, cut: CutPage) -> CutPage:
        if quarters := quarters_to_level(Page("", tuple(item.line for item in cut.lines))):
            cut = self.find(page, grey, quarters)
        if not self._judge:
            return cut
        clearness, is_flipped = self._clearness(cut)
        if clearness < POOR and not self._has_long_lines(cut):
            other = self.find(page, grey, quarters + 1)
            if (rival := self._clearness(other))[0] > clearness + 2 * MARGIN:
                cut, quarters, is_flipped = other, quarters + 1, rival[1]
        return self.find(page, grey, quarters + 2) if is_flipped else cut

    def _has_long_lines(self, cut: CutPage) -> bool:
        """Only the classic finder makes up long lines across a page that lies on its side."""
        long = sum(length > _LONG_LINE * height for length, height in (x.size for x in cut.lines))
        return self.finder != "classic" and long >= max(_LINES_OF_A_SURE_PAGE, len(cut.lines) / 3)

    def _clearness(self, cut: CutPage) -> tuple[float, bool]:
        """The legibility of the better way up, and whether that is not the way of `cut`."""
        assert self._judge is not None
        lines = sample(cut)
        own = legibility(self._judge, lines)
        other = legibility(self._judge, lines, flipped=True) if own < CLEAR else 0
        return max(own, other), other > own + MARGIN


def _joined(page: Page, found: Page) -> tuple[Region, ...]:
    """The regions of a layout that has none for text, such as a stamp's, stay beside the new."""
    names = {region.markup.name for region in walk(found.regions)}
    kept = (
        replace(r, markup=replace(r.markup, name=f"{r.markup.name}_given"))
        if r.markup.name in names
        else r
        for r in page.regions
    )
    return (*found.regions, *kept)


def _size(grey: Array) -> tuple[int, int]:
    return grey.shape[1], grey.shape[0]


def _whole(line: Line, grey: Array) -> CutLine:
    try:
        check_line_size(*grey.shape)
    except InputError as error:
        raise InputError(f"{line.id}: {error}") from error
    return CutLine(line, grey)


def _load_lines(page: Page, exact: bool) -> CutPage:
    cut = CutPage(page)
    for line in page.lines:
        try:
            cut.lines.append(_load_line(line, exact))
        except InputError as error:
            cut.problems.append(str(error))
    return cut


def _load_line(line: Line, exact: bool) -> CutLine:
    if line.picture is not None:
        pixels, mask = unpack_picture(line.picture, line.id)
        return CutLine(line, pixels, mask)
    if line.image is None:
        raise InputError(f"{line.id}: has no image")
    return _whole(line, load_image(line.image, exact=exact))
