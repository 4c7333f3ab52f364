"""A CTC network in ONNX, with the files beside it that give its alphabet and its kind of pixels."""

import json
import logging
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from hwr.converting.network import Output, probed
from hwr.converting.protobuf import Message
from hwr.features.graph import StoredProgram
from hwr.features.onnx_file import field
from hwr.imaging.scaling import LineStyle, Pixels
from hwr.model.ctc import CtcEmissions
from hwr.model.labels import Codec
from hwr.support.archive import MAX_UNPACKED_BYTES
from hwr.support.errors import InputError
from hwr.support.files import read_bytes, read_text

log = logging.getLogger(__name__)

ALPHABETS = ("dict.txt", "alphabet.txt", "alphabet.json", "codec.json", "syms.txt")
PADDLE_SETTINGS, SQUIDDLE_NOTES = "inference.yml", "squiddle.json"

_SPACES = ("<space>", "<SPACE>", "")
"""Editors strip a line that holds only a space."""
_BLANKS = ("<blank>", "<ctc>", "[blank]", "blank", "<pad>")
_PADDLE_HEIGHT, _KRAKEN_PADDING = 48, 16
# The numbers of the fields in onnx.proto.
_GRAPH, _METADATA, _INITIALIZER, _RAW_DATA, _EXTERNAL_DATA, _LOCATION = 7, 14, 5, 9, 13, 14


class Hints(NamedTuple):
    """What the user says of a network, where its files do not."""

    alphabet: Path | None = None
    height: int | None = None
    pixels: Pixels | None = None


def onnx_emissions(path: Path, hints: Hints) -> CtcEmissions:
    model = Message(read_bytes(path, MAX_UNPACKED_BYTES))
    network, stated = StoredProgram(_whole(model, path)), model.mapping(_METADATA)
    settings = path.with_name(PADDLE_SETTINGS)
    paddle = yaml.safe_load(read_text(settings)) if settings.is_file() else {}
    letters = _letters(path, hints.alphabet, paddle, stated)
    output = probed(
        network, _style(path, network, hints, paddle, bool(paddle or "character" in stated))
    )
    return output.emissions(network, *_codec(letters, output))


def _whole(model: Message, path: Path) -> bytes:
    """With the weights that lie in other files, as PyTorch's exporter leaves them."""
    graph, tensors = model.child(_GRAPH), []
    for tensor in graph.children(_INITIALIZER):
        if place := tensor.mapping(_EXTERNAL_DATA):
            if Path(place["location"]).name != place["location"]:
                raise InputError("names weights in another folder; put them beside it")
            with path.with_name(place["location"]).open("rb") as file:
                file.seek(int(place.get("offset", 0)))
                data = file.read(
                    min(int(place.get("length", MAX_UNPACKED_BYTES)), MAX_UNPACKED_BYTES)
                )
            tensors.append(tensor.without(_EXTERNAL_DATA, _LOCATION) + field(_RAW_DATA, data))
        else:
            tensors.append(tensor.without())
    return model.without(_GRAPH) + field(
        _GRAPH, graph.without(_INITIALIZER) + field(_INITIALIZER, *tensors)
    )


def _style(
    path: Path, network: StoredProgram, hints: Hints, paddle: Any, is_paddle: bool
) -> LineStyle:
    inputs = network.session.get_inputs()
    if len(inputs) != 1 or len(shape := inputs[0].shape) != 4 or shape[1] not in (1, 3):
        given = "; ".join(f"{own.name} {own.shape}" for own in inputs)
        raise InputError(
            f"must take one image, as [lines, 1 or 3, height, width], and takes {given}"
        )
    if isinstance(shape[3], int):
        raise InputError(f"takes only lines {shape[3]} pixels wide; export it with a dynamic width")
    steps = paddle.get("PreProcess", {}).get("transform_ops", ())
    steps = {name: own for step in steps for name, own in step.items()}
    usual = steps.get("RecResizeImg", {}).get("image_shape", [0, _PADDLE_HEIGHT * is_paddle])[1]
    if not (height := shape[2] if isinstance(shape[2], int) else hints.height or usual):
        raise InputError("does not say how high its lines are; give --height")
    pixels = hints.pixels or ("paddle" if is_paddle else "kraken")
    if not (hints.pixels or is_paddle):
        log.warning("%s: is given its lines as kraken would. If it reads badly, try --pixels", path)
    is_bgr = is_paddle and steps.get("DecodeImage", {}).get("img_mode", "BGR") == "BGR"
    # SquiddleOCR's networks are kraken's, behind PaddleOCR's interface.
    is_kraken_s = pixels == "kraken" or path.with_name(SQUIDDLE_NOTES).exists()
    return LineStyle(
        height,
        "grey" if shape[1] == 1 else "bgr" if is_bgr else "rgb",
        "outline" if is_kraken_s else "box",
        pixels,
        _KRAKEN_PADDING * (pixels == "kraken"),
    )


def _letters(path: Path, given: Path | None, paddle: Any, stated: dict[str, str]) -> Any:
    """A list in the order of the labels, or each string's label or labels."""
    if not given and (listed := paddle.get("PostProcess", {}).get("character_dict")):
        return list(map(str, listed))
    if not given and "character" in stated:
        return stated["character"].removesuffix("\n").split("\n")
    beside = (path.with_suffix(".txt"), path.with_suffix(".json"), *map(path.with_name, ALPHABETS))
    if not (file := given or next(filter(Path.is_file, beside), None)):
        raise InputError("has no alphabet; give --alphabet, a file with a letter on each line")
    if file.suffix.lower() == ".json":
        try:
            return json.loads(read_text(file))
        except json.JSONDecodeError as error:
            raise InputError(f"its alphabet {file} is not JSON ({error})") from error
    rows = read_text(file).rstrip("\n").split("\n")
    pairs = [row.split() for row in rows]
    if all(len(pair) == 2 and pair[1].isdecimal() for pair in pairs):  # Kaldi's and PyLaia's form.
        return {letter: int(label) for letter, label in pairs}
    return [row.strip(" \t") or " " for row in rows]


def _codec(letters: Any, output: Output) -> tuple[Codec, int]:
    """And the blank, which comes first or last unless the alphabet names it."""
    count = output.label_count
    if isinstance(letters, dict):
        pairs = [(text, own if isinstance(own, list) else [own]) for text, own in letters.items()]
    else:
        letters = [" " if letter in _SPACES else letter for letter in letters]
        has_blank = any(letter in _BLANKS for letter in letters)
        if len(letters) + 1 + (not has_blank) == count and " " not in letters:
            letters.append(" ")  # PaddleOCR adds one, and an editor may have lost a last one.
        if (listed := len(letters) + (not has_blank)) != count:
            raise InputError(
                f"has {count:,} labels, but its alphabet and the blank make {listed:,}"
            )
        first = not has_blank and output.likeliest != count - 1
        pairs = [(letter, [label]) for label, letter in enumerate(letters, first)]
    codec = {" " if text in _SPACES else text: own for text, own in pairs if text not in _BLANKS}
    unused = set(range(count)).difference(*(own for text, own in pairs if text not in _BLANKS))
    if not unused:
        raise InputError("its alphabet leaves no label for CTC's blank")
    return codec, output.likeliest if output.likeliest in unused else min(unused)
