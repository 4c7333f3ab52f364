"""Where a large model is served, and the key that opens it."""

import os
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from hwr.support.errors import InputError

KEY_VARIABLE, KEYRING_SERVICE = "HWR_READER_KEY", "hwr"


@dataclass(frozen=True)
class Address:
    """It holds no key, and so may be shown, stored and sent to another process."""

    url: str
    """Without `/chat/completions`."""
    model: str

    @classmethod
    def parse(cls, url: str, model: str) -> "Address":
        """No message repeats the address, in which a user may have put a key."""
        try:
            parts = urlsplit(url.strip())
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        if not is_sound:
            raise InputError("the reader's address must be like http://localhost:11434/v1")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise InputError(
                f"the reader's address may hold no password or query; put a key in {KEY_VARIABLE}"
            )
        if not model.strip():
            raise InputError("the reader needs the name of its model, such as qwen3-vl:8b")
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        return cls(f"{parts.scheme}://{parts.netloc}{path}", model.strip())

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def is_at_home(self) -> bool:
        """Whether the server runs on this computer."""
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def is_encrypted(self) -> bool:
        return self.url.startswith("https:")

    def key(self) -> str:
        """From the environment, or else from the system's keyring under the server's name."""
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            return key
        import keyring

        try:
            return (keyring.get_password(KEYRING_SERVICE, self.host) or "").strip()
        except keyring.errors.KeyringError:
            return ""
