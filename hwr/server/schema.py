"""The bodies of requests and answers. Later releases may add fields, and keep these."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field, model_validator

from hwr.aligning.transcripts import MAX_PAGE_LENGTH
from hwr.document.page import MAX_LINE_LENGTH, Act, Status

Turn = Literal[0, 90, 180, 270]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Point = tuple[Coordinate, Coordinate]
Points = Annotated[list[Point], Field(min_length=2, max_length=10_000, fail_fast=True)]
Outline = list[tuple[float, float]]
Box = tuple[int, int, int, int]
# What XML cannot hold is refused here, before anything is written.
_WRITABLE = r"^[^\x00-\x08\x0e-\x1f\x{fffe}\x{ffff}]*$"
LineText = Annotated[str, Field(max_length=MAX_LINE_LENGTH, pattern=_WRITABLE)]
Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f\x{fffe}\x{ffff}]*$")]
Transcript = Annotated[str, Field(max_length=MAX_PAGE_LENGTH, pattern=_WRITABLE)]
Chosen = Annotated[Sequence[str], Query(description="A page of each document to take, if not all.")]

BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
TAKES_A_FILE = {"requestBody": {"required": True, "content": BINARY}}
_MOST_LINES, _MOST_LETTERS, _MOST_MARKS = 5_000, 300_000, 10_000
"""Of a whole layout in one request. A dense register has 400 lines and 10,000 letters."""


def whole(points: Iterable[Point]) -> tuple[Point, ...]:
    """Layout files hold whole pixels."""
    return tuple((float(round(x)), float(round(y))) for x, y in points)


class Body(BaseModel):
    model_config = ConfigDict(
        use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )


class Refusal(Body):
    detail: str


class Author(Body):
    act: Act
    """A model read the line, or a person edited or confirmed it."""
    name: Name = ""
    time: Name = ""


class Span(Body):
    start: int = Field(ge=0)
    """Counted in Unicode code points."""
    stop: int = Field(ge=0)


class Mark(Span):
    kind: Literal["unclear", "gap", "struck"]


class Tag(Span):
    name: str
    """Such as `person`, `abbrev` or `underlined`."""
    values: dict[str, str]


class Word(Span):
    confidence: float
    alternatives: list[str]
    box: Box
    """Left, top, right and bottom, in pixels of the scan."""


class Writing(Body):
    """What a line says, and who wrote that."""

    text: LineText = ""
    marks: list[Mark] = Field([], max_length=MAX_LINE_LENGTH, fail_fast=True)
    author: Author | None = None
    """None for a line that nobody has read."""


class Line(Writing):
    id: str
    version: str
    """Changes with its outline, its marks and a person's text, but not with a model's."""
    checked: bool
    """Whether a person stands for its text."""
    doubtful: bool
    """Whether its share of a transcript fits the ink badly."""
    baseline: Outline | None
    polygon: Outline | None
    confidence: float | None
    words: list[Word]
    """Only a model's text has a confidence and words."""
    tags: list[Tag]
    """They follow the text as it is edited, and are changed by operations."""


class EditedLine(Line):
    revision: int | None
    """The number of the page's revision that the edit made, if it changed anything."""


class Region(Body):
    id: str
    type: str
    polygon: Outline | None
    cell: tuple[int, int] | None
    """In a table, its row and column, from 0."""
    lines: list[Line]


class Cell(Body):
    row: int
    column: int
    rows: int
    columns: int
    """How many of each it covers."""
    text: str
    """With a line break after each of its lines but the last."""
    checked: bool
    confidence: float | None
    """That of the least sure line that a model read."""
    doubt: str
    """Such as "is not a date"."""


class Table(Body):
    id: str
    corners: list[Outline]
    """Along each edge of a row, from the top, the points where the columns' edges cross it."""
    names: list[str]
    """Of the columns, if a form gives them."""
    headings: list[int]
    """The rows that are no entries."""
    cells: list[Cell]


