"""`hwr segment`: find lines and regions, without text."""

import argparse
import logging
from functools import partial

from hwr.cli.options import add_finder, add_inputs, add_jobs, add_mirror

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_inputs(parser)
    about = "a file, or a folder/ for a file a page, which can resume (default: standard output)"
    add("-o", "--output", metavar="OUT", help=about)
    add("--format", choices=["page", "alto"], default="page", help="default: PAGE XML")
    add_mirror(parser)
    add_finder(parser)
    add("--model", metavar="M", help="tells which way up a page is (default: general)")
    add_jobs(parser)
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, not on local threads")


def run(options: argparse.Namespace) -> int:
    from hwr.drivers.decode import segment_page
    from hwr.drivers.driver import Driver
    from hwr.exporting.writers import FORMATS
    from hwr.formats.options import ExportOptions
    from hwr.model.catalogue import model_path
    from hwr.model.file import load_model
    from hwr.recognition.cutting import Cutter
    from hwr.support.files import file_digest
    from hwr.support.text import counted

    format_, cutter = (
        FORMATS[options.format],
        Cutter("page", options.finder, load_model(options.model).optical),
    )
    driver = Driver(options.inputs, options.output, format_, options.mirror)
    work = partial(segment_page, cutter, format_, ExportOptions(driver.folder.absolute()))
    fingerprint = (
        f"segment {options.format} {cutter.fingerprint} {file_digest(model_path(options.model))}"
    )
    driver.run("Finding lines", work, fingerprint, jobs=options.jobs, scheduler=options.scheduler)
    kept = (
        f"; kept {counted(driver.counts['kept'], 'earlier result')}"
        if driver.counts["kept"]
        else ""
    )
    if driver.exit_status < 2:
        log.info(
            "Found %s on %s%s.",
            *(counted(driver.counts[f"{n}s"], n) for n in ("line", "page")),
            kept,
        )
    return driver.exit_status
