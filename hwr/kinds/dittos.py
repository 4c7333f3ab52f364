"""Marks that stand for what is written above."""

SIGNS = ('"', "''", ",,", "»", "”", "„", "〃")
WORDS = {
    "": ("id", "id.", "idem"),
    "en": ("do", "do.", "ditto"),
    "fr": ("d°", "do", "dito"),
    "de": ("do", "do.", "dto", "dto.", "dito", "desgl.", "ebenda"),
    "nl": ("dito",),
    "it": ("detto",),
    "es": ("íd.", "ídem"),
    "la": ("item", "eodem"),
}

_MARKS = {*SIGNS, "“", "«", "’’", *(word for words in WORDS.values() for word in words)}
_ALSO_WORDS = {"do", "item", "detto"}


def is_ditto(word: str) -> bool:
    return word.casefold().replace("^", "").strip("-_") in _MARKS


def filled_in(text: str, above: str) -> str:
    """The text with the words that its ditto marks stand for.

    A mark stands for the word at its place in the cell above, and a last one for all from there.
    So `" Anne` under `Baker John` is `Baker Anne`. Marks among prose are quotation marks.
    """
    words, others = text.split(), above.split()
    if not others or not any(map(is_ditto, words)):
        return text
    if all(map(is_ditto, words)):
        return above
    marks = [is_ditto(word) and word.casefold() not in _ALSO_WORDS for word in words]
    if len(words) > 5 or any(marks[len(others) :]):
        return text
    parts = [others[n] if marks[n] else word for n, word in enumerate(words)]
    return " ".join(parts + others[len(words) :] * marks[-1])