class PageSummary(Body):
    id: str
    name: str
    heading: str
    """Its document's title and its place there, once that document has been described."""
    status: Status
    confidence: float | None
    """The mean over the lines that no person has checked."""
    lines: int
    checked: int
    """How many lines have a person's text."""
    problem: str
    waiting: bool
    """Whether the page is still to be read."""
    scan: str
    """Changes with the picture."""
    turn: Turn
    """Degrees clockwise that make the scan upright."""
    misfit: str
    """Why its form does not fit it, if so."""


class Page(PageSummary):
    version: str
    """Changes with all that a person can change."""
    size: tuple[int, int]
    language: str
    regions: list[Region]
    """The text regions, in reading order."""
    previous: str | None
    next: str | None
    file: str
    """Its scan's path in the folder."""
    pages_in_file: int
    tables: list[Table]


class Pages(Body):
    total: int
    pages: list[PageSummary]


class Added(Body):
    pages: list[str]
    """The ids of the new pages."""
    problems: list[str]
    updated: list[str] = []
    """The ids of the pages that were there, and took the text of a layout."""


class Move(Body):
    name: str = Field(max_length=1_000, pattern=r"^[^\x00-\x1f]+$")
    """The scan's new path in the folder. Its suffix stays."""


class Removed(Body):
    id: str
    name: str
    time: str
    hidden_page: str | None = None
    """The id of a page whose file stays, because it has other pages."""


class Stray(Body):
    """A layout with people's or imported text, whose scan is gone or has changed."""

    layout: str
    problem: str
    checked: int
    page: str | None
    """The id of the page that has its scan's name today."""


class StrayChoice(Body):
    layout: str
    page: Name | None
    """The id of the page that is to have its text. With None, it is only put aside."""
    name: Name = ""
    """Of the person."""


class Import(Body):
    """Pages whose text came from another program without an author."""

    folder: str
    program: str
    pages: int
    is_by_people: bool | None
    """None until the user has said."""


class ImportAnswer(Body):
    folder: str
    program: str
    was: bool | None = None
    """These three name the import, this one by its `is_by_people` so far."""
    is_by_people: bool


class Revision(Body):
    first: int
    last: int
    """Typing makes several revisions in a row."""
    label: str
    """Empty for a state that a model or another program made."""
    name: str
    time: str
    line: str
    """The one that was typed in."""
    replaced: str
    """How the text began that it replaced or deleted."""


class LineEdit(Body):
    version: str
    """Of the line that was edited. If it has changed since, the answer is 409."""
    text: LineText | None
    """None withdraws a person's text, and the model reads the line again."""
    marks: list[Mark] = Field([], max_length=MAX_LINE_LENGTH, fail_fast=True)
    name: Name = ""
    """Of the person."""
    before: int | None = Field(None, ge=2)
    """In place of `text`, the line says again what it said before this revision of the page."""


class PlacedLine(Body):
    id: Name = ""
    """Empty for a new line."""
    baseline: Points | None = None
    polygon: Points | None = None
    """If there is none, it is made from the baseline."""
    writing: Writing | None = None
    """A person's text. Without it the line keeps the text it has, or is read."""


class PlacedRegion(Body):
    id: Name = ""
    """Empty for a new region."""
    type: Name = ""
    polygon: Points | None = None
    lines: list[PlacedLine] = Field([], max_length=_MOST_LINES, fail_fast=True)


class PageEdit(Body):
    version: str
    """Of the page that was edited. If it has changed since, the answer is 409."""
    name: Name = ""
    """Of the person."""
    done: bool | None = None
    turn: Turn | None = None
    """Unless a person has written on the page, its lines are found anew."""
    regions: list[PlacedRegion] | None = Field(None, max_length=_MOST_LINES, fail_fast=True)
    """The whole layout, in reading order."""
    transcript: Transcript | None = None
    """Is divided among the lines. Those that a person has checked stay as they are."""

    @model_validator(mode="after")
    def _is_within_limits(self) -> "PageEdit":
        lines = [line for region in self.regions or () for line in region.lines]
        writings = [line.writing for line in lines if line.writing]
        for count, most, what in (
            (len(lines), _MOST_LINES, "lines"),
            (sum(len(writing.text) for writing in writings), _MOST_LETTERS, "letters"),
            (sum(len(writing.marks) for writing in writings), _MOST_MARKS, "marks"),
        ):
            if count > most:
                raise ValueError(f"a page may have {most:,} {what}")
        return self


