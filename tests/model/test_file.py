import io
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hwr
from hwr.decoder.settings import SearchSettings
from hwr.model.file import load_model, read_facts, save_model
from hwr.support import archive
from hwr.support.archive import read_archive, write_archive
from tests.rendering import render_line

STORED = sorted((Path(__file__).parents[1] / "stored").glob("model-v*.hwr"))
TEXT = "The old judge kept six horses."


@pytest.mark.parametrize("name", ["v1-gmm", "v1-poly1", "v1-conv", "v2-conv", "v3-conv"])
def test_models_of_every_format_version_still_read(name, tmp_path):
    path = Path(__file__).parents[1] / "stored" / f"model-{name}.hwr"
    result = hwr.Recognizer.load(path).decode(render_line(TEXT))
    assert result.text == TEXT
    save_model(load_model(path), tmp_path / "again.hwr")
    assert hwr.Recognizer.load(tmp_path / "again.hwr").decode(render_line(TEXT)) == result


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    write_archive(tmp_path / "m.hwr", {"format": "hwr model", "version": 99, "written_by": "7"}, {})
    with pytest.raises(hwr.InputError, match=r"m\.hwr: has model format 99, from hwr 7.*Upgrade"):
        load_model(tmp_path / "m.hwr")


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_a_truncated_model_is_named(tmp_path, share):
    content = STORED[0].read_bytes()
    (tmp_path / "m.hwr").write_bytes(content[: int(share * len(content))])
    with pytest.raises(hwr.InputError, match=r"m\.hwr: .*cut short"):
        load_model(tmp_path / "m.hwr")


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_any_missing_or_misshapen_part_is_refused(path, tmp_path):
    header, arrays = read_archive(path, "")
    optical = [name for name in arrays if "/" not in name]
    variants = [(header, arrays | {name: arrays[name][1:]}) for name in optical]
    variants += [
        (header | {key: None}, arrays) for key in header.keys() - {"written_by", "description"}
    ]
    for variant in variants:
        write_archive(tmp_path / "m.hwr", *variant, compress=False)
        with pytest.raises(hwr.InputError, match=r"m\.hwr"):
            hwr.Recognizer.load(tmp_path / "m.hwr")


def test_a_language_loads_only_when_used_and_facts_need_only_the_header(tmp_path):
    old, path = load_model(STORED[0]), tmp_path / "m.hwr"
    english = replace(old.first_language, settings=SearchSettings(beam=7))
    save_model(replace(old, languages={"en": english, "fr": old.first_language}), path)
    header, arrays = read_archive(path, "")
    write_archive(path, header, arrays | {"fr/unit": arrays["fr/unit"][1:]})
    model = load_model(path)
    assert list(model.languages) == ["en", "fr"]
    assert model.languages["en"].settings.beam == 7
    with pytest.raises(hwr.InputError, match=r"m\.hwr: is a damaged model"):
        model.languages["fr"]
    write_archive(path, header, {})
    assert read_facts(path)["languages"] == "en fr"


def test_a_model_names_its_normaliser_and_an_unknown_one_is_refused(tmp_path):
    save_model(load_model(STORED[0]), tmp_path / "m.hwr")
    header, arrays = read_archive(tmp_path / "m.hwr", "")
    assert header["normalizer"] == 1
    write_archive(tmp_path / "m.hwr", header | {"normalizer": 99}, arrays)
    with pytest.raises(hwr.InputError, match="normaliser is unknown"):
        load_model(tmp_path / "m.hwr")


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_the_facts_of_every_format_version_are_shown(path):
    facts = read_facts(path)
    assert facts["features"].startswith(path.stem.split("-")[-1])
    assert "lines" in facts["trained on"] and "CER" in facts["held out"]


def test_pickled_arrays_are_never_loaded(tmp_path):
    content = io.BytesIO()
    np.save(content, np.array([{"a": 1}]), allow_pickle=True)
    with zipfile.ZipFile(tmp_path / "m.hwr", "w") as file:
        file.writestr("header.json", "{}")
        file.writestr("bias.npy", content.getvalue())
    with pytest.raises(hwr.InputError, match="other than plain numbers"):
        load_model(tmp_path / "m.hwr")


def test_an_archive_that_unpacks_beyond_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(hwr.InputError, match="unpacks to more than"):
        load_model(STORED[0])
