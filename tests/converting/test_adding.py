import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import onnx
import pytest
import yaml
from PIL import Image

import hwr
from hwr.cli import main
from hwr.model.file import load_model, read_facts
from hwr.server.folder import Folder
from tests.bars import HEIGHT, LETTERS, MARGIN, PITCH, STRIDE, network, write_network, written

KRAKEN = Path(__file__).parent / "kraken"
HOUSE = written(*"in the h", "ao", *"use")
pytestmark = pytest.mark.usefixtures("added_folder")


@pytest.fixture(scope="module")
def bars(tmp_path_factory):
    source = write_network(tmp_path_factory.mktemp("bars"))
    assert main(["models", "add", str(source), "-o", str(source.with_suffix(".hwr"))]) == 0
    return source.with_suffix(".hwr")


@pytest.fixture(scope="module")
def english(bars):
    return hwr.Recognizer.load(bars, language="en")


def add(*arguments):
    return main(["models", "add", *map(str, arguments)])


def plain_text(model, image=HOUSE):
    return hwr.Recognizer.load(model, language="und").decode(image).text


def test_a_language_mends_what_the_ink_leaves_open(bars, english):
    assert plain_text(bars) == "in the hause"
    assert english.decode(HOUSE).text == "in the house"
    closed = hwr.Recognizer.load(bars, language="und", lexicon=["in", "the", "house"])
    assert closed.decode(HOUSE).text == "in the house"


def test_letters_that_our_languages_lack_are_kept(english):
    assert english.decode(written(*"the houſe of α cafe\u0301")).text == "the houſe of α café"


def test_words_have_boxes_and_confidences(bars):
    words = hwr.Recognizer.load(bars, language="und").decode(HOUSE).words
    for word, (first, last) in zip(words, [(0, 1), (3, 5), (7, 11)], strict=True):
        edges = MARGIN + PITCH * first, MARGIN + PITCH * last + STRIDE
        assert word.box[::2] == pytest.approx(edges, abs=STRIDE)
    assert words[2].confidence < words[1].confidence


def test_it_aligns_and_indexes(bars, tmp_path, capsys):
    Image.fromarray(HOUSE).save(tmp_path / "line.png")
    for text, is_doubtful in ("in the house", False), ("on my way back", True):
        (tmp_path / "line.gt.txt").write_text(text)
        [page] = hwr.align(tmp_path / "line.png", model=bars, language="und", layout="line")
        assert page.lines[0].line.doubtful == is_doubtful
    (tmp_path / "line.gt.txt").unlink()
    options = "--model", str(bars), "--language", "und", "--layout", "line"
    assert main(["index", str(tmp_path / "line.png"), *options, "-o", str(tmp_path / "i")]) == 0
    assert hwr.Index(tmp_path / "i").search("house")[0].probability > 0.1


def test_reading_needs_none_of_the_converter_s_libraries(bars, tmp_path):
    Image.fromarray(HOUSE).save(tmp_path / "line.png")
    barred = "sys.modules.update(dict.fromkeys(['torch', 'kraken', 'onnx', 'safetensors', 'yaml']))"
    code = f"import sys; {barred}; from hwr.cli import main; sys.exit(main())"
    options = "--model", bars, "--language", "und", "--layout", "line"
    command = [sys.executable, "-c", code, "decode", tmp_path / "line.png", *options]
    assert "in the hause" in subprocess.run(command, capture_output=True, text=True).stdout


def test_it_travels_to_a_cluster_and_is_not_taught(bars, capsys, tmp_path):
    optical = pickle.loads(pickle.dumps(load_model(bars).optical))
    assert len(optical.emissions.scores(HOUSE)) == HOUSE.shape[1] // STRIDE
    assert main(["train", str(tmp_path), "--from", str(bars), "-o", str(tmp_path / "m.hwr")]) == 2
    assert "hwr tune" in capsys.readouterr().err


def test_a_model_keeps_its_name_credit_and_terms(tmp_path, capsys):
    source = Path(shutil.copy(KRAKEN / "usual.mlmodel", tmp_path / "Old hand.mlmodel"))
    card = "---\nauthors:\n- name: An archive\nlicense: CC-BY-SA-4.0\n---\n# A model"
    (tmp_path / "README.md").write_text(card)
    assert (add(source), add(source), add(source, "--replace")) == (0, 2, 0)
    facts = read_facts("Old-hand")
    assert facts["terms"] == "CC-BY-SA-4.0" and "An archive" in facts["data"]
    assert facts["languages"] == "und" and "NFD" in facts["features"]
    assert "Old-hand.hwr" in [model.name for model in Folder(tmp_path).models()]
    assert main(["models"]) == 0 and "Old-hand\n" in capsys.readouterr().out
    assert [main(["models", "remove", "Old-hand"]) for _ in range(2)] == [0, 2]


