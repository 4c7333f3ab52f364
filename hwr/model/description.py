"""A model's facts, for people to read."""

from dataclasses import asdict

from hwr.features.convolution import ConvolutionalMap
from hwr.language.model import LanguageModel
from hwr.language.ngram import MARKERS
from hwr.model.ctc import CtcEmissions
from hwr.model.emissions import Emissions, GaussianEmissions
from hwr.model.labels import unicode_form
from hwr.model.model import Model


def describe(model: Model) -> dict[str, str]:
    """Of the languages, the first is described in full."""
    topology, emissions = model.optical.topology, model.optical.emissions
    language = model.first_language
    second = language.model.second
    settings = {n: v for n, v in asdict(language.settings).items() if second or "second" not in n}
    facts = {
        "features": f"{emissions.name}, {_size(emissions)}",
        "states": f"{topology.state_count:,} for {len(topology.alphabet):,} characters",
        "alphabet": " ".join(sorted(topology.alphabet[1:])),
        "languages": " ".join(model.languages),
        "language model": _language(language.model),
        **({"second language model": str(second)} if second else {}),
        "search": ", ".join(f"{name} {value:.4g}" for name, value in settings.items()),
    }
    return facts | ({"marks": str(model.marks)} if model.marks else {})


def _size(emissions: Emissions) -> str:
    if isinstance(emissions, CtcEmissions):
        style, size = emissions.style, len(emissions.network.content) / 1e6
        return (
            f"{size:.1f} MB, {emissions.label_count:,} labels in {unicode_form(emissions.codec)}; "
            f"lines cut by {style.cut}, {style.colours}, {style.height} pixels high"
        )
    if isinstance(emissions, GaussianEmissions):
        return f"{len(emissions.mixtures.means):,} densities"
    weights = emissions.classifier.weights.size
    if isinstance(emissions.features, ConvolutionalMap):
        weights += emissions.features.weight_count
    return f"{weights:,} weights"


def _language(language: LanguageModel) -> str:
    ngram = language.ngram
    kind = f"{ngram.order}-gram of {language.unit}, {ngram.size:,} entries"
    if language.unit == "characters":
        return kind
    words = len(ngram.vocabulary) - len(MARKERS)
    return f"{kind}, {words:,} words, {'open' if language.speller else 'closed'} vocabulary"
