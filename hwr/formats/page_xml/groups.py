"""The groups of `custom` that stand for fields of the record, and are written anew each time."""

from collections.abc import Sequence

from hwr.document import custom
from hwr.document.custom import Group
from hwr.document.markup import DOUBTFUL

LANGUAGE_GROUP = "language"
"""Has the `code` of a line's language, if PAGE has no name for it."""

_FURTHER_TYPE = "furtherType"


def labels_in(stated: str, type_: str) -> list[str]:
    """The types of a zone that has this `custom` and this `type` attribute."""
    if not type_ and "structure" not in stated and _FURTHER_TYPE not in stated:
        return []
    first = custom.values_of(stated, "structure").get("type") or type_
    further = (group.values.get("label") for group in custom.named(stated, _FURTHER_TYPE))
    return list(filter(None, (first, *further)))


def without_derived(stated: str) -> str:
    found = custom.named(stated, DOUBTFUL, "readingOrder", LANGUAGE_GROUP, _FURTHER_TYPE)
    # A user's tag of one of these names marks a stretch of text.
    derived = [group for group in found if "offset" not in group.values]
    structure = custom.named(stated, "structure")[:1]
    return custom.without(stated, derived + [g for g in structure if list(g.values) == ["type"]])


def with_labels(stated: str, labels: Sequence[str], type_: str) -> str:
    """The type comes last, since eScriptorium takes all that follows it for its name.

    Its colons stay raw, as in `MainZone:column`, since SegmOnto's users' programs do not unescape.
    """
    structure = custom.named(stated, "structure")[:1]
    if not labels or (list(labels) == [type_] and not structure):
        return stated
    others = {k: v for group in structure for k, v in group.values.items() if k != "type"}
    head, key, label = str(Group("structure", {**others, "type": labels[0]})).rpartition("type:")
    further = (Group(_FURTHER_TYPE, {"label": label}) for label in labels[1:])
    last = head + key + label.replace("\\u003a", ":")
    return custom.joined(custom.without(stated, structure), *further, last)
