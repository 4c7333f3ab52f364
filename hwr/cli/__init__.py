"""The `hwr` command. Each subcommand is a module with `add_arguments` and `run`.

Those modules import the library inside `run`, so that help appears at once.
"""

import argparse
import atexit
import gc
import importlib
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from hwr.cli.bars import Bars
from hwr.support.errors import InputError
from hwr.support.progress import on_progress
from hwr.support.version import VERSION

COMMANDS = {
    "serve": "read, correct, search and export a folder of scans in the browser",
    "decode": "transcribe lines or pages",
    "export": "write existing text in another format, without reading again",
    "segment": "find lines and regions, without text",
    "train": "train a model on transcribed lines or pages",
    "tune": "fit a model's weights, or a second language model, to transcribed lines",
    "score": "measure word and character error rates",
    "align": "place an existing transcript on its image",
    "index": "make handwriting searchable",
    "search": "find a word or phrase in an index",
    "check": "show what training would use and drop",
    "models": "list the models with their languages and terms, or add one from kraken or ONNX",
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
    """Run a command. Returns 0 if all was done, 1 if some inputs failed, 2 if nothing was done.

    After Ctrl-C or a closed pipe it returns what a shell would report: 128 plus the signal.
    """
    arguments = sys.argv[1:] if arguments is None else arguments
    _write_any_character()
    log = logging.getLogger("hwr")
    handler = Bars(sys.stderr)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with _termination_as_interrupt(), _rare_garbage_collection(), on_progress(handler.show):
            options = _parser(arguments).parse_args(arguments)
            status = int(options.run(options))
            # Left to Python's exit, a failure to write would end in a traceback.
            sys.stdout.flush()
            return status
    except InputError as error:
        log.error("hwr: %s", error)
        return 2
    except KeyboardInterrupt:
        log.error("hwr: interrupted")
        return 130
    except BrokenPipeError:
        log.error("hwr: stopped, as the output was closed")
        return 141
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        log.error("hwr: %s%s", place, error.strerror or error)
        return 2
    except MemoryError:
        log.error("hwr: out of memory")
        return 2
    finally:
        handler.close()
        log.removeHandler(handler)
        _drop_unwritable_output()


def _write_any_character() -> None:
    """Windows gives redirected output an old code page, which lacks most of our letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """Tidy up after `kill`, or a batch system's time limit, just as after Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def _rare_garbage_collection() -> Iterator[None]:
    """Walking the libraries' objects as they load, and again at exit, takes a third of a second."""
    before = gc.get_threshold()
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def _drop_unwritable_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
