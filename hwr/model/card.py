"""What a model says of itself: what it learned from, on what terms, and how well it reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Source(NamedTuple):
    name: str
    credit: str = ""
    terms: str = ""


class Rate(NamedTuple):
    role: str
    """What the lines were to the model, such as "tuned on"."""
    lines: str
    wer: float
    cer: float


@dataclass(frozen=True)
class Card:
    terms: str = ""
    data: tuple[Source, ...] = ()
    rates: tuple[Rate, ...] = ()
    notes: Mapping[str, str] = field(default_factory=dict)
    network: Mapping[str, Any] = field(default_factory=dict)
    """How a bundled model's network was made: its sources' versions, its parent and its cost."""

    @classmethod
    def from_json(
        cls,
        notes: dict[str, str],
        terms: str = "",
        data: Any = (),
        rates: Any = (),
        network: Any = (),
    ) -> "Card":
        return cls(
            terms,
            tuple(Source(*map(str, source)) for source in data),
            tuple(Rate(str(role), str(on), float(w), float(c)) for role, on, w, c in rates),
            {name: str(note) for name, note in notes.items()},
            dict(network),
        )

    def facts(self) -> dict[str, str]:
        facts = {**self.notes, "terms": str(self.terms)}
        facts["data"] = "\n".join(". ".join(filter(None, source)) for source in self.data)
        for role, lines, wer, cer in self.rates:
            rate = f"{lines}: WER {wer:.1f}% (words split at spaces), CER {cer:.1f}%"
            facts[role] = f"{facts[role]}\n{rate}" if role in facts else rate
        return {name: fact for name, fact in facts.items() if fact}
