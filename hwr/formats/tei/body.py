"""A page's text, with its tags."""

from collections.abc import Iterable, Mapping

from hwr.document.blocks import Paragraph, Table, blocks
from hwr.document.names import Name, is_web_address
from hwr.document.page import Line, Page, walk
from hwr.document.roles import FURNITURE, role_of
from hwr.document.tags import LineStart, Node, Stretch, Tagged, date_of, language_of, tagged_text
from hwr.formats.tei import markup
from hwr.formats.tei.markup import NAME_ELEMENTS, element, text_element, word
from hwr.formats.xml.building import escaped

_RENDITIONS = {
    "underlined": "underline",
    "smallCaps": "smallcaps",
    "letterSpaced": "spaced",
    **{style: style for style in ("superscript", "subscript", "bold", "italic")},
}
_ELEMENTS = {
    **{"strikethrough": "del", "work": "title", "abbrev": "abbr", "addition": "add"},
    **{name: name for name in ("unclear", "sic", "add", "supplied", "date", "foreign")},
    **NAME_ELEMENTS,
}
_CHOICES = {
    "abbrev": ("expansion", "expan"),
    "sic": ("correction", "corr"),
    "unclear": ("alternative", "unclear"),
}
_PLACES = {"margin": "margin", "footnote": "foot"}


class BodyWriter:
    def __init__(self, page: Page, zones: Mapping[str, str]) -> None:
        """`zones` has the id of each line's zone."""
        self._page, self._zones = page, zones
        self._regions = {region.markup.name: region for region in walk(page.regions)}
        self.names: dict[str, Name] = {}
        """The entries that the text has pointed to."""

    def rows(self, paragraphs: bool) -> list[str]:
        """Each heading opens a division, since TEI allows one only at a division's start."""
        sections: list[list[str]] = [[]]
        for block in blocks(self._page, paragraphs):
            if isinstance(block, Table):
                sections[-1].append(self._table(block))
                continue
            sections += [[]] * (role_of(block.type) == "heading")
            sections[-1].append(self._paragraph(block, paragraphs))
        return sections[0] + [element("div", "\n".join(rows)) for rows in sections[1:]]

    def _paragraph(self, paragraph: Paragraph, is_running: bool) -> str:
        role, kind = role_of(paragraph.type), word(paragraph.type)
        if role in FURNITURE:
            return self._block("fw", paragraph, type=role, subtype=kind)
        if role in _PLACES:
            return self._block("note", paragraph, type=kind, place=_PLACES[role])
        if role == "heading":
            return self._block("head", paragraph, type=kind)
        if is_running and role == "text":
            return self._block("p", paragraph)
        return self._block("ab", paragraph, type=kind)

    def _table(self, table: Table) -> str:
        covered = table.covered
        rows = []
        for row, cells in enumerate(table.rows):
            parts = []
            for column, cell in enumerate(cells):
                tall, wide = table.spans.get((row, column), (1, 1))
                sizes = {"rows": tall * (tall > 1), "cols": wide * (wide > 1)}
                role = "label" * ((row, column) in table.headers)
                parts += [self._block("cell", cell, **sizes, role=role)] * (
                    (row, column) not in covered
                )
            rows.append(element("row", "".join(parts) or "<cell/>"))
        return element("table", "\n".join(rows))

    def _block(self, tag: str, paragraph: Paragraph, **attributes: object) -> str:
        language = language_of([paragraph])
        content = self._nodes(tagged_text(paragraph, language))
        for name in dict.fromkeys(piece.line.region for piece in paragraph.pieces):
            if region := self._regions.pop(name, None):  # Only its first paragraph has it.
                comment = region.markup.attributes.get("comments", "")
                content += text_element("note", comment, type="editorial")
        return element(tag, content, **attributes, **markup.language(language))

    def _nodes(self, nodes: Iterable[Node]) -> str:
        return "".join(map(self._node, nodes))

    def _node(self, node: Node) -> str:
        if isinstance(node, Stretch):
            return escaped(node.text)
        if isinstance(node, LineStart):
            is_in_word = node.before and node.before.runs_on
            return self._break(node.piece.line, bool(is_in_word))
        return self._tag(node)

    def _break(self, line: Line, is_in_word: bool) -> str:
        is_read = not line.is_by_person
        writer = "model" if is_read else "person" if self._page.is_checked(line) else "unknown"
        attributes = {
            "break": "no" * is_in_word,
            "facs": line.id in self._zones and f"#{self._zones[line.id]}",
            "type": line.markup.tags and word(line.markup.tags[0].label),
            "resp": f"#{writer}",
            "cert": is_read and f"{min(line.transcription.confidence, 1):.2f}",
        }
        return "\n" * (not is_in_word) + element("lb", **attributes)

    def _tag(self, tag: Tagged) -> str:
        content, values = self._nodes(tag.children), dict(tag.values)
        if tag.name == "comment":
            note = text_element("note", values.pop("comment", ""), type="editorial")
            return (content and element("seg", content, type="commented")) + note * (
                not tag.is_rest
            )
        if tag.name in _RENDITIONS:
            return element("hi", content, rend=_RENDITIONS[tag.name])
        key, other = _CHOICES.get(tag.name, ("", ""))
        choice = text_element(other, values.pop(key, "")) * (not tag.is_rest)
        attributes = self._attributes(tag.name, values)
        # TEI has no place of its own for the rest, such as Transkribus's `occupation`.
        attributes["n"] = "; ".join(f"{name}: {value}" for name, value in values.items())
        if tag.name == "gap":
            return element("gap", **attributes) + content
        marked = element(_ELEMENTS.get(tag.name, "seg"), content, **attributes)
        return element("choice", marked + choice) if choice else marked

    def _attributes(self, name: str, values: dict[str, str]) -> dict[str, str]:
        """Take out of `values` what TEI has attributes for."""
        if name in NAME_ELEMENTS:
            reference = values.pop("ref", "")
            if entry := self._page.filing.names.get(reference):
                self.names[entry.id] = entry
                return {"ref": f"#{markup.id_of(entry)}"}
            return {"ref" if is_web_address(reference) else "key": reference}
        if name == "date" and (dating := date_of(values)):
            for key in ("when", "year", "month", "day"):
                values.pop(key, "")
            return markup.date_attributes(dating)
        if name == "foreign":
            return markup.language(values.pop("language", ""))
        if name in ("unclear", "supplied", "gap"):
            return {"reason": word(values.pop("reason", ""))}
        if name in ("add", "addition"):
            return {"place": word(values.pop("place", ""))}
        return {} if name in _ELEMENTS else {"type": word(name)}
