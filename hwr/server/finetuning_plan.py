"""What a model is to learn from and be tried on, and what is kept of that beside the model."""

from collections.abc import Collection, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from hwr.server.schema import Comparison

LEAST_LINES, LEAST_UNCHECKED_LINES = 20, 60
_HELD_OUT_SHARE, _MOST_HELD_OUT = 1 / 7, 400


class PlannedPage(BaseModel):
    id: str
    layout: str
    lines: int
    """How many are checked."""
    is_held_out: bool = False


class Plan(BaseModel):
    name: str
    pages: list[PlannedPage]
    mended: list[str]
    """The layouts that the line finder learns from."""
    self_train: bool
    language: str
    current: str
    """The model in use."""
    rival: str
    """The one to compare with, which has learned none of the held-out pages."""
    rival_file: str
    base_file: str
    teacher: str = ""
    """A large model, whose confirmed words are learned too."""


class Lineage(BaseModel):
    earlier_model: str
    earlier_language: str = "auto"
    self_trained: bool = False
    """Or taught by a large model. Teaching from checked lines builds on either."""
    pages: list[str] | None = None
    """The ids of those whose text it has learned. None if it may have learned any."""
    comparison: Comparison | None = None


def read_lineage(model: Path | str) -> Lineage | None:
    """Of a model that was taught here. The file once held the comparison alone."""
    try:
        content = Path(model).with_suffix(".json").read_bytes() if isinstance(model, Path) else b""
        lineage = Lineage.model_validate_json(content)
        if lineage.pages is None:
            lineage.comparison = Comparison.model_validate_json(content)
    except (OSError, ValidationError):
        return None
    return lineage


def hold_out(pages: Sequence[PlannedPage], learned: Collection[str]) -> set[str]:
    """Whole pages that are not among the `learned`, with about a seventh of the checked lines.

    Lines of a page that was learned would flatter: they share its pen, its paper and its names.
    """
    total, held, lines = sum(page.lines for page in pages), set[str](), 0
    wanted = min(total * _HELD_OUT_SHARE, _MOST_HELD_OUT)
    # Ids are as good as random, and keep their order from one time to the next.
    for page in sorted(pages, key=lambda page: page.id):
        if (
            page.lines
            and page.id not in learned
            and lines < wanted
            and lines + page.lines <= 0.6 * total
        ):
            held.add(page.id)
            lines += page.lines
    return held if lines >= min(wanted, 4) else set()
