"""Editorial marks in transcripts: ordinary characters, unless a rule maps or drops them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from hwr.support.errors import InputError
from hwr.support.text import normalize


@dataclass(frozen=True)
class MarkRules:
    """Literal replacements, made in one pass; where two start alike, the longer one wins."""

    replacements: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, options: Iterable[str] | None) -> "MarkRules":
        """Read values of `--map FROM=TO`. An empty TO drops; FROM may begin with `=`."""
        replacements: dict[str, str] = {}
        for option in options or ():
            rule = unicodedata.normalize("NFC", option)
            rest, equals, target = rule[1:].partition("=")
            source = rule[:1] + rest
            if not equals:
                raise InputError(f"--map {option}: write FROM=TO, or FROM= to drop FROM")
            if replacements.setdefault(source, target) != target:
                raise InputError(f"--map {option}: {source} is already mapped to something else")
        return cls(replacements)

    def apply(self, text: str) -> str:
        """Return normalised text with the replacements made."""
        if not self.replacements:
            return text
        pattern = "|".join(map(re.escape, sorted(self.replacements, key=len, reverse=True)))
        return normalize(re.sub(pattern, lambda match: self.replacements[match[0]], text))

    def __bool__(self) -> bool:
        return bool(self.replacements)

    def __str__(self) -> str:
        return " ".join(f"{source}={target}" for source, target in self.replacements.items())