class EditedPage(Page):
    unplaced: list[str]
    """The passages of a transcript that were not found on the page."""
    notes: list[str]
    """What the user should know of the result."""
    revision: int | None
    """The number of the one that the edit made, if it changed anything."""


class Completion(Body):
    rest: str


class DoubtfulLine(Body):
    page: PageSummary
    turn: Turn
    line: Line


class Hit(Body):
    page: PageSummary
    turn: Turn
    line: str
    box: Box
    text: str
    transcript: str
    span: Span | None
    """Where it stands in `transcript`, if it does."""
    probability: float


class Hits(Body):
    hits: list[Hit]
    more: bool
    """Whether these are only the best."""
    unsearched: int
    """How many pages are not yet in the index as they stand."""


class Comparison(Body):
    """Character error rates in percent, on lines that teaching did not learn from."""

    before: float
    after: float
    heldout_lines: int
    training_lines: int
    earlier_model: str
    compared_with: str = ""
    """The model that `before` is of, which has not learned those lines."""
    heldout_pages: int = 0
    """If there are none, the lines come from a page that was learned in part."""
    low: float | None = None
    high: float | None = None
    """The range in which `after` is to be expected on a new page."""
    is_worse: bool = False
    """Whether the lines show it to be worse beyond doubt."""


class Model(Body):
    name: str
    description: str
    languages: list[str]
    comparison: Comparison | None = None
    earlier_model: str | None = None
    earlier_language: str | None = None
    """These three are for a model that was taught in this folder."""


class Rereading(Body):
    pages: int
    lines: int


class Teaching(Body):
    state: Literal["idle", "running", "finished", "failed"] = "idle"
    step: str = ""
    share: float = 0
    """Of the whole work, from 0 to 1."""
    seconds_left: float | None = None
    message: str = ""
    model: str | None = None
    """The model that it made."""
    self_train: bool = False
    teacher: str = ""
    """The large model from whose text it learns."""


class Fetching(Body):
    state: Literal["idle", "running", "finished", "failed"] = "idle"
    source: str = ""
    share: float = 0
    """Of the manifest that is being fetched, from 0 to 1."""
    problems: list[str] = []


class Limits(Body):
    file_bytes: int
    files: int
    """In one zip or one drop."""
    teaching_lines: int
    """The fewest checked lines that teaching needs."""
    self_training_lines: int
    """The fewest unchecked lines that self-training needs."""


class SettingsEdit(Body):
    model: Name | None = None
    language: Name | None = None
    letters: list[Name] | None = Field(None, max_length=200, fail_fast=True)
    """The palette's own letters."""
    reread: bool = True
    """Whether another model or language also reads the pages that have been read."""
    is_paused: bool | None = None


class Collection(Body):
    id: str
    name: str
    may_choose: bool
    """Whether another folder can be opened in its place."""
    revision: str
    """Changes whenever a page does."""
    is_listed: bool
    """False while the folder's files are still being counted."""
    pages: dict[Status, int]
    checked: int
    """How many lines have a person's text."""
    unchecked: int
    waiting: int
    """How many pages are still to be read."""
    unsearched: int
    """How many are not yet in the index as they stand."""
    tables: int
    """How many have a table."""
    is_paused: bool
    problems: list[str]
    strays: list[Stray]
    imports: list[Import]
    removed: int
    """How many things can be put back."""
    model: str
    language: str
    models: list[Model]
    letters: list[str]
    used_letters: list[str]
    """The letters beyond ASCII that people have typed, commonest first."""
    teaching: Teaching
    fetching: Fetching
    install: str | None
    """The command that installs PyTorch, if that is missing."""
    limits: Limits
