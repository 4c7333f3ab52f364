"""Make `general` or `open`: its network, its languages with their weights, and its card.

    python -m scripts.recipes.bundle DATA WORK general

Whatever is missing is built first. A run that was stopped goes on where it was.
"""

import argparse
import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hwr.decoder.search import Decoder
from hwr.decoder.settings import SearchSettings
from hwr.model.card import Rate
from hwr.model.catalogue import model_path
from hwr.model.file import save_model
from hwr.model.model import UNDETERMINED, Language, Model, OpticalModel
from hwr.training.devset import DevSet
from hwr.training.evaluation import evaluate
from hwr.training.job import Options
from hwr.training.samples import Samples, joined, some_runs
from hwr.training.tuning import fit_settings
from scripts.recipes import convention
from scripts.recipes.languages import NON_COMMERCIAL_ENGLISH, language_model, profiles, record_of
from scripts.recipes.lines import lines_of
from scripts.recipes.networks import network
from scripts.recipes.prose import LANGUAGES
from scripts.recipes.provenance import Record, card_of
from scripts.recipes.sources import named

DEV = {
    "fr": {"peraire": 150, "htromance": 80, "cremma-18": 40, "cremma-20": 30, "copiste": 80},
    "de": {"kurrent": 150, "ehri-de": 40},
    "en": {"congress": 400, "stanford": 60, "ehri-en": 30},
    NON_COMMERCIAL_ENGLISH: {"congress": 400, "iam": 300, "stanford": 60},
    UNDETERMINED: {"htromance": 40, "peraire": 40, "stanford": 40},
}
"""Lines of each source's dev fold, by language model. No network has seen these pages."""
_START = SearchSettings(1.1, 1.05, word_penalty=-0.3, prior_scale=0.56, max_active=300)
"""The best of a coarse grid on the dev sets. Tuning goes on from here."""
_BEAM, _ENGLISH_BEAM = 12.5, 15.0
"""In units of the score. On the dev sets a fifth more gains about 0.1 of CER, or less."""
_NOTES = {
    "general": "Handwriting and typescript from the 17th century on.",
    "open": "As general, but from open data alone. It is weaker on modern English.",
}


def dev_lines(names: Iterable[str], optical: OpticalModel, data: Path, work: Path) -> Samples:
    """Those of the language models with these names."""
    counts = {source: count for name in names for source, count in DEV[name].items()}
    parts = [lines_of(named(source), data, "dev", work, aligner=optical) for source in counts]
    lines = joined([p.select(some_runs(p.lines, counts[p.lines[0].collection])) for p in parts])
    return replace(lines, lines=[x._replace(text=convention.fold(x.text)) for x in lines.lines])


def _tuned(
    name: str, optical: OpticalModel, data: Path, work: Path, jobs: int | None
) -> tuple[Language, Rate]:
    decoder = Decoder(optical.topology, language_model(name, data, work))
    dev = DevSet(dev_lines([name], optical, data, work), optical.emissions, jobs)
    settings = fit_settings(dev, decoder, _START).settings
    beam = _ENGLISH_BEAM if name in ("en", NON_COMMERCIAL_ENGLISH) else _BEAM
    settings = replace(settings, beam=beam / settings.lm_scale)
    measured = evaluate(dev, decoder, settings)
    lines = f"{name[:3].rstrip('-')}, {len(dev.lines):,} lines of unseen pages"
    rate = Rate("tuned on", lines, measured.wer, measured.cer)
    print(rate, settings, flush=True)
    return Language(decoder.language, settings, measured.calibration), rate


def bundle(optical: OpticalModel, record: Record, data: Path, work: Path, jobs: int | None) -> None:
    name, files = record["name"], {code: code for code in (*LANGUAGES, UNDETERMINED)}
    files |= {"en": NON_COMMERCIAL_ENGLISH} if name == "general" else {}
    card = card_of(record, [record_of(file, data) for file in files.values()], _NOTES[name])
    tuned = {c: _tuned(f, optical, data, work, jobs) for c, f in files.items() if f in DEV}
    # Synthetic lines and typescript are too easy to tune on, and single words teach the search to
    # avoid spaces. So a language with no handwritten sentences to tune on follows French.
    languages = {
        code: replace(tuned.get(code, tuned["fr"])[0], model=language_model(file, data, work))
        for code, file in files.items()
    }
    card = replace(card, rates=tuple(rate for _, rate in tuned.values()))
    model = Model(optical, languages, card=card, profiles=profiles(data, work))
    save_model(model, model_path(name), compact=True, shared=files)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds each source in a folder of its name")
    parser.add_argument("work", type=Path)
    parser.add_argument("name", choices=_NOTES)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("hwr").setLevel(logging.INFO)
    options = Options("conv", device=given.device)
    optical, record = network(given.name, given.data, given.work, options, given.jobs)
    bundle(optical, record, given.data, given.work, given.jobs)


if __name__ == "__main__":
    main()
