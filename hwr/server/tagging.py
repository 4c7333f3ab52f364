"""The operations that tag words."""

from typing import Literal

from pydantic import Field

from hwr.document.page import Page
from hwr.editing import tags
from hwr.editing.versions import ConflictError, line_named
from hwr.server.operation import Desk, Operation
from hwr.server.schema import LineText, Name
from hwr.support.text import normalize

ValueName = Literal["ref", "when", "expansion", "place", "comment"]


class AddTag(Operation):
    """It needs no version of the page, since it says what the words are."""

    op: Literal["tag"]
    line: Name
    start: int = Field(ge=0)
    stop: int = Field(ge=0)
    last_line: Name | None = None
    """For a tag that runs on to `stop` in a later line."""
    text: LineText
    """What the tag covers in its first line. If something else stands there, the answer is 409."""
    tag: Literal[
        "person", "place", "organization", "date", "abbrev", "add", "underlined", "superscript",
        "comment",
    ]  # fmt: skip
    values: dict[ValueName, LineText] = Field(default={})
    reading: LineText = ""
    """Takes the place of `text`, which the model has misread."""
    label = "Tagged words"
    is_exact = True

    def apply(self, page: Page, desk: Desk) -> Page:
        passage = tags.Passage(self.line, self.start, self.stop, self.last_line or self.line)
        stop = self.stop if passage.last_line == self.line else None
        if (line_named(page, self.line).text or "")[self.start : stop] != self.text:
            raise ConflictError("The line was changed elsewhere. Look at it, and try again.")
        if reading := normalize(self.reading):
            page, passage = tags.with_other_reading(page, passage, reading)
        return tags.with_tag(page, passage, self.tag, {str(k): v for k, v in self.values.items()})


class RemoveTag(Operation):
    op: Literal["untag"]
    line: Name
    tag: Name
    start: int = Field(ge=0)
    label = "Removed a tag"
    is_exact = True

    def apply(self, page: Page, desk: Desk) -> Page:
        return tags.without_tag(page, self.line, self.tag, self.start)
