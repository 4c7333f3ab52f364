"""A large model's answer for each page. It is asked once, and kept under the scan's digest."""

import hashlib
import io
import json
import threading
from contextlib import suppress
from pathlib import Path

from PIL import Image
from platformdirs import user_data_path

from hwr.asking.address import Address
from hwr.asking.chat import Answer, Chat, NoAnswerError
from hwr.document.page import Page
from hwr.document.turning import turn_of
from hwr.imaging.loading import load_scan
from hwr.support.digests import scan_digest
from hwr.support.errors import InputError
from hwr.support.files import check_writable, make_folder, write_bytes

_LONGEST_SIDE = 2_048
"""In pixels. Servers reduce anything larger, or charge for it."""
_LOCKS: dict[Path, threading.Lock] = {}


def answers_folder() -> Path:
    """Not the cache, which systems empty at will: these were paid for."""
    return user_data_path("hwr", False) / "answers"


class Answers:
    """Threads may share one."""

    def __init__(self, address: Address) -> None:
        self.address, self.chat = address, Chat(address)

    def kept(self, page: Page) -> Answer | None:
        with suppress(OSError, InputError, ValueError, TypeError):
            return Answer(**json.loads(self._path(page).read_bytes()))
        return None

    def of(self, page: Page) -> Answer:
        """Sends the page's scan unless its answer is kept, so the user must have agreed."""
        if answer := self.kept(page):
            return answer
        make_folder((path := self._path(page)).parent)
        check_writable(path)
        # Its answer may be on its way to a run that was stopped, or to a copy of the scan.
        with _LOCKS.setdefault(path, threading.Lock()):
            if not (answer := self.kept(page)):
                answer = self.chat.ask(_picture(page))
                write_bytes(path, json.dumps(answer._asdict()).encode())
        return answer

    def _path(self, page: Page) -> Path:
        if page.image is None:
            raise NoAnswerError("reads whole pages, and this has no scan of its own")
        key = repr(
            (scan_digest(page.image), page.image_index, self.address.url, self.address.model)
        )
        return answers_folder() / f"{hashlib.sha256(key.encode()).hexdigest()}.json"


def _picture(page: Page) -> bytes:
    """Pixels alone, the right way up. The file's name and its metadata stay at home."""
    assert page.image is not None
    scan = load_scan(page.image, page.image_index, _LONGEST_SIDE).convert("RGB")
    scan.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), Image.Resampling.LANCZOS)
    scan = scan.rotate(-turn_of(page), expand=True)
    scan.info.clear()
    scan.save(stream := io.BytesIO(), "JPEG", quality=88)
    return stream.getvalue()
