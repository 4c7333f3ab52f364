"""Make the bundled model, and the word list in lexicon/, from the IAM recipe's conv model.

    python -m scripts.recipes.bundle_english work/iam --more-hands COPISTE/train --text BROWN NOVELS

The network goes on learning from IAM and the further hands. The language model stays English: of
the further hands it takes only their characters.
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

from hwr.decoder.search import Decoder
from hwr.document.marks import MarkRules
from hwr.language.building import build_word_model
from hwr.language.wordlists import write_word_list
from hwr.model.catalogue import model_path
from hwr.model.file import load_model, save_model
from hwr.model.model import Model
from hwr.support.files import read_text
from hwr.training.adaptation import extend_alphabet
from hwr.training.checkpoints import Checkpoints
from hwr.training.convolutional import follow
from hwr.training.devset import DevSet
from hwr.training.job import Job, Options
from hwr.training.review import evaluate
from hwr.training.samples import Survey, read_samples
from hwr.training.schedule import Course, Schedule
from hwr.training.tuning import fit_settings, starting_settings

NOTE = (
    "For non-commercial use only, as are IAM and Brown. Trained on the IAM database (Marti & Bunke "
    "2002; the Aachen training fold) and on Copiste d'un jour (BAnQ, CC BY 4.0; the training "
    "pages). Its text is IAM's training transcripts, the Brown corpus (Francis & Kučera 1964) and "
    "the public-domain novels of ELTeC-eng (COST Action Distant Reading)."
)
NGRAM_ENTRIES = 3_000_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the output of scripts.recipes.iam")
    parser.add_argument("--more-hands", type=Path, nargs="+", required=True)
    parser.add_argument("--text", type=Path, nargs="+", required=True)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("-o", "--output", type=Path, default=model_path(None))
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hwr").setLevel(logging.INFO)

    iam, start = options.folder / "train.tsv", load_model(options.folder / "conv.hwr")
    samples = read_samples([iam, *options.more_hands], MarkRules(), Survey())
    topology, emissions = extend_alphabet(start.topology, start.emissions, samples.alphabet())
    checkpoints = Checkpoints(options.folder / "english.hwr")
    job = Job(samples, Options("conv", options.epochs, device=options.device), checkpoints)
    checkpoints.fingerprint = repr((job.options, len(samples.inks.rows)))
    course = Course(topology, samples.inks, job.units(topology), None)
    optical = follow(job, course, Schedule(options.epochs, rate=0.007), emissions)

    heldout = read_samples(options.folder / "dev.tsv", MarkRules(), Survey(), keep_all=True)
    transcripts = [row.split("\t")[1] for row in read_text(iam).splitlines()]
    language = build_word_model(
        [transcripts, *(read_text(path).splitlines() for path in options.text)],
        alphabet=topology.alphabet,
        lexicon_size=100_000,
        max_entries=NGRAM_ENTRIES,
        heldout=[line.text for line in heldout.lines],
    )
    # Tuned as it is stored, with all its rounding.
    save_model(Model(*optical, language, start.settings), options.output, compact=True)
    model = load_model(options.output)
    dev, decoder = (
        DevSet(heldout, model.optical.emissions, None),
        Decoder(topology, model.first_language.model),
    )
    settings = fit_settings(dev, decoder, starting_settings("conv")).settings
    measured = evaluate(dev, decoder, settings)
    about = {
        "trained on": f"{len(samples):,} lines",
        "held out": f"IAM dev, {len(heldout):,} lines: {measured}",
        "note": NOTE,
    }
    model = replace(model, language=language, settings=settings, calibration=measured.calibration)
    save_model(replace(model, about=about), options.output, compact=True)
    write_word_list(language.ngram, Path(__file__).parents[2] / "lexicon" / "english.txt")
    print(f"{options.output}: {about['held out']}")


if __name__ == "__main__":
    main()
