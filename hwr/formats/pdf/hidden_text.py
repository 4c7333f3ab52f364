"""Removing an earlier recogniser's text, which a search would find beside ours.

It is the text that leaves no mark on the page: drawn in the invisible mode, without opacity, or
under the scan, whether by the page itself or by a form that the page calls.
"""

import io
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdf import PageObject, PdfWriter
from pypdf.generic import ContentStream, DecodedStreamObject, NameObject

from hwr.imaging.pdf import LOCK

_SHOWS = (b"Tj", b"TJ", b"'", b'"')
_MOVES = (b"Td", b"TD", b"Tm", b"T*", b"'", b'"', b"BT", b"ET")
_INVISIBLE = 3
_MOST_TRIALS = 6
"""Each draws the page once, and a typeset page may have hundreds of pictures."""


class _Coat(NamedTuple):
    """Text that is drawn alike, and so is hidden or seen as a whole."""

    pictures_below: int
    mode: int
    opacity: float
    optional_layer: str


class _Drawing:
    """The operations of a page or a form."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner
        source = owner.get("/Contents") if isinstance(owner, PageObject) else owner
        self.content = ContentStream(source, owner.indirect_reference.pdf, "bytes")

    def erase(self, places: Collection[int]) -> None:
        """Drop the operations that show text at these places, and keep all else where it was."""
        kept, is_pen_needed = list[tuple[Any, bytes]](), False
        for place, (operands, operator) in reversed(list(enumerate(self.content.operations))):
            if place in places and not is_pen_needed:
                kept += [([], b"T*")] if operator in (b"'", b'"') else []
                kept += [(operands[:1], b"Tw"), (operands[1:2], b"Tc")] if operator == b'"' else []
                continue
            kept.append((operands, operator))
            # Text that is not moved to its place begins where the text before it ended.
            is_pen_needed = operator not in _MOVES and (is_pen_needed or operator in _SHOWS)
        self.content.operations = _without_empty_spans(kept[::-1])
        (stream := DecodedStreamObject()).set_data(self.content.get_data())
        if isinstance(self.owner, PageObject):
            writer = self.owner.indirect_reference.pdf  # type: ignore[union-attr]
            self.owner[NameObject("/Contents")] = writer._add_object(stream.flate_encode())
        else:
            self.owner.pop("/DecodeParms", None)
            self.owner[NameObject("/Filter")] = NameObject("/FlateDecode")
            self.owner._data, self.owner.decoded_self = stream.flate_encode()._data, None


class _Show(NamedTuple):
    drawing: _Drawing
    place: int
    coat: _Coat


class _Survey:
    """Finds the operations that show text. Pages may share a form, which is then read once."""

    def __init__(self) -> None:
        self._drawings: dict[int, _Drawing] = {}
        self._pictures = 0

    def shows(self, page: PageObject) -> list[_Show]:
        self._pictures = 0
        return list(self._follow(page, _entry(page, "/Resources"), _Coat(0, 0, 1, ""), ()))

    def _follow(
        self, owner: Any, resources: Any, coat: _Coat, callers: tuple[int, ...]
    ) -> Iterator[_Show]:
        if id(owner) not in self._drawings:
            self._drawings[id(owner)] = _Drawing(owner)
        drawing, saved, layers = self._drawings[id(owner)], [], [coat.optional_layer]
        for place, (operands, operator) in enumerate(drawing.content.operations):
            coat = coat._replace(pictures_below=self._pictures, optional_layer=layers[-1])
            if operator in _SHOWS:
                yield _Show(drawing, place, coat)
            elif operator == b"q":
                saved.append(coat)
            elif operator == b"Q" and saved:
                coat = saved.pop()
            elif operator in (b"BMC", b"BDC"):
                layers.append(str(operands[-1]) if operands[:1] == ["/OC"] else layers[-1])
            elif operator == b"EMC" and len(layers) > 1:
                layers.pop()
            elif operator == b"INLINE IMAGE":
                self._pictures += 1
            elif operator == b"Tr" and operands:
                coat = coat._replace(mode=operands[0])
            elif operator == b"gs" and operands:
                state = _entry(resources, "/ExtGState", operands[0])
                coat = coat._replace(opacity=state.get("/ca", coat.opacity))
            elif operator == b"Do" and operands:
                called = _entry(resources, "/XObject", operands[0])
                if called.get("/Subtype") != "/Form":
                    self._pictures += 1
                elif id(called) not in callers:
                    inner = coat._replace(optional_layer=str(called.get("/OC", layers[-1])))
                    own = _entry(called, "/Resources") or resources
                    yield from self._follow(called, own, inner, (*callers, id(called)))


def remove_hidden_text(pages: Sequence[PageObject], spared: Sequence[PageObject] = ()) -> None:
    """The pages belong to a writer. What a form shows on any page stays, and so does all that it
    has on a `spared` page."""
    survey, hidden, seen = _Survey(), [], set()
    for page in pages:
        shows = survey.shows(page)
        coats = _hidden_coats(page, list(dict.fromkeys(show.coat for show in shows)))
        hidden += [show for show in shows if show.coat in coats]
        seen |= {show[:2] for show in shows if show.coat not in coats}
    seen |= {show[:2] for page in spared if hidden for show in survey.shows(page)}
    _erase([show for show in hidden if show[:2] not in seen])


def _hidden_coats(page: PageObject, coats: list[_Coat]) -> set[_Coat]:
    """Whether a coat is covered or switched off is told by drawing the page without it."""
    hidden = {coat for coat in coats if coat.mode == _INVISIBLE}
    if doubtful := [coat for coat in coats if coat not in hidden][:_MOST_TRIALS]:
        whole = _drawn_without(page, None)
        hidden |= {coat for coat in doubtful if _drawn_without(page, coat) == whole}
    return hidden


def _drawn_without(page: PageObject, coat: _Coat | None) -> bytes:
    trial, stream = PdfWriter(), io.BytesIO()
    copy = trial.add_page(page, excluded_keys=["/Annots", "/B"])
    if coat:
        # The copy numbers its objects anew, and so gives an optional layer another name.
        pairs = zip(_Survey().shows(page), _Survey().shows(copy), strict=True)
        _erase([twin for show, twin in pairs if show.coat == coat])
    catalogue = page.indirect_reference.pdf.root_object  # type: ignore[union-attr]
    if layers := catalogue.get("/OCProperties"):
        trial.root_object[NameObject("/OCProperties")] = layers.clone(trial)
    trial.write(stream)
    with LOCK, pdfium.PdfDocument(stream.getvalue()) as document:
        sheet = document[0]
        return bytes(sheet.render(scale=1000 / max(sheet.get_size())).buffer)


def _erase(shows: list[_Show]) -> None:
    places: dict[_Drawing, set[int]] = {}
    for show in shows:
        places.setdefault(show.drawing, set()).add(show.place)
    for drawing, erased in places.items():
        drawing.erase(erased)


def _without_empty_spans(operations: list[Any]) -> list[Any]:
    """A span may state the text of its glyphs again, which must go with them."""
    spans: list[list[Any]] = []
    for operands, operator in operations:
        if operator in (b"BMC", b"BDC"):
            spans.append(operands[1:])
        elif operator in (*_SHOWS, b"Do"):
            spans = [[] for _ in spans]
        elif operator == b"EMC" and spans:
            for properties in filter(lambda operand: isinstance(operand, dict), spans.pop()):
                properties.pop("/ActualText", None)
    return operations


def _entry(dictionary: Any, *keys: str) -> Any:
    """Follow the keys through nested dictionaries. One that is missing counts as empty."""
    for key in keys:
        dictionary = dictionary[key] if key in dictionary else None  # noqa: SIM401
        if not isinstance(dictionary, dict):
            return {}
    return dictionary
