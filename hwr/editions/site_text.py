"""A page's text as HTML that holds both the diplomatic and the reading view.

What only one view shows has the class `diplomatic` or `reading`. Each word has a number, by which
the page knows its place on the scan, and by which search and the index of names point to it.
"""

import re
from collections.abc import Iterable
from html import escape

from hwr.aligning.boxing import lacks_boxes, spread_words
from hwr.document.blocks import Paragraph, Piece, Table, blocks
from hwr.document.names import name_id
from hwr.document.page import Line, Page, walk
from hwr.document.roles import FURNITURE, role_of
from hwr.document.shapes import Box
from hwr.document.tags import LineStart, Node, Stretch, Tagged, date_of, language_of, tagged_text
from hwr.document.transcription import DOUBTFUL_WORD, Word
from hwr.formats.xml.languages import language_tag
from hwr.support.text import is_right_to_left, slug

NAME_KINDS = {"person": "Persons", "place": "Places", "organization": "Organisations"}

_ELEMENTS = {
    **{"underlined": "u", "superscript": "sup", "subscript": "sub", "bold": "b", "italic": "i"},
    **{"strikethrough": "del", "add": "ins", "work": "cite"},
}
_CLASSES = ("smallCaps", "letterSpaced", "unclear", "supplied")
_CHOICES = {"abbrev": "expansion", "sic": "correction"}
_TITLES = {"unclear": "Unclear", "supplied": "Supplied by the editor", "add": "Added"}
_ASIDES = {"margin": "In the margin", "footnote": "At the foot", "stamp": "Stamp"}


