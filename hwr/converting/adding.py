"""`hwr models add`: another program's network, with our languages, as one model file."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import yaml

from hwr.converting.kraken_files import kraken_emissions
from hwr.converting.onnx_files import Hints, onnx_emissions
from hwr.decoder.settings import SearchSettings
from hwr.language.model import SPACE_TOKEN, LanguageModel
from hwr.language.ngram import MARKERS, NgramModel
from hwr.language.profiles import letters_of
from hwr.language.tokens import Spacing
from hwr.model.card import Card, Source
from hwr.model.ctc import CtcEmissions
from hwr.model.file import load_model, save_model
from hwr.model.labels import grapheme_of
from hwr.model.model import UNDETERMINED, Language, Model, OpticalModel
from hwr.support.errors import InputError

log = logging.getLogger(__name__)

_LENDER = "open"
"""Its languages may be used for any purpose, so they narrow nobody's terms."""
_WITH_LANGUAGE = SearchSettings(0.55, 0.55, prior_scale=0.45, beam=14, max_active=300)
_CALIBRATION = (1.61, 0.3, 0.03, 0.04, -0.72, -0.03, 0.1, 0.89, 0.0, -0.29, 0.38, 0.37)
_CALIBRATION_WITHOUT_LANGUAGE = _CALIBRATION
_LETTER_COST = 3.0
"""What a letter costs in no language. A page has one of ours only if that one charges less."""
_WITHOUT_LANGUAGE = SearchSettings(word_penalty=-_LETTER_COST, prior_scale=0, beam=14)
_LEAST_LATIN_LETTERS = 20
_UNKNOWN_TERMS = "Not stated. Ask its makers."


def add_model(path: Path, output: Path, credit: Source, hints: Hints) -> None:
    emissions = _emissions(path, hints)
    if lost := [text for text in emissions.codec if not grapheme_of(text)]:
        about = "labels that are no single character, and are never written"
        log.warning("%s: %s (%d), as %r", path, about, len(lost), lost[0])
    alphabet = emissions.topology.alphabet
    languages, profiles, note = dict[str, Language](), dict[str, NgramModel](), ""
    if sum("a" <= letter <= "z" for letter in alphabet if len(letter) == 1) >= _LEAST_LATIN_LETTERS:
        lender = load_model(_LENDER)
        # Only a name is stored for each, and only the first is described.
        lent = Language(lender.first_language.model, _WITH_LANGUAGE, _CALIBRATION)
        languages = {code: lent for code in lender.languages if code != UNDETERMINED}
        profiles = {**lender.profiles, UNDETERMINED: _flat(letters_of("".join(alphabet)))}
        note = f" Its languages are those of the model {_LENDER}, under CC BY 4.0."
    shared = {code: code for code in languages}
    languages[UNDETERMINED] = no_language(alphabet)
    by = f" ({credit.credit})" * bool(credit.credit)
    card = Card(
        credit.terms or _UNKNOWN_TERMS,
        (credit,),
        notes={"note": f"Added from {credit.name}{by}.{note}"},
    )
    optical = OpticalModel(emissions.topology, emissions)
    save_model(Model(optical, languages, card=card, profiles=profiles), output, shared=shared)


def no_language(alphabet: Sequence[str]) -> Language:
    """It leaves the network's own text as it is."""
    model = LanguageModel("characters", _flat([SPACE_TOKEN, *alphabet[1:]]), None, Spacing())
    return Language(model, _WITHOUT_LANGUAGE, _CALIBRATION_WITHOUT_LANGUAGE)


def _emissions(path: Path, hints: Hints) -> CtcEmissions:
    try:
        if path.suffix.lower() == ".onnx":
            return onnx_emissions(path, hints)
        if any(hints):
            raise InputError(
                "states its own alphabet, height and pixels; those options are for ONNX"
            )
        return kraken_emissions(path)
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error
    except (AttributeError, LookupError, TypeError, ValueError, yaml.YAMLError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: is damaged, or is no model of that kind ({cause})") from error


def _flat(tokens: list[str]) -> NgramModel:
    """Every token costs the same, however many there are, so this is no distribution."""
    vocabulary = sorted({*tokens, *MARKERS})
    root = np.zeros(1 + len(vocabulary), np.int32)
    return NgramModel.from_entries(
        vocabulary,
        1,
        parent=root,
        word=np.append(0, np.arange(len(vocabulary))),
        suffix=root,
        log_prob=np.append(0, np.full(len(vocabulary), -_LETTER_COST)),
        backoff=np.zeros(len(root)),
    )
