"""Deciding, for running text, which broken words keep their hyphen."""

import re
from functools import cache

from hwr.document.hyphens import Break, with_whole_words
from hwr.document.page import Line, Page
from hwr.language.compounds import is_compound
from hwr.model.file import load_model

_WORD = re.compile(r"\w+(?:-\w+)*")
_default_model = cache(load_model)


def with_hyphens_judged(page: Page) -> Page:
    """The writer's own spelling elsewhere on the page decides, or else a bundled language."""
    text = " ".join(line.text or "" for line in page.lines)
    words = set(_WORD.findall(text.lower()))
    usual = cache(lambda: _default_model().language_of(text))

    def judge(line: Line, parts: Break) -> bool:
        for hyphen in ("-", ""):
            if f"{parts.head}{hyphen}{parts.tail}".lower() in words:
                return bool(hyphen)
        languages, code = _default_model().languages, line.transcription.language
        return is_compound(languages[code if code in languages else usual()].model, *parts)

    return with_whole_words(page, judge)