class TextWriter:
    def __init__(self, page: Page) -> None:
        self._page = page
        self.words: list[str] = []
        self.boxes: list[list[Box]] = []
        """For each word, one on each line that it stands on."""
        self.also: list[tuple[int, str]] = []
        """What else a word is found by, such as an abbreviation's expansion."""
        self.hyphenated: list[int] = []
        """The words that keep their hyphen over a line's end, which may have been misjudged."""
        self.mentions: list[tuple[str, str, str, int]] = []
        """Each name's kind, its anchor in the index, its text and its first word."""
        self.notes: list[str] = []
        checked = {page.is_checked(line) for line in page.lines if line.text}
        self._is_mixed, self._was_checked = len(checked) > 1, True
        self._is_in_word = self._is_in_link = False
        self._placed: dict[str, list[Word]] = {}

    def html(self) -> str:
        parts = [
            self._table(block) if isinstance(block, Table) else self._paragraph(block)
            for block in blocks(self._page, paragraphs=True)
        ]
        comments = (
            region.markup.attributes.get("comments", "") for region in walk(self._page.regions)
        )
        return "\n".join(parts) + "".join(self._note(comment) for comment in comments)

    def _paragraph(self, paragraph: Paragraph) -> str:
        role = role_of(paragraph.type)
        if role in _ASIDES:
            label = f'<span class="label">{_ASIDES[role]}</span>'
            return f'<div class="aside" role="note">{label}{self._block("p", paragraph)}</div>'
        if role in FURNITURE:
            return self._block("p", paragraph, ' class="furniture diplomatic"')
        return self._block("h2" if role == "heading" else "p", paragraph)

    def _table(self, table: Table) -> str:
        covered, rows = table.covered, []
        for row, cells in enumerate(table.rows):
            parts = []
            for column, cell in enumerate(cells):
                if (row, column) not in covered:
                    tall, wide = table.spans.get((row, column), (1, 1))
                    sizes = f' rowspan="{tall}"' * (tall > 1) + f' colspan="{wide}"' * (wide > 1)
                    parts.append(
                        self._block("th" if (row, column) in table.headers else "td", cell, sizes)
                    )
            rows.append(f"<tr>{''.join(parts)}</tr>")
        return f'<div class="table" tabindex="0"><table>{"".join(rows)}</table></div>'

    def _block(self, tag: str, paragraph: Paragraph, attributes: str = "") -> str:
        language = language_of([paragraph])
        attributes += f' lang="{code}"' if (code := language_tag(language)) else ""
        attributes += ' dir="rtl"' * is_right_to_left(paragraph.text)
        return f"<{tag}{attributes}>{self._nodes(tagged_text(paragraph, language))}</{tag}>"

    def _nodes(self, nodes: Iterable[Node]) -> str:
        return "".join(map(self._node, nodes))

    def _node(self, node: Node) -> str:
        if isinstance(node, Stretch):
            return self._stretch(node)
        return self._line_start(node) if isinstance(node, LineStart) else self._tag(node)

    def _line_start(self, start: LineStart) -> str:
        before, line = start.before, start.piece.line
        self._is_in_word = bool(before and before.runs_on)
        if before and before.runs_on and before.text.endswith("-"):
            self.hyphenated.append(len(self.words) - 1)
        html = (
            f'{_hyphen(before) if before.runs_on else " "}<br class="diplomatic">' if before else ""
        )
        if not (line.text or "").startswith(start.piece.text[:1]):
            html += f'<span class="diplomatic">{escape((line.text or "")[0])}</span>'
        if self._is_mixed and (is_checked := self._page.is_checked(line)) != self._was_checked:
            self._was_checked = is_checked
            state = "Checked" if is_checked else "Not checked"
            html += f'<span class="spoken" lang="en">({state}:) </span>'
        return html

    def _stretch(self, stretch: Stretch) -> str:
        line, parts = stretch.piece.line, []
        for match in re.finditer(r" |[^ ]+", stretch.text):
            if match[0] == " ":
                self._is_in_word = False
                parts.append(" ")
                continue
            is_new, self._is_in_word = not self._is_in_word, True
            if is_new:
                self.words.append("")
                self.boxes.append([])
            self.words[-1] += match[0]
            word = self._word(line, stretch.start + match.start())
            if line.polygon and word.box not in self.boxes[-1]:
                self.boxes[-1].append(word.box)
            classes = ["unchecked"] * (self._is_mixed and not self._page.is_checked(line))
            classes += ["doubted"] * (not line.is_by_person and word.confidence < DOUBTFUL_WORD)
            number = len(self.words) - 1
            attributes = f' id="w{number}"' * is_new + f' class="{" ".join(classes)}"' * bool(
                classes
            )
            parts.append(f'<span data-w="{number}"{attributes}>{escape(match[0])}</span>')
        return "".join(parts)

    def _word(self, line: Line, place: int) -> Word:
        if line.id not in self._placed:
            words = list(line.transcription.words)
            is_spelled = len(words) == len((line.text or "").split()) and not lacks_boxes(line)
            self._placed[line.id] = words if is_spelled else spread_words(line, (1, 1))
        return self._placed[line.id][(line.text or "").count(" ", 0, place)]

    def _tag(self, tag: Tagged) -> str:
        first = len(self.words) - (self._is_in_word and not tag.text.startswith(" "))
        is_link = tag.name in NAME_KINDS and not self._is_in_link and bool(tag.text.strip())
        self._is_in_link |= is_link
        content = self._nodes(tag.children)
        self._is_in_link &= not is_link
        if tag.name in NAME_KINDS and tag.text.strip():
            anchor = anchor_of(tag.name, tag.values.get("ref", ""), tag.text)
            self.mentions += [(tag.name, anchor, tag.text.strip(), first)] * (not tag.is_rest)
            if is_link:
                return f'<a class="name" href="../../names.html#{anchor}">{content}</a>'
        if tag.name == "comment":
            return content + ("" if tag.is_rest else self._note(tag.values.get("comment", "")))
        if other := tag.values.get(_CHOICES.get(tag.name, "")):
            written = f'<abbr class="diplomatic" title="{escape(other)}">{content}</abbr>'
            self.also += [(first, other)] * (not tag.is_rest)
            meant = f'<span class="reading" data-w="{first}">{escape(other)}</span>'
            return written + meant * (not tag.is_rest)
        return _marked(tag, content)

    def _note(self, text: str) -> str:
        if not text:
            return ""
        self.notes.append(text)
        number = len(self.notes)
        if self._is_in_link:  # Links cannot nest.
            return f'<sup class="mark">{number}</sup>'
        link = f'<a href="#note{number}" aria-label="Note {number}">{number}</a>'
        return f'<sup class="mark">{link}</sup>'


def anchor_of(kind: str, reference: str, text: str) -> str:
    """Where the index has the name. One that points to no entry stands under its own text."""
    return f"name-{slug(reference) if reference else name_id(kind, text)}"


def _hyphen(piece: Piece) -> str:
    """The one that ends the line, unless it is the word's own and so stands in both views."""
    written = (piece.line.text or "")[-1:]
    return "" if piece.text.endswith("-") else f'<span class="diplomatic">{escape(written)}</span>'


def _marked(tag: Tagged, content: str) -> str:
    if tag.name == "gap":
        return f'<span class="gap" title="Illegible or lost">[…]</span>{content}'
    if tag.name == "date" and (dating := date_of(tag.values)):
        return f'<span class="date" title="{dating}">{content}</span>'
    if tag.name == "foreign":
        code = language_tag(tag.values.get("language", ""))
        return f'<span lang="{code}">{content}</span>' if code else content
    if tag.name in _ELEMENTS and tag.name not in _TITLES and not tag.values:
        return f"<{_ELEMENTS[tag.name]}>{content}</{_ELEMENTS[tag.name]}>"
    said = [f"{name}: {value}" for name, value in tag.values.items()]
    element, title = (
        _ELEMENTS.get(tag.name, "span"),
        "; ".join([_TITLES.get(tag.name, tag.name), *said]),
    )
    kind = tag.name if tag.name in _CLASSES else "tag"
    return f'<{element} class="{kind}" title="{escape(title)}">{content}</{element}>'
