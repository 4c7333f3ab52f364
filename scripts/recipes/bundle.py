"""Make `general` or `open`: its network, its languages with their weights, and its card.

    python -m scripts.recipes.bundle DATA WORK general

Whatever is missing is built first. A run that was stopped goes on where it was.
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

from hwr.decoder.search import Decoder
from hwr.decoder.settings import SearchSettings
from hwr.model.card import Card, Rate
from hwr.model.card import Source as Credit
from hwr.model.catalogue import model_path
from hwr.model.file import save_model
from hwr.model.model import UNDETERMINED, Language, Model, OpticalModel
from hwr.training.devset import DevSet
from hwr.training.evaluation import evaluate
from hwr.training.job import Options
from hwr.training.samples import Samples, joined, some_runs
from hwr.training.tuning import fit_settings
from scripts.recipes import convention
from scripts.recipes.languages import NON_COMMERCIAL_ENGLISH, language_model, profiles
from scripts.recipes.lines import lines_of
from scripts.recipes.networks import network
from scripts.recipes.prose import CREDITS, LANGUAGES
from scripts.recipes.sources import ALL_SOURCES, IAM, OPEN_SOURCES, OPEN_TERMS

# Lines of each source's dev fold. No network has seen these hands.
_FRENCH = {"peraire": 150, "htromance": 80, "cremma-18": 40, "cremma-20": 30, "copiste": 80}
_DEV = {
    "fr": _FRENCH,
    "en": {"stanford": 130, "ehri-en": 40},
    NON_COMMERCIAL_ENGLISH: {"iam": 400, "stanford": 130},
    UNDETERMINED: {"htromance": 40, "peraire": 40, "stanford": 40},
}
_START = SearchSettings(1.1, 1.05, word_penalty=-0.3, prior_scale=0.56, max_active=300)
"""The best of a coarse grid on the dev sets. Tuning goes on from here."""
_BEAM, _ENGLISH_BEAM = 12.5, 15.0
"""In units of the score. On the dev sets a fifth more gains about 0.1 of CER, or less."""
_TEXTS = (*CREDITS, Credit("Script and typewriter fonts", "their makers", "OFL or freer"))
_BROWN = Credit("Brown", "Francis & Kučera 1964", "non-commercial use")
_CARDS = {
    "general": Card(
        "Non-commercial use only, as for IAM and Brown.",
        (Credit(IAM.credit, "", IAM.terms), _BROWN),
        notes={"note": "Handwriting and typescript from the 17th century on."},
    ),
    "open": Card(
        f"{OPEN_TERMS}: any use, with credit to the data that `hwr info open` lists.",
        notes={"note": "As general, but from open data alone. It is weaker on English."},
    ),
}


def _dev_lines(counts: dict[str, int], data: Path, work: Path) -> Samples:
    parts = [lines_of(s, data, "dev", work) for s in ALL_SOURCES if s.name in counts]
    chosen = [p.select(some_runs(p.lines, counts[p.lines[0].collection])) for p in parts]
    lines = joined(chosen)
    return replace(lines, lines=[x._replace(text=convention.fold(x.text)) for x in lines.lines])


def _tuned(
    name: str, optical: OpticalModel, data: Path, work: Path, jobs: int | None
) -> tuple[Language, Rate]:
    decoder = Decoder(optical.topology, language_model(name, data, work))
    dev = DevSet(_dev_lines(_DEV[name], data, work), optical.emissions, jobs)
    settings = fit_settings(dev, decoder, _START).settings
    beam = _ENGLISH_BEAM if name in ("en", NON_COMMERCIAL_ENGLISH) else _BEAM
    settings = replace(settings, beam=beam / settings.lm_scale)
    measured = evaluate(dev, decoder, settings)
    lines = f"{name[:3].rstrip('-')}, {len(dev.lines):,} lines of unseen hands"
    rate = Rate("tuned on", lines, measured.wer, measured.cer)
    print(rate, settings, flush=True)
    return Language(decoder.language, settings, measured.calibration), rate


def bundle(name: str, optical: OpticalModel, data: Path, work: Path, jobs: int | None) -> None:
    files = {code: code for code in (*LANGUAGES, UNDETERMINED)}
    files |= {"en": NON_COMMERCIAL_ENGLISH} if name == "general" else {}
    tuned = {c: _tuned(f, optical, data, work, jobs) for c, f in files.items() if f in _DEV}
    # Synthetic lines and typescript are too easy to tune on, and single words teach the search to
    # avoid spaces. So a language with no handwritten sentences to tune on follows French.
    languages = {
        code: replace(tuned.get(code, tuned["fr"])[0], model=language_model(file, data, work))
        for code, file in files.items()
    }
    credits = dict.fromkeys(source.credit for source in OPEN_SOURCES)
    card = replace(
        _CARDS[name],
        data=(*_CARDS[name].data, *(Credit(c, "", OPEN_TERMS) for c in credits), *_TEXTS),
        rates=tuple(rate for _, rate in tuned.values()),
    )
    model = Model(optical, languages, card=card, profiles=profiles(data, work))
    save_model(model, model_path(name), compact=True, shared=files)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds each source in a folder of its name")
    parser.add_argument("work", type=Path)
    parser.add_argument("name", choices=_CARDS)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("hwr").setLevel(logging.INFO)
    options = Options("conv", device=given.device)
    optical = network(given.name, given.data, given.work, options, given.jobs)
    bundle(given.name, optical, given.data, given.work, given.jobs)


if __name__ == "__main__":
    main()
