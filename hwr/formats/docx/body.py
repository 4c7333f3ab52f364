"""A page's text in Word's XML.

Styles are formatting, and names are character styles and entries of an index. Whatever else a tag
says is a comment.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby

from hwr.document.blocks import Paragraph, Table
from hwr.document.page import Line, Page, walk
from hwr.document.roles import role_of
from hwr.document.tags import STYLES, LineStart, Node, Stretch, Tagged, date_of, tagged_text
from hwr.document.transcription import DOUBTFUL_WORD
from hwr.formats.docx.styles import ROLE_STYLES, TAG_STYLES
from hwr.formats.xml.building import escaped
from hwr.formats.xml.languages import language_tag
from hwr.support.text import is_right_to_left

NUMBER = "\x01"
"""No XML holds this. It stands for the page's number until that is known."""

# In the order that the schema demands.
_FORMATTING = {
    "bold": "<w:b/>",
    "italic": "<w:i/>",
    "smallCaps": "<w:smallCaps/>",
    "strikethrough": "<w:strike/>",
    "letterSpaced": '<w:spacing w:val="40"/>',
    "add": TAG_STYLES["add"][1],
    "underlined": '<w:u w:val="single"/>',
    "abbrev": TAG_STYLES["abbrev"][1],
    "unclear": '<w:shd w:val="clear" w:fill="FDEEB5"/>',
    "superscript": '<w:vertAlign w:val="superscript"/>',
    "subscript": '<w:vertAlign w:val="subscript"/>',
}
_GIVES_WAY = {"superscript": "subscript", "underlined": "abbrev"}
"""To each of these, the one that sets the same property."""
_INDEXED = {"person": "Persons", "place": "Places", "organization": "Organisations"}
_SIDES = ("top", "left", "bottom", "right", "insideH", "insideV")
_BORDERS = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="999999"/>' for side in _SIDES)


class BodyWriter:
    def __init__(self, page: Page, is_running: bool) -> None:
        self._names, self._is_running = page.filing.names, is_running
        self._notes = {
            r.markup.name: r.markup.attributes.get("comments") for r in walk(page.regions)
        }
        self.comments: list[str] = []

    def block(self, block: Paragraph | Table) -> str:
        return self._table(block) if isinstance(block, Table) else self._paragraph(block)

    def _table(self, table: Table) -> str:
        covered, rows = table.covered, []
        for row, cells in enumerate(table.rows):
            is_header = all(
                (row, c) in table.headers or (row, c) in covered for c in range(len(cells))
            )
            parts = ["<w:trPr><w:tblHeader/></w:trPr>"] * is_header
            for column, cell in enumerate(cells):
                top, left = covered.get((row, column), (row, column))
                if left < column:
                    continue
                tall, wide = table.spans.get((top, left), (1, 1))
                merging = f'<w:gridSpan w:val="{wide}"/>' * (wide > 1)
                merging += f'<w:vMerge w:val="{"continue" if top < row else "restart"}"/>' * (
                    tall > 1
                )
                text = self._paragraph(cell, ("bold",) * ((row, column) in table.headers))
                parts.append(f"<w:tc><w:tcPr>{merging}</w:tcPr>{text}</w:tc>")
            rows.append(f"<w:tr>{''.join(parts)}</w:tr>")
        grid = "<w:gridCol/>" * len(table.rows[0])
        # Word joins two tables unless a paragraph stands between them.
        return (
            f'<w:tbl><w:tblPr><w:tblW w:w="5000" w:type="pct"/><w:tblBorders>{_BORDERS}'
            f"</w:tblBorders></w:tblPr><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl><w:p/>"
        )

    def _paragraph(self, paragraph: Paragraph, around: tuple[str, ...] = ()) -> str:
        runs = "".join(self._runs(tagged_text(paragraph), around))
        for name in dict.fromkeys(piece.line.region for piece in paragraph.pieces):
            runs = self._commented(runs, self._notes.pop(name, None) or "")
        style = ROLE_STYLES.get(role_of(paragraph.type), "")
        return paragraph_of(runs, style, is_right_to_left(paragraph.text))

    def _runs(self, nodes: Iterable[Node], around: tuple[str, ...]) -> Iterator[str]:
        for node in nodes:
            if isinstance(node, Stretch):
                yield from _stretch(node, around)
            elif isinstance(node, LineStart):
                if node.before and not node.before.runs_on:
                    yield run(" ", around) if self._is_running else "<w:r><w:br/></w:r>"
            else:
                runs = "".join(self._runs(node.children, (*around, node.name)))
                runs += run("[…]", around) * (node.name == "gap" and not node.children)
                yield (
                    runs if node.is_rest else self._commented(runs, _said(node)) + self._entry(node)
                )

    def _commented(self, runs: str, comment: str) -> str:
        if not comment:
            return runs
        id_ = f'w:id="{NUMBER}{len(self.comments):04}"'
        self.comments.append(
            f'<w:comment {id_} w:author="Editor">{paragraph_of(run(comment))}</w:comment>'
        )
        end = f"<w:commentRangeEnd {id_}/><w:r><w:commentReference {id_}/></w:r>"
        return f"<w:commentRangeStart {id_}/>{runs}{end}"

    def _entry(self, tag: Tagged) -> str:
        """An unseen field, from which Word's Insert Index lists the name."""
        if tag.name not in _INDEXED:
            return ""
        entry = self._names.get(tag.values.get("ref", ""))
        name = (entry.name if entry else tag.text).replace("\\", "\\\\").replace('"', "”")
        code = escaped(' XE "{}:{}" '.format(_INDEXED[tag.name], name.replace(":", "\\:")))
        return (
            '<w:r><w:fldChar w:fldCharType="begin"/></w:r>'
            f'<w:r><w:instrText xml:space="preserve">{code}</w:instrText></w:r>'
            '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
        )


