"""`hwr models`: list the models, or add another program's."""

import argparse
import logging
from pathlib import Path

from hwr.cli.options import positive_integer
from hwr.support.errors import InputError

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    about = "turn a kraken model, or a CTC model in ONNX, into one that --model takes"
    adding = actions.add_parser("add", help=about, description=about, allow_abbrev=False)
    add = adding.add_argument
    about = "a .safetensors, .mlmodel or .onnx file, or OWNER/NAME on the Hugging Face hub"
    add("source", metavar="SOURCE", help=about)
    place = adding.add_mutually_exclusive_group().add_argument
    place("--name", help="what to call it (default: as its source)")
    place("-o", "--output", type=Path, metavar="M", help="write this file, and give it no name")
    add("--replace", action="store_true", help="replace an added model of that name")
    add("--credit", default="", metavar="TEXT", help="who made it (default: from its model card)")
    add("--terms", default="", metavar="TEXT", help="its licence (default: from its model card)")
    add = adding.add_argument_group("for ONNX, where the files beside it do not say").add_argument
    add("--alphabet", type=Path, metavar="FILE", help="a letter on each line, or a list in JSON")
    add("--height", type=positive_integer, metavar="N", help="of its lines, in pixels")
    about = "paper and ink are 0 and 1 for kraken, 1 and -1 for paddle, and 1 and 0 for plain"
    add("--pixels", choices=["kraken", "paddle", "plain"], help=about)
    about = "delete an added model"
    actions.add_parser("remove", help=about, description=about).add_argument("name", metavar="NAME")


def run(options: argparse.Namespace) -> int:
    {None: _list, "add": _add, "remove": _remove}[options.action](options)
    return 0


def _list(_: argparse.Namespace) -> None:
    from hwr.model.catalogue import BUNDLED, added_models
    from hwr.model.file import read_facts

    for name, file in ({name: name for name in BUNDLED} | added_models()).items():
        try:
            facts = read_facts(file)
        except InputError as error:
            log.warning("%s", error)
            continue
        print(f"{name}{' (the default)' * (name == BUNDLED[0])}\n  {facts.get('note', '')}")
        print(f"  Languages: {facts['languages']}\n  Terms: {facts.get('terms', '')}\n")
    print("`hwr info NAME` gives a model's data, credits and error rates.")


def _add(options: argparse.Namespace) -> None:
    from hwr.converting.adding import add_model
    from hwr.converting.onnx_files import Hints
    from hwr.converting.sources import SUFFIXES, credit_of, model_file
    from hwr.model.file import read_facts

    if options.output and options.output.suffix.lower() in SUFFIXES:
        raise InputError(f"{options.output}: the model to write is an .hwr file")
    path, name = model_file(options.source)
    output = options.output or _place_for(options.name or name, options.replace)
    credit = credit_of(path, options.source)
    credit = credit._replace(
        credit=options.credit or credit.credit, terms=options.terms or credit.terms
    )
    add_model(path, output, credit, Hints(options.alphabet, options.height, options.pixels))
    facts = read_facts(output)
    print(f"Wrote {output}. Use it with --model {options.output or output.stem}")
    print(f"Languages: {facts['languages']}\nTerms: {facts['terms']}")


def _place_for(name: str, may_replace: bool) -> Path:
    import regex

    from hwr.model.catalogue import BUNDLED, added_folder
    from hwr.support.files import make_folder

    name = regex.sub(r"[^\w.-]+", "-", name.removesuffix(".hwr")).strip(".-")[:80]
    if not name or name.lower() in BUNDLED:
        raise InputError(f"an added model cannot be called {name!r}; give another --name")
    if (path := added_folder() / f"{name}.hwr").exists() and not may_replace:
        raise InputError(f"{name}: has been added already; give another --name, or --replace")
    make_folder(path.parent)
    return path


def _remove(options: argparse.Namespace) -> None:
    from hwr.model.catalogue import added_models

    if not (path := added_models().get(options.name.removesuffix(".hwr"))):
        raise InputError(f"{options.name}: is no added model; `hwr models` lists them")
    path.unlink()
    print(f"Removed {path}.")
