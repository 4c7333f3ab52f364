"""A page's normalised lines, kept on disk so that a restart does not cut them anew."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hwr.document.page import Page
from hwr.imaging.normalization import NORMALIZER
from hwr.support.archive import Archive, read_archive, write_archive
from hwr.support.errors import InputError
from hwr.support.files import size_and_time

SUFFIX = ".lines"


def kept(
    folder: Path, page: Page, cut: Callable[[Page], Archive], fingerprint: str = ""
) -> Archive:
    """What `cut` gives for the page. It is called again once an outline or an image changes."""
    digest = hashlib.sha256(
        repr((NORMALIZER, page.image_index, page.size)).encode() + fingerprint.encode()
    )
    for line in page.lines:
        digest.update(repr((line.id, line.polygon, line.baseline)).encode() + (line.picture or b""))
    for image in filter(None, [page.image, *(line.image for line in page.lines)]):
        digest.update(repr((image, *(size_and_time(image) or ()))).encode())
    path = folder / (digest.hexdigest()[:32] + SUFFIX)
    with suppress(InputError):
        return read_archive(path, "a page of lines")
    archive = cut(page)
    write_archive(path, *archive, compress=False)
    return archive
