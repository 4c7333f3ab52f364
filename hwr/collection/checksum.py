"""A checksum at the end of an XML file, which shows that no other program has changed it.

Such a file can be written anew without losing anything.
"""

import hashlib
import re
from pathlib import Path

_CHECKSUM = re.compile(rb"<!-- hwr checksum (\w+) -->\n\Z")


def with_checksum(xml: bytes) -> bytes:
    return xml + f"<!-- hwr checksum {digest(xml)} -->\n".encode()


def has_checksum(path: Path) -> bool:
    """Whether the file ends in a checksum that still fits it."""
    try:
        xml = path.read_bytes() if path.suffix.lower() == ".xml" else b""
    except OSError:
        return False
    return ends_in_checksum(xml)


def ends_in_checksum(xml: bytes) -> bool:
    stated = _CHECKSUM.search(xml, max(len(xml) - 100, 0))
    return stated is not None and stated[1].decode() == digest(xml[: stated.start()])


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
