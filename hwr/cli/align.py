"""`hwr align`: place an existing transcript on its image."""

import argparse
import logging
from functools import partial

from hwr.cli import readers
from hwr.cli.options import add_mirror, add_reading

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_reading(parser)
    add_mirror(parser)
    add(
        "--text",
        metavar="FILE",
        help="a page's plain transcript, or a folder of them named after their pages "
        "(default: page.txt beside page.jpg, or else the text that the lines have)",
    )
    readers.add_by(parser)
    add("--format", choices=["page", "alto", "json"], default="page", help="default: PAGE XML")
    add(
        "-o",
        "--output",
        metavar="OUT",
        help="a file, or a folder for a file a page (default: standard output)",
    )
    add(
        "--keep-doubtful",
        action="store_true",
        help="do not mark doubtful lines, so that training uses them too",
    )


def run(options: argparse.Namespace) -> int:
    from hwr.aligning.aligner import Aligner
    from hwr.aligning.transcripts import find_transcripts
    from hwr.collection.recognizer import Recognizer
    from hwr.drivers.align import align_page
    from hwr.drivers.check import Stored
    from hwr.drivers.driver import Driver
    from hwr.exporting.writers import FORMATS
    from hwr.formats.options import ExportOptions
    from hwr.model.catalogue import model_path
    from hwr.model.file import load_model
    from hwr.recognition.cutting import Cutter

    format_, model = FORMATS[options.format], model_path(options.model)
    driver = Driver(options.inputs, options.output, format_, options.mirror)
    transcripts = find_transcripts(driver.pages, options.text, by_model=bool(options.by))
    driver.other_inputs += [*transcripts.files, model]
    loaded = load_model(options.model).in_language(options.language)
    export = ExportOptions(driver.folder.absolute())
    if options.by:
        recognizer = Recognizer(loaded, model.name, options.layout, options.finder)
        source = Stored(options.by, transcripts)
        work = readers.checking(recognizer, source, format_, export, False, ())
    else:
        cutter = Cutter(options.layout, options.finder, loaded.optical)
        choices = format_, export, options.keep_doubtful, driver.is_folder
        work = partial(align_page, Aligner(loaded, transcripts, cutter), *choices)
    # A transcript may have changed unseen, so no earlier result counts as done.
    driver.run("Aligning", work, "", jobs=options.jobs, scheduler=options.scheduler)
    if driver.exit_status < 2 and options.by:
        log.info("%s", readers.summary(driver.counts, options.by))
    elif driver.exit_status < 2:
        log.info(
            "Lines aligned: %(lines)d, of which doubtful: %(doubtful)d. "
            "Lines without text: %(empty)d. Words left out: %(unplaced)d.",
            driver.counts,
        )
    return driver.exit_status