def paragraph_of(runs: str, style: str = "", is_right_to_left: bool = False) -> str:
    properties = (style and f'<w:pStyle w:val="{style}"/>') + "<w:bidi/>" * is_right_to_left
    return f"<w:p>{properties and f'<w:pPr>{properties}</w:pPr>'}{runs}</w:p>"


def run(text: str, tags: tuple[str, ...] = (), language: str = "") -> str:
    """A run has one character style. Of nested tags the innermost gives it, but a name or a date
    goes before an addition or abbreviation, whose look is then the run's own formatting."""
    styled = sorted(
        (name for name in tags if name in TAG_STYLES), key=lambda n: n not in _FORMATTING
    )
    shown = set(tags) - set(styled[-1:]) - {_GIVES_WAY[n] for n in tags if n in _GIVES_WAY}
    style = f'<w:rStyle w:val="{TAG_STYLES[styled[-1]][0]}"/>' if styled else ""
    style += "".join(xml for name, xml in _FORMATTING.items() if name in shown)
    is_backward = is_right_to_left(text)
    style += "<w:rtl/>" * is_backward
    style += language and f'<w:lang w:{"bidi" if is_backward else "val"}="{language}"/>'
    style = style and f"<w:rPr>{style}</w:rPr>"
    return f'<w:r>{style}<w:t xml:space="preserve">{escaped(text)}</w:t></w:r>'


def _stretch(stretch: Stretch, around: tuple[str, ...]) -> Iterator[str]:
    line = stretch.piece.line
    doubted, language = _doubted(line), language_tag(line.transcription.language)
    letters = enumerate(stretch.text, stretch.start)
    for is_doubted, part in groupby(letters, lambda pair: pair[0] in doubted):
        text = "".join(letter for _, letter in part)
        yield run(text, around + ("unclear",) * is_doubted, language)


def _doubted(line: Line) -> set[int]:
    """The places of the letters of the words that a model was not sure of."""
    places, at = set[int](), 0
    for word in () if line.is_by_person else line.transcription.words:
        if (start := (line.text or "").find(word.text, at)) >= 0:
            at = start + len(word.text)
            places.update(range(start, at) if word.confidence < DOUBTFUL_WORD else ())
    return places


def _said(tag: Tagged) -> str:
    """What a tag says that its look does not."""
    values = {name: value for name, value in tag.values.items() if name != "ref"}
    if tag.name == "comment":
        return values.get("comment", "")
    if tag.name == "date" and (dating := date_of(values)):
        return f"Date: {dating}"
    if tag.name == "abbrev" and list(values) == ["expansion"]:
        return f"Stands for: {values['expansion']}"
    is_shown = tag.name in (*TAG_STYLES, *STYLES, "unclear") or (
        tag.name == "gap" and not tag.children
    )
    if tag.name == "foreign" or (is_shown and not values):
        return ""
    return "; ".join([tag.name, *(f"{name}: {value}" for name, value in values.items())])
