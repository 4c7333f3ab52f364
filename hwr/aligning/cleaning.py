"""From a large model's answer to the text that it claims to see.

Only what is plainly no text is taken out here. The ink decides about the rest.
"""

import html
import json
from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np
import regex

from hwr.support.text import normalize

_FLAGS = regex.IGNORECASE | regex.MULTILINE
_ASIDES = regex.compile(
    r"<(think|thinking|reasoning|metadata|description)>.*?(</\1>|\Z)|\A.*?</think>"
    r"|<img>.*?</img>|<\|ref\|>\w*<\|/ref\|>|<\|det\|>.*?<\|/det\|>|<!--.*?-->"
    r"|\A\s*---\n(\w+: [^\n]*\n)+---",
    _FLAGS | regex.DOTALL,
)
"""Thoughts, accounts of pictures, coordinates and front matter."""
_FENCED = regex.compile(r"^ *```[^\n`]*\n(.*?)(?:^ *```|\Z)", _FLAGS | regex.DOTALL)
_SUBJECT = r"(transcri|\bimage\b|handwrit|legib|\bdocument\b|\bscan\b|\btext\b)"
_CHATTER = regex.compile(
    rf"\W*(here( is|['’]s| are)|below is|sure|certainly|of course|okay|looking at|based on"
    rf"|unfortunately|i['’]m (sorry|unable|not able)|i (am unable|can['’]?t|cannot|apologi)"
    rf"|th(e|is) (image|document|transcription|handwriting|text)|(please )?note\b).*{_SUBJECT}"
    r"|\W*the (\w+ )?(text|page|letter|document|handwriting)( [\w ]+)? (reads|says)[\w ]*:"
    r"|\W*((full |diplomatic |verbatim )?transcript(ion)?|transcribed text)\b[^.]{0,30}$"
    r"|\W*(let me know if|would you like me|i['’]m sorry,( but)? i can|as an ai\b)",
    regex.IGNORECASE,
)
_NOTES = regex.compile(r"\n\s*\n[\W_]*(transcriber['’]?s? )?notes?( on [\w ]+)?\W*:\W*\n", _FLAGS)
_REMARK = (
    r"illegible|unclear|unreadable|indecipherable|uncertain|crossed|struck|strike|deleted|inserted"
    r"|insertion|signature|symbol|blank|torn|stamp|seal|margin|letterhead|handwrit|printed|sic\b"
    r"|note\b|page\b|image|cut off|continue"
)
_RULES = [
    (regex.compile(pattern, _FLAGS), replacement)
    for pattern, replacement in (
        (r"<[bl][rb] */?>|</(p|div|tr|li|h\d|line|text)>", "\n"),
        (r"</?(t[dh])\b[^<>\n]*>", " "),
        (r"<(/\w+|\|\w+\||[biusp]|\w+_\w+|[?!]\w[^<>\n]*|\w+( [\w:-]+=[^<>\n]*| ?/))>", ""),
        (r"!\[[^\]\n]*\]\([^)\n]*\)", ""),
        (r"^[ \t|:]*[-*_=][-*_=| \t:]{2,}$", ""),
        (r"^[ \t]*(#{1,6}|>+|[*•])[ \t]+", ""),
        (r"^[ \t]*\|.*\|[ \t]*$", lambda row: row[0].replace("|", " ")),
        (r"\[\*|\*\]|\*\*|~~|`|\\$", ""),
        (r"(?<![\w\\])([*_]|__)(?=\w)([^*_\n]+)(?<=\S)\1(?!\w)", r"\2"),
        (r"\$?\^\{(?:\\text\{)?(\w+)\}+\$?", r"\1"),
        (r"\$*(?:\\(?:text\w*|underline|mathrm|sout)\{)+([^{}]*)\}+\$*", r"\1"),
        (r"^[ \t]*line \d+: *", ""),
        (r"\\(?=[^\w\s])", ""),
        (r"\[(?:inserted|insertion|stamp|margin\w*|signature|deleted|struck|crossed out): *"
         r"([^\[\]]*)\]", r" \1 "),
        (rf"\[[^\[\]]{{0,40}}\b({_REMARK})[^\[\]]*\]|\(({_REMARK})\w*\)|\[[?.…_ ]*\]|\(\?+\)", " "),
        (r"\[([^\[\]]*?)\?*\]", r"\1"),
    )
]  # fmt: skip
_NO_TEXT_KEYS = regex.compile(
    r"category|type|label|id|\w*language|notes?|comments?|confidence|description", regex.IGNORECASE
)
_LONGEST_LOOP = 200
"""In words."""
_WORDS_OF_A_LOOP = 60
"""A register may repeat "ditto", or a pupil a sentence, so this many of a loop's words stay."""


def claimed_text(answer: str) -> str:
    """Normalised lines, without chatter, markup, the model's own remarks, or an endless loop."""
    text = _ASIDES.sub("", answer.replace("\r\n", "\n"))
    text = _unpacked("\n".join(_FENCED.findall(text)).strip() or text)
    text = _without_chatter(_NOTES.split(text)[0])
    # Editions put a writer's words in angle brackets, but never close them as elements.
    elements = {name.lower() for name in regex.findall(r"</(\w+)>", text)}
    text = regex.sub(r"<(\w+)>", lambda tag: "" if tag[1].lower() in elements else tag[0], text)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    # Without a semicolon, "&c" and "&not" are what the writer wrote.
    text = regex.sub(r"&(#\d+|[a-z]{2,6});", lambda entity: html.unescape(entity[0]), text)
    return _without_loops([normalize(line).split() for line in text.splitlines()])


def _unpacked(text: str) -> str:
    """Some models answer in JSON, whatever they are asked."""

    def strings(value: Any) -> Iterator[str]:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            yield from strings([v for key, v in value.items() if not _NO_TEXT_KEYS.fullmatch(key)])
        elif isinstance(value, list):
            for part in value:
                yield from strings(part)

    try:
        return "\n".join(strings(json.loads(text))) or text
    except (ValueError, RecursionError):
        return text


def _without_chatter(text: str) -> str:
    """Chatter stands before and after the text. In its midst, the same words are the writer's."""
    lines = [line for line in text.splitlines() if line.strip(" \t-*_=")]
    while lines and _CHATTER.match(lines[0]):
        opening, colon, rest = lines.pop(0).partition(":")
        if _CHATTER.match(opening + colon) and any(map(str.isalnum, rest)):
            lines.insert(0, rest)
    while lines and _CHATTER.match(lines[-1]):
        lines.pop()
    return "\n".join(lines)


def _without_loops(lines: list[list[str]]) -> str:
    spaced = [(" " if at else "\n", word) for line in lines for at, word in enumerate(line)]
    ids = np.unique([word for _, word in spaced], return_inverse=True)[1]
    is_looped, places = np.zeros(len(ids), bool), np.arange(len(ids))
    for period in range(1, min(len(ids), _LONGEST_LOOP)):
        is_new = np.append(np.ones(period, bool), ids[period:] != ids[:-period])
        is_looped |= places - np.maximum.accumulate(places * is_new) > _WORDS_OF_A_LOOP
    return "".join(map("".join, compress(spaced, ~is_looped))).strip()
