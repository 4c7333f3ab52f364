"""The options that bring in a large model, and the question before a scan leaves the computer."""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from hwr.cli.options import positive_integer
from hwr.support.errors import InputError

if TYPE_CHECKING:
    from hwr.collection.recognizer import Recognizer
    from hwr.document.page import Page
    from hwr.drivers.check import Asked
    from hwr.drivers.driver import Rendered
    from hwr.training.recipe import TrainingResult

log = logging.getLogger(__name__)

LEARNING = ("reader", "reader_model", "transcripts", "by")
"""Any of these options makes `hwr train` learn from a large model."""


def add_reader(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("a large vision model, whose text is checked against the ink")
    add = group.add_argument
    about = "a server with OpenAI's chat interface, such as http://localhost:11434/v1"
    add("--reader", metavar="URL", help=about)
    add("--reader-model", metavar="NAME", help="which of its models to ask")
    add("--send-scans", action="store_true", help="agree, unasked, that scans leave this computer")
    return group


def add_by(parser: argparse._ActionsContainer) -> None:
    about = "the large model that wrote the transcripts, which are then checked against the ink"
    parser.add_argument("--by", type=_name, metavar="NAME", help=about)


def add_learning(parser: argparse.ArgumentParser) -> None:
    add = (group := add_reader(parser)).add_argument
    about = "how many pages it reads, for hwr to learn from (default: %(default)s)"
    add("--reader-pages", type=positive_integer, default=20, metavar="N", help=about)
    add("--transcripts", metavar="FOLDER", help="or learn from those that it has written already")
    add_by(group)


def confidence(text: str) -> float:
    if not 0 < (value := float(text)) <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not between 0 and 1")
    return value


def asked(options: argparse.Namespace, below: float | None = None) -> "Asked | None":
    if options.reader is None:
        if options.reader_model or below:
            raise InputError("name the large model's server too: --reader URL")
        return None
    if not options.reader_model:
        raise InputError("name the server's model too: --reader-model NAME")
    if getattr(options, "scheduler", None):
        raise InputError("--reader asks from this computer only, and cannot go with --scheduler")
    from hwr.asking.address import Address
    from hwr.asking.answers import Answers
    from hwr.drivers.check import Asked

    return Asked(Answers(Address.parse(options.reader, options.reader_model)), below)


def get_consent(source: "Asked", pages: Sequence["Page"], is_given: bool) -> None:
    """Raises InputError unless the user agrees, or no scan will leave the computer."""
    from hwr.support.text import counted

    address = source.answers.address
    count = sum(bool(page.image) and not source.answers.kept(page) for page in pages)
    if address.is_at_home or not count:
        return
    notice = (
        f"{'At most ' * bool(source.below)}{counted(count, 'scan')} will be sent"
        f"{', unencrypted,' * (not address.is_encrypted)} to {address.host}, for {address.model} "
        "to read. Its owner may keep them, and may charge for each."
    )
    if is_given:
        return log.info("%s", notice)
    if not (sys.stdin and sys.stdin.isatty()):
        raise InputError(f"{notice} Add --send-scans to agree.")
    print(f"{notice}\nSend them? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("nothing was sent")


def checking(recognizer: "Recognizer", *arguments: Any) -> "partial[Rendered]":
    """The work on one page. The arguments are those of `render_checked`."""
    from hwr.aligning.checking import Checker
    from hwr.drivers.check import render_checked

    return partial(render_checked, Checker(recognizer), *arguments)


def learn(options: argparse.Namespace, arguments: dict[str, Any]) -> "TrainingResult":
    """`arguments` are those of `train`."""
    from hwr.aligning.transcripts import find_transcripts
    from hwr.collection.inputs import read_collection
    from hwr.drivers.check import Stored
    from hwr.drivers.learn import learn_from, pages_to_ask
    from hwr.model.catalogue import BUNDLED

    if options.self_train:
        raise InputError("learn from the large model first, and --self-train from that result")
    if bool(options.by) == bool(options.reader or options.reader_model):
        raise InputError("give either --reader, or --transcripts with --by")
    collection = read_collection(arguments.pop("data"))
    for problem in collection.problems:
        log.warning("%s", problem)
    source: Stored | Asked | None
    if source := asked(options):
        chosen = pages_to_ask(collection.pages, options.reader_pages)
        get_consent(source, chosen, options.send_scans)
    else:
        source = Stored(options.by, find_transcripts(collection.pages, options.transcripts, True))
        chosen = [page for page in collection.pages if page.id in source.transcripts.texts]
    arguments["base"] = arguments["base"] or BUNDLED[0]
    return learn_from(source, chosen, collection.pages, **arguments)


def summary(counts: Counter[str], name: str) -> str:
    return (
        f"Pages with the text of {name}: {counts['checked']:,} of {counts['pages']:,}. "
        f"Words: {counts['words']:,}, of which doubtful: {counts['shaded']:,}. "
        f"Words left out: {counts['unplaced']:,}."
    )


def _name(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("give the model's name, such as gemini-3.5-flash")
    return text.strip()
