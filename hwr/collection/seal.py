"""A checksum at the end of an XML file, which shows that no other program has changed it.

Such a file can be written anew without losing anything.
"""

import hashlib
import re
from pathlib import Path

_SEAL = re.compile(rb"<!-- hwr checksum (\w+) -->\n\Z")


def sealed(xml: bytes) -> bytes:
    return xml + f"<!-- hwr checksum {digest(xml)} -->\n".encode()


def is_sealed(path: Path) -> bool:
    try:
        xml = path.read_bytes() if path.suffix.lower() == ".xml" else b""
    except OSError:
        return False
    seal = _SEAL.search(xml, max(len(xml) - 100, 0))
    return seal is not None and seal[1].decode() == digest(xml[: seal.start()])


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
