"""Which page is which, from one run to the next.

A page's key is the path of its layout, of its image, or of its manifest together with the name
that it has there. Paths are relative to the folder of the results, so the lot can be moved.
"""

import os
from collections.abc import Container, Iterable, Sequence
from itertools import count
from pathlib import Path

from hwr.document.page import Page
from hwr.support.files import relative_path

_IN_MANIFEST = "\0"


class Identities:
    """Of the pages of one run, whose results lie in `folder`."""

    def __init__(self, pages: Sequence[Page], folder: Path) -> None:
        self._folder = folder
        self.images: dict[str, list[str]] = {}
        """By key, in the order of the pages."""
        self._users: dict[str, list[str]] = {}
        for page in pages:
            images = [image_key(relative_path(i, folder), page.image_index) for i in page.images]
            key = wanted = _key(page, folder, images)
            repeats = count(2)
            while key in self.images:  # A manifest may list an image, or start a page, twice.
                key = f"{wanted} ({next(repeats)})"
            self.images[key] = images
            for image in images:
                self._users.setdefault(image, []).append(key)
        self._read = set(map(_own_file, self.images))

    def successor(self, key: str, images: Iterable[str], taken: Container = ()) -> str | None:
        """The key of the page that an earlier run's page has become, if it is in this run.

        That happens when a scan gains a layout, and when a layout or manifest is renamed or edited.
        Pages that are `taken` have an earlier one already.
        """
        if key in self.images:
            return key
        own = _own_file(key)
        if own and own not in self._read and os.path.exists(self._folder / own):  # noqa: PTH110
            return None
        users = (user for image in (*images, key) for user in self._users.get(image, ()))
        return next((user for user in users if user not in taken), None)

    def is_gone(self, key: str, image: str) -> bool:
        """Whether an earlier page is no more. Files in a missing folder may be only unplugged."""
        own = _own_file(key)
        if key in self.images or own in self._read - {""}:
            return key not in self.images
        path = self._folder / (own or image)
        return path.parent.is_dir() and not path.exists()


def image_key(path: str, index: int) -> str:
    return f"{path}#page{index + 1}" if index else path


def has_own_file(key: str) -> bool:
    """Whether the page is more than its image."""
    return bool(_own_file(key))


def _key(page: Page, folder: Path, images: Sequence[str]) -> str:
    if page.layout:
        return relative_path(page.layout, folder)
    if page.manifest:
        return f"{relative_path(page.manifest, folder)}{_IN_MANIFEST}{page.markup.name}"
    if page.image and page.number_in_file:
        return f"{relative_path(page.image, folder)}#page{page.number_in_file}"
    return images[0] if images else page.id


def _own_file(key: str) -> str:
    file, divider, _ = key.partition(_IN_MANIFEST)
    return file if divider or file.lower().endswith(".xml") else ""
