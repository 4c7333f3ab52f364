"""The bodies of requests and answers. Later releases may add fields, and keep these."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from hwr.aligning.transcripts import MAX_PAGE_LENGTH
from hwr.document.page import MAX_LINE_LENGTH, Act, Status

Turn = Literal[0, 90, 180, 270]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Points = Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=2, max_length=10_000)]
Outline = list[tuple[float, float]]
Box = tuple[int, int, int, int]
# What XML cannot hold is refused here, before anything is written.
_WRITABLE = r"^[^\x00-\x08\x0e-\x1f\x{fffe}\x{ffff}]*$"
LineText = Annotated[str, Field(max_length=MAX_LINE_LENGTH, pattern=_WRITABLE)]
Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f\x{fffe}\x{ffff}]*$")]


class Body(BaseModel):
    model_config = ConfigDict(
        use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )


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


class Word(Span):
    confidence: float
    alternatives: list[str]
    box: Box
    """Left, top, right and bottom, in pixels of the scan."""


class Writing(Body):
    """What a line says, and who wrote that."""

    text: LineText = ""
    marks: list[Mark] = Field([], max_length=MAX_LINE_LENGTH)
    author: Author | None = None
    """None for a line that nobody has read."""


class Line(Writing):
    id: str
    version: str
    """Changes when a person changes the text, but not when a model reads it again."""
    baseline: Outline | None
    polygon: Outline | None
    confidence: float | None
    words: list[Word]
    """Only a model's text has a confidence and words."""


class Region(Body):
    id: str
    type: str
    polygon: Outline | None
    cell: tuple[int, int] | None
    """In a table, its row and column, from 0."""
    lines: list[Line]


class PageSummary(Body):
    id: str
    name: str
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


class Page(PageSummary):
    version: str
    """Changes with the layout and with people's text."""
    size: tuple[int, int]
    turn: Turn
    """Degrees clockwise that make the scan upright."""
    language: str
    regions: list[Region]
    """The text regions, in reading order."""
    previous: str | None
    next: str | None


class Pages(Body):
    total: int
    pages: list[PageSummary]


class Added(Body):
    pages: list[str]
    """The ids of the new pages."""
    problems: list[str]


class LineEdit(Body):
    version: str
    """Of the line that was edited. If it has changed since, the answer is 409."""
    text: LineText | None
    """None withdraws a person's text, and the model reads the line again."""
    marks: list[Mark] = Field([], max_length=MAX_LINE_LENGTH)
    name: Name = ""
    """Of the person."""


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
    lines: list[PlacedLine] = Field([], max_length=5_000)


class PageEdit(Body):
    version: str
    """Of the page that was edited. If it has changed since, the answer is 409."""
    name: Name = ""
    """Of the person."""
    done: bool | None = None
    turn: Turn | None = None
    """Unless a person has written on the page, its lines are found anew."""
    regions: list[PlacedRegion] | None = Field(None, max_length=5_000)
    """The whole layout, in reading order."""
    transcript: str | None = Field(None, max_length=MAX_PAGE_LENGTH, pattern=_WRITABLE)
    """Is divided among the lines. Those that a person has checked stay as they are."""


class EditedPage(Page):
    unplaced: list[str]
    """The passages of a transcript that were not found on the page."""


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


class Model(Body):
    name: str
    description: str
    languages: list[str]
    comparison: Comparison | None = None
    """For a model that was taught in this folder."""


class Teaching(Body):
    state: Literal["idle", "running", "finished", "failed"] = "idle"
    step: str = ""
    share: float = 0
    """Of the whole work, from 0 to 1."""
    seconds_left: float | None = None
    message: str = ""
    model: str | None = None
    """The model that it made."""


class Limits(Body):
    file_bytes: int
    files: int
    """In one zip or one drop."""
    teaching_lines: int
    """The fewest checked lines that teaching needs."""


class SettingsEdit(Body):
    model: Name | None = None
    language: Name | None = None
    letters: list[Name] | None = Field(None, max_length=200)
    """The palette's own letters."""


class Collection(Body):
    id: str
    name: str
    revision: str
    """Changes whenever a page does."""
    is_listed: bool
    """False while the folder's files are still being counted."""
    pages: dict[Status, int]
    checked: int
    """How many lines have a person's text."""
    waiting: int
    """How many pages are still to be read."""
    problems: list[str]
    model: str
    language: str
    models: list[Model]
    letters: list[str]
    used_letters: list[str]
    """The letters beyond ASCII that people have typed, commonest first."""
    teaching: Teaching
    install: str | None
    """The command that installs PyTorch, if that is missing."""
    limits: Limits
