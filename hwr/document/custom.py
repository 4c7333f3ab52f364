"""PAGE's `custom` attribute, as in `structure {type:heading;} gap {offset:8; length:0;}`."""

import re
from collections.abc import Iterable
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
    pairs = (pair.partition(":") for pair in match[2].split(";") if ":" in pair)
    values = {k.strip(): _ESCAPE.sub(lambda m: chr(int(m[1], 16)), v.strip()) for k, _, v in pairs}
    return Group(match[1], values)


def groups(custom: str) -> list[Group]:
    return list(map(_group, _GROUP.finditer(custom)))


def strictly_escaped(custom: str) -> str:
    """Transkribus passes over a whole group if one of its values has a raw colon."""
    return _GROUP.sub(lambda match: str(_group(match)), custom)


def values_of(custom: str, name: str) -> dict[str, str]:
    return next((group.values for group in named(custom, name)), {})


def without(custom: str, unwanted: Iterable[Group]) -> str:
    """All else stays as it was written."""
    unwanted = list(unwanted)
    if not unwanted:
        return custom
    return " ".join(_GROUP.sub(lambda m: "" if _group(m) in unwanted else m[0], custom).split())


def named(custom: str, *names: str) -> list[Group]:
    if not any(name in custom for name in names):  # Most have none, and parsing is slow.
        return []
    return [group for group in groups(custom) if group.name in names]


def joined(*parts: str | Group) -> str:
    return " ".join(filter(None, map(str, parts)))
