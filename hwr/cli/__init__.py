"""The `hwr` command. Each subcommand is a module with `add_arguments` and `run`.

Those modules import the library inside `run`, so that help appears at once.
"""

import argparse
import importlib
import logging
import sys
from collections.abc import Sequence

from hwr.errors import InputError
from hwr.version import VERSION

COMMANDS = {
    "decode": "transcribe lines or pages",
    "train": "train a model on transcribed lines or pages",
    "score": "measure word and character error rates",
    "align": "place an existing transcript on its image",
    "index": "make handwriting searchable",
    "search": "find a word or phrase in an index",
    "check": "show what training would use and drop",
    "info": "describe a model",
    "lm": "build, mix or export a language model",
    "prepare": "turn a public database into manifests",
    "diagnose": "analyse how well features are conditioned",
}


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hwr", description="Handwriting recognition that needs no GPU."
    )
    parser.add_argument("--version", action="version", version=f"hwr {VERSION}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        # An abbreviated flag would stop working when a later release adds a similar one.
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in arguments[:1]:
            module = importlib.import_module(f"hwr.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. Returns 0 if all was done, 1 if some inputs failed, 2 if nothing was done."""
    arguments = sys.argv[1:] if arguments is None else arguments
    options = _parser(arguments).parse_args(arguments)
    log = logging.getLogger("hwr")
    handler = logging.StreamHandler(sys.stderr)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        return int(options.run(options))
    except InputError as error:
        log.error("hwr: %s", error)
        return 2
    except KeyboardInterrupt:
        log.error("hwr: interrupted")
        return 130
    finally:
        log.removeHandler(handler)
