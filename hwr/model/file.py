"""The model file, which the manual's page on file formats describes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from hwr.decoder.confidence import CONFIDENCE_FEATURES
from hwr.decoder.settings import SearchSettings
from hwr.document.marks import MarkRules
from hwr.language.model import LanguageModel
from hwr.language.packing import pack_ngram, require, unpack_ngram
from hwr.model.card import Card
from hwr.model.catalogue import model_path, shared_language_path
from hwr.model.description import describe
from hwr.model.labels import VARIANTS
from hwr.model.model import UNDETERMINED, Language, LazyLanguages, Model
from hwr.model.packing import Arrays, Header, pack_optical, unpack_optical
from hwr.support.archive import Archive, read_archive, write_archive
from hwr.support.errors import InputError
from hwr.support.files import PathLike
from hwr.support.version import VERSION

FORMAT, FORMAT_VERSION = "hwr model", 4

_FEATURES_SINCE_FORMAT_1 = 4


def save_model(
    model: Model, path: PathLike, compact: bool = False, shared: Mapping[str, str] | None = None
) -> None:
    """`compact` quantises the language models and halves the precision of the network.

    `shared` names, by code, the bundled files that hold language models in the model's place.
    """
    optical, arrays = pack_optical(model.optical)
    if compact:
        networks = (name for name in arrays if name.startswith(("layer", "context")))
        arrays |= {name: arrays[name].astype(np.float16) for name in networks}
    languages: dict[str, Header] = {}
    for code, language in model.languages.items():
        languages[code] = {
            "settings": asdict(language.settings),
            "calibration": language.calibration,
        }
        if shared and code in shared:
            languages[code]["shared"] = shared[code]
        else:
            arrays |= {f"{code}/{n}": a for n, a in language.model.to_arrays(compact).items()}
    for code, profile in model.profiles.items():
        arrays |= {f"profile/{code}/{n}": a for n, a in pack_ngram(profile, True).items()}
    header = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "written_by": VERSION,
        "description": describe(model),
        "card": asdict(model.card),
        **optical,
        "languages": languages,
        "marks": dict(model.marks.replacements),
    }
    write_archive(path, header, arrays)


def load_model(name: PathLike | None = None) -> Model:
    path = model_path(name)
    header, arrays = _read(path)
    with _blaming(path):
        require(all(isinstance(to, str) for to in header["marks"].values()), "a mark is not text")
        require(entries := header["languages"], "there is no language")
        profiles = {code: _under(f"profile/{code}/", arrays) for code in entries}
        optical = unpack_optical(header, arrays)
        arrays.pop("network", None)  # The optical model has its own copy.
        letters = [g for g in optical.topology.alphabet[1:] if optical.style and g not in VARIANTS]
        return Model(
            optical,
            LazyLanguages(entries, partial(_language, path, entries, arrays, letters)),
            MarkRules(header["marks"]),
            Card.from_json(**header["card"]),
            {code: unpack_ngram(profile) for code, profile in profiles.items() if profile},
        )


def read_facts(name: PathLike | None = None) -> dict[str, str]:
    """For people to read. Since format 3, all of them are in the header."""
    path = model_path(name)
    header = _read(path, header_only=True).header
    with _blaming(path):
        description = header.get("description") or describe(load_model(name))
        card = Card.from_json(**header["card"])
        return {name: str(fact) for name, fact in description.items()} | card.facts()


def _language(
    path: Path, entries: dict[str, Header], arrays: Arrays, letters: list[str], code: str
) -> Language:
    """`letters` are an added model's, of which a bundled language lacks many."""
    with _blaming(path):
        entry = entries[code]
        calibration = tuple(map(float, entry["calibration"]))
        fits = len(calibration) == len(CONFIDENCE_FEATURES) and np.isfinite(calibration).all()
        require(fits, "bad calibration")
        if "shared" in entry:
            own = read_archive(shared_language_path(entry["shared"]), "a language model").arrays
        else:
            own = _under(f"{code}/", arrays)
        settings = SearchSettings(**entry["settings"])
        return Language(LanguageModel.from_arrays(own).with_letters(letters), settings, calibration)


def _under(folder: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(folder): a for name, a in arrays.items() if name.startswith(folder)}


def _read(path: Path, header_only: bool = False) -> Archive:
    """The content as the newest format has it."""
    header, arrays = read_archive(path, "an hwr model", header_only)
    if header.get("format") != FORMAT or not isinstance(header.get("version"), int):
        raise InputError(f"{path}: is not an hwr model")
    if header["version"] > FORMAT_VERSION:
        raise InputError(
            f"{path}: has model format {header['version']}, from hwr {header.get('written_by')}; "
            f"this is hwr {VERSION}, which reads formats up to {FORMAT_VERSION}. Upgrade hwr."
        )
    with _blaming(path):
        if header["version"] == 1:
            header["calibration"] += [0.0] * _FEATURES_SINCE_FORMAT_1
        if header["version"] <= 2:
            language = {name: header[name] for name in ("settings", "calibration")}
            header |= {"languages": {UNDETERMINED: language}, "normalizer": 1}
            header["card"] = {"notes": header["about"]}
            arrays = {n.replace("language/", f"{UNDETERMINED}/"): a for n, a in arrays.items()}
    return Archive(header, arrays)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error
    except (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise InputError(f"{path}: is a damaged model ({error})") from error