def test_paddle_s_folder_on_the_hub(tmp_path, monkeypatch, capsys):
    steps = [{"DecodeImage": {"img_mode": "RGB"}}, {"RecResizeImg": {"image_shape": [3, HEIGHT]}}]
    settings = {
        "PreProcess": {"transform_ops": steps},
        "PostProcess": {"character_dict": [*LETTERS]},
    }
    for size in "tiny", "small":
        (tmp_path / size).mkdir()
        (tmp_path / size / "inference.onnx").write_bytes(network("paddle", 3, softmax=True))
        (tmp_path / size / "inference.yml").write_text(yaml.safe_dump(settings))
    names = [path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*")]
    listing, fetched = SimpleNamespace(siblings=[SimpleNamespace(rfilename=n) for n in names]), []
    monkeypatch.setattr("huggingface_hub.model_info", lambda _: listing)
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_download", lambda _, n: fetched.append(n) or tmp_path / n
    )
    assert (
        add("owner/models") == 2 and "owner/models/tiny/inference.onnx" in capsys.readouterr().err
    )
    assert add("owner/models/tiny") == 0 and plain_text("tiny") == "in the hause"
    assert sorted(fetched) == ["tiny/inference.onnx", "tiny/inference.yml"]


@pytest.mark.parametrize(
    ("name", "alphabet", "blank_last"),
    [
        ("a.txt", "\ufeff" + "\r\n".join(LETTERS).lstrip(" ") + "\r\n\r\n", True),
        ("a.txt", "<blank>\n<space>\n" + "\n".join(LETTERS[1:]), False),
        (
            "a.txt",
            "\n".join(f"{x} {n}" for n, x in enumerate(["<ctc>", "<space>", *LETTERS[1:]])),
            False,
        ),
        ("a.json", json.dumps({letter: [n] for n, letter in enumerate(LETTERS)}), True),
    ],
    ids=["as Notepad saves it", "with its blank", "PyLaia's", "JSON"],
)
def test_alphabets_as_people_have_them(tmp_path, name, alphabet, blank_last):
    source = write_network(tmp_path, pixels="plain", blank_last=blank_last)
    (tmp_path / name).write_bytes(alphabet.encode())
    assert add(source, "--alphabet", tmp_path / name, "--pixels", "plain") == 0
    assert plain_text("bars") == "in the hause"


def test_weights_in_another_file_are_taken_in_once_and_never_when_reading(tmp_path, monkeypatch):
    source = write_network(tmp_path)
    onnx.save(onnx.load(source), source, save_as_external_data=True, location="bars.onnx.data")
    assert add(source) == 0
    emissions = load_model("bars").optical.emissions
    monkeypatch.chdir(tmp_path)
    with pytest.raises(hwr.InputError, match="cannot be run"):
        type(emissions.network)(source.read_bytes())(emissions.style.tensor(HOUSE))
    (tmp_path / "bars.onnx.data").unlink()
    assert plain_text("bars") == "in the hause"


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("m.mlmodel", (KRAKEN / "usual.mlmodel").read_bytes()[:900], "is damaged"),
        ("m.safetensors", (KRAKEN / "usual.safetensors").read_bytes()[:-9], "is damaged"),
        ("m.safetensors", b"\2\0\0\0\0\0\0\0{}", "not of a kraken model"),
        ("m.onnx", b"version https://git-lfs", "is damaged"),
        ("m.onnx", network(width=320), "dynamic width"),
        ("m.onnx", network(), "has 31 labels, but its alphabet and the blank make 4"),
        ("m.pt", b"", "is no .safetensors"),
        ("gone.onnx", None, "is no file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(
    tmp_path, capsys, added_folder, name, content, complaint
):
    (tmp_path / "dict.txt").write_text("a\nb\nc\n")
    if content is not None:
        (tmp_path / name).write_bytes(content)
    assert add(tmp_path / name) == 2 and not list(added_folder.iterdir())
    message = capsys.readouterr().err.splitlines()[-1]
    assert name in message and complaint in message
