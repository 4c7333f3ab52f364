"""Finding a model's file, on this computer or on the Hugging Face hub, and its credit and terms."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from hwr.converting.onnx_files import ALPHABETS, PADDLE_SETTINGS, SQUIDDLE_NOTES
from hwr.model.card import Source
from hwr.support.errors import InputError
from hwr.support.files import read_text

SUFFIXES = (".safetensors", ".mlmodel", ".onnx")

_CARDS = ("MODEL_CARD.md", "README.md")
_HUB_NAME = re.compile(
    r"(?:https://huggingface\.co/)?(\w[\w.-]*/\w[\w.-]*)(?:/(?:blob|tree)/main)?/?(.*)"
)
_FRONT_MATTER = re.compile(r"^---\n(.*?)\n---$", re.DOTALL | re.MULTILINE)


def model_file(source: str) -> tuple[Path, str]:
    """The file, and a name for its model. `source` may be OWNER/NAME, or OWNER/NAME/FOLDER/FILE."""
    path, hub = Path(source), _HUB_NAME.fullmatch(source)
    if path.is_dir():
        names = (own.relative_to(path).as_posix() for own in sorted(path.rglob("*.*")))
        path /= _only_model(source, list(names))
    if path.is_file():
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{source}: is no {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]} file")
        return path, _name_of(path.absolute())
    # A mistyped path must not be sent to the hub.
    if not hub or hub[1].lower().endswith(SUFFIXES) or Path(hub[1]).parent.is_dir():
        raise InputError(f"{source}: is no file, and no name on the Hugging Face hub (OWNER/NAME)")
    return _downloaded(hub[1], hub[2].rstrip("/"))


def credit_of(path: Path, source: str) -> Source:
    """From the model card beside the file. A README that describes something else has no say."""
    card: dict[str, Any] = {}
    for name in reversed(_CARDS):
        with suppress(InputError, yaml.YAMLError, TypeError, ValueError):
            card |= yaml.safe_load(_FRONT_MATTER.search(read_text(path.with_name(name)))[1])  # type: ignore[index]
    authors = card.get("authors") or card.get("author") or []
    names = (
        str(author.get("name", "") if isinstance(author, dict) else author)
        for author in (authors if isinstance(authors, list) else [authors])
    )
    credit = ", ".join(filter(None, [*names, str(card.get("id") or "")]))
    title = path.name if Path(source).exists() else source
    return Source(title, credit, str(card.get("license_name") or card.get("license") or ""))


def _downloaded(repository: str, part: str) -> tuple[Path, str]:
    """Of the model's folder, only the files that describe it are fetched."""
    import huggingface_hub as hub

    try:
        names = [own.rfilename for own in hub.model_info(repository).siblings or ()]
        within = [name for name in names if name == part or not part or name.startswith(f"{part}/")]
        file = PurePosixPath(_only_model(f"{repository}/{part}".rstrip("/"), within, repository))
        companions = *_CARDS, *ALPHABETS, PADDLE_SETTINGS, SQUIDDLE_NOTES, f"{file.name}.data"
        wanted = [*map(file.with_name, companions), *map(file.with_suffix, (".txt", ".json")), file]
        paths = [hub.hf_hub_download(repository, str(own)) for own in wanted if str(own) in names]
    except InputError:
        raise
    except Exception as error:  # The hub's client passes on those of its HTTP library.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{repository}: cannot be fetched from the Hugging Face hub ({cause}). "
            "You can download its files yourself, and add those"
        ) from error
    is_alone = sum(name.lower().endswith(SUFFIXES) for name in names) == 1
    return Path(paths[-1]), _name_of(PurePosixPath(repository, "model" if is_alone else file))


def _only_model(source: str, names: Sequence[str], root: str = "") -> str:
    """The same model in several formats counts once."""
    found = [name for suffix in SUFFIXES for name in names if name.lower().endswith(suffix)]
    models = {name.rpartition(".")[0]: name for name in reversed(found)}
    if not models:
        raise InputError(f"{source}: holds no {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]} file")
    if len(models) > 1:
        choices = "".join(f"\n  {root or source}/{name}" for name in sorted(models.values())[:20])
        raise InputError(f"{source}: holds several models; add one of them:{choices}")
    return found[0]


def _name_of(path: Path | PurePosixPath) -> str:
    return path.parent.name if path.stem in ("model", "inference") else path.stem
