"""What layout files say of single words, such as that one is bold, as spans of their line."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from hwr.document import custom
from hwr.document.page import Line
from hwr.document.spans import Span, spans_of, with_spans
from hwr.document.transcription import Word
from hwr.support.text import normalize

STYLES = {
    **{"bold": "bold", "italic": "italics", "underlined": "underline", "smallCaps": "smallcaps"},
    **{"strikethrough": "strikethrough", "subscript": "subscript", "superscript": "superscript"},
}
"""From PAGE's and Transkribus's names to ALTO's."""

_LONGEST_TEXT = 10_000


def with_tags_in_place(
    line: Line, own_styles: Iterable[str], word_styles: Sequence[Iterable[str]]
) -> Line:
    """A line that was just read, with all its tags and styles as spans of its normalised text."""
    text, words = line.transcription.text, line.transcription.words
    styled = [(style, 0, len(text)) for style in own_styles if text]
    has_tags = "offset" in line.markup.custom or any("offset" in w.markup.custom for w in words)
    if not (styled or has_tags or any(word_styles)) or len(text) > _LONGEST_TEXT:
        return line
    spans, plain_words = spans_of(line), list(words)
    for index, start, stop in _places(text, words):
        styled += [(style, start, stop) for style in word_styles[index]]
        holder = Line("", markup=words[index].markup)
        plain_words[index] = replace(words[index], markup=with_spans(holder, []).markup)
        for span in spans_of(holder):
            span = span._replace(start=start + span.start, stop=start + span.stop)
            spans += [] if _is_covered(span, spans) else [span]
    for span in _style_spans(styled, text):
        spans += [] if _is_covered(span, spans) else [span]
    normal = replace(
        line.transcription,
        text=normalize(text),
        words=tuple(replace(word, text=normalize(word.text)) for word in plain_words),
    )
    spans = spans if normal.text == text else [_normalized(span, text) for span in spans]
    line = replace(line, transcription=normal)
    return line if spans == spans_of(line) else with_spans(line, spans)


def styles_of(line: Line, words: Sequence[Word]) -> tuple[list[str], list[list[str]]]:
    """The styles that the whole line has, and those that each whole word has."""
    by_word: list[list[str]] = [[] for _ in words]
    if not custom.named(line.markup.custom, "textStyle"):
        return [], by_word
    text, spans = line.transcription.text, spans_of(line)

    def styles(start: int, stop: int) -> list[str]:
        return [s for s in STYLES if start < stop and _is_covered(_style(s, start, stop), spans)]

    for index, start, stop in _places(text, words):
        by_word[index] = styles(start, stop)
    return styles(0, len(text)), by_word


def _places(text: str, words: Sequence[Word]) -> Iterator[tuple[int, int, int]]:
    """The index, start and stop of each word that is in the text."""
    stop = 0
    for index, word in enumerate(words):
        if word.text and (start := text.find(word.text, stop)) >= 0:
            yield index, start, (stop := start + len(word.text))


def _style(name: str, start: int, stop: int) -> Span:
    return Span("textStyle", start, stop, {name: "true"})


def _style_spans(styled: Iterable[tuple[str, int, int]], text: str) -> list[Span]:
    """Neighbouring words of one style become one span."""
    runs: list[tuple[str, int, int]] = []
    for name, start, stop in sorted(styled):
        if runs and runs[-1][0] == name and not text[runs[-1][2] : start].strip():
            runs[-1] = name, runs[-1][1], max(stop, runs[-1][2])
        else:
            runs.append((name, start, stop))
    if text.strip() != text:
        first, last = len(text) - len(text.lstrip()), len(text.rstrip())
        runs = [(name, max(start, first), min(stop, last)) for name, start, stop in runs]
    return [_style(*run) for run in runs]


def _is_covered(span: Span, others: Iterable[Span]) -> bool:
    return any(
        other.name == span.name
        and other.start <= span.start <= span.stop <= other.stop
        and span.values.items() <= other.values.items()
        for other in others
    )


def _normalized(span: Span, text: str) -> Span:
    # The full stop keeps the space before the span from being trimmed.
    start = min(len(normalize(f"{text[: span.start]}.")) - 1, len(normalize(text)))
    return span._replace(start=start, stop=max(start, len(normalize(text[: span.stop]))))
