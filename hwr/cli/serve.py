"""`hwr serve`: the workbench."""

import argparse
import logging
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from hwr.support.progress import on_progress

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = "holds the scans, and is made if it is missing (default: the workbench asks)"
    add("folder", type=Path, nargs="?", metavar="FOLDER", help=about)
    add("--port", type=int, metavar="N", help="default: 8642, or any that is free")
    add("--host", default="127.0.0.1", metavar="H", help="default: this computer alone")
    add("--no-browser", action="store_true", help="only print the address")


def run(options: argparse.Namespace) -> int:
    from hwr.server.recent import remember
    from hwr.server.serving import Server

    server = Server(options.folder, options.host, options.port)
    if options.folder:
        remember(options.folder)

    def announce() -> None:
        print(server.url, flush=True)
        log.info("The workbench is at that address. Leave this window open; Ctrl-C ends it.")
        if options.host not in ("127.0.0.1", "localhost", "::1"):
            log.warning("Others on the network can reach it, and the connection is not encrypted.")
        if not options.no_browser:
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()

    with suppress(KeyboardInterrupt), on_progress(lambda _: None):
        server.run(announce)
    return 0
