"""PAGE's `custom` attribute, as in `structure {type:heading;} gap {offset:8; length:0;}`."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_GROUP = re.compile(r"(?<![\w-])([\w-]+)\s*\{([^{}]*)\}")
# Transkribus escapes the characters of this syntax as Java does.
_ESCAPE = re.compile(r"\\u(0009|00[2-9a-fA-F][0-9a-fA-F]|(?!00|[dD][89a-fA-F])[0-9a-fA-F]{4})")
_SPECIAL = re.compile(r"[;{}:\\\t]|^ | $|(?<= ) ")


class Group(NamedTuple):
    name: str
    values: dict[str, str]

    def __str__(self) -> str:
        pairs = (f"{key}:{_escaped(value)};" for key, value in self.values.items() if value)
        return f"{self.name} {{{' '.join(pairs)}}}"


def _escaped(value: str) -> str:
    return _SPECIAL.sub(lambda match: f"\\u{ord(match[0]):04x}", value)


def _group(match: re.Match[str]) -> Group:
    pairs = [pair.partition(":") for pair in match[2].split(";")]
    values = {key.strip(): value.strip() for key, colon, value in pairs if colon}
    if "\\" in match[2]:
        values = {k: _ESCAPE.sub(lambda m: chr(int(m[1], 16)), v) for k, v in values.items()}
    return Group(match[1], values)


@lru_cache(maxsize=1 << 10)
def _parsed(custom: str) -> list[tuple[re.Match[str], Group]]:
    """Reading one line asks about its `custom` a dozen times."""
    return [(match, _group(match)) for match in _GROUP.finditer(custom)]


def groups(custom: str) -> list[Group]:
    return [Group(name, dict(values)) for _, (name, values) in _parsed(custom)]


def strictly_escaped(custom: str) -> str:
    """Transkribus passes over a whole group if one of its values has a raw colon."""
    return _GROUP.sub(lambda match: str(_group(match)), custom)


def values_of(custom: str, name: str) -> dict[str, str]:
    for _, group in _parsed(custom) if name in custom else ():
        if group.name == name:
            return dict(group.values)
    return {}


def without(custom: str, unwanted: Iterable[Group]) -> str:
    """All else stays as it was written."""
    unwanted = list(unwanted)
    if not unwanted:
        return custom
    for match, group in reversed(_parsed(custom)):
        if group in unwanted:
            custom = custom[: match.start()] + custom[match.end() :]
    return " ".join(custom.split())


def named(custom: str, *names: str) -> list[Group]:
    return [Group(name, dict(values)) for _, (name, values) in _parsed(custom) if name in names]


def joined(*parts: str | Group) -> str:
    return " ".join(filter(None, map(str, parts)))
