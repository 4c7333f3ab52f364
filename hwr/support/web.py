"""Downloading what a user asked for, politely, and no further than they meant."""

import ipaddress
import logging
import socket
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from hwr.support.errors import InputError
from hwr.support.version import VERSION

log = logging.getLogger(__name__)

ATTEMPTS, MAX_REDIRECTS = 4, 5
LONGEST_WAIT_SECONDS, SILENCE_SECONDS, LONGEST_DOWNLOAD_SECONDS = 300, 60, 900

_BUSY = (429, 502, 503, 504)
_TRANSLATED = ipaddress.ip_network("64:ff9b::/96")


class BusyError(InputError):
    """The server asks for a longer pause than is worth waiting for."""


class Downloader:
    def __init__(self, given: str | None, transport: httpx.BaseTransport | None = None) -> None:
        """Only the server of the address that the user has `given` may be a private one.

        Without such an address, the links come from a file of the user's, and may all be private.
        """
        self._given = given and _origin(_url(given))
        self._addresses: dict[str, list[str]] = {}
        # With a transport of its own, a client uses no proxy, which would look names up anew.
        self._client = httpx.Client(
            transport=transport or httpx.HTTPTransport(),
            headers={"User-Agent": f"hwr/{VERSION}"},
            timeout=SILENCE_SECONDS,
        )

    def close(self) -> None:
        self._client.close()

    def get(self, address: str, limit: int) -> tuple[bytes, str]:
        """Return at most `limit` bytes, and the address that they came from in the end."""
        url, redirects, attempts = _url(address), 0, 0
        while True:
            try:
                response, content = self._answer(url, limit)
            except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
                is_passing = isinstance(error, httpx.ReadError | httpx.RemoteProtocolError)
                if not is_passing or (attempts := attempts + 1) == ATTEMPTS:
                    raise InputError(f"{address}: cannot be fetched: {error}") from error
                continue
            if response.is_success:
                return content, str(url)
            if response.has_redirect_location and (redirects := redirects + 1) <= MAX_REDIRECTS:
                url = _url(str(url.join(response.headers["Location"])))
            elif response.status_code in _BUSY and (attempts := attempts + 1) < ATTEMPTS:
                _wait(url.host, response.headers.get("Retry-After", ""), 2.0 ** (attempts - 1))
            else:
                answer = f"{response.status_code} {response.reason_phrase}"
                kind = BusyError if response.status_code == 429 else InputError
                raise kind(f"{address}: the server answered {answer}")

    def _answer(self, url: httpx.URL, limit: int) -> tuple[httpx.Response, bytes]:
        *others, last = self._checked_addresses(url)
        for address in others:
            try:
                return self._answer_from(address, url, limit)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                self._addresses[url.host].remove(address)
        return self._answer_from(last, url, limit)

    def _answer_from(
        self, address: str, url: httpx.URL, limit: int
    ) -> tuple[httpx.Response, bytes]:
        """Connect to the very address that was checked, whatever the name stands for by now."""
        host, content, began = url.netloc.decode(), bytearray(), time.monotonic()
        with self._client.stream(
            "GET",
            url.copy_with(host=address),
            headers={"Host": host},
            extensions={"sni_hostname": url.raw_host.decode()},
        ) as response:
            for chunk in response.iter_bytes() if response.is_success else ():
                content += chunk
                if len(content) > limit:
                    raise InputError(f"{url}: is larger than the limit of {limit >> 20} MB")
                if time.monotonic() - began > LONGEST_DOWNLOAD_SECONDS:
                    raise InputError(f"{url}: takes over {LONGEST_DOWNLOAD_SECONDS // 60} minutes")
        return response, bytes(content)

    def _checked_addresses(self, url: httpx.URL) -> list[str]:
        if url.host not in self._addresses:
            found = socket.getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
            self._addresses[url.host] = list(dict.fromkeys(str(row[4][0]) for row in found))
        addresses = list(self._addresses[url.host])
        if self._given not in (None, _origin(url)) and not all(map(_is_public, addresses)):
            raise InputError(
                f"{url}: is not fetched, as it is a private address that you did not give. "
                "If you trust the manifest, save it, and name that file"
            )
        return addresses


def _url(address: str) -> httpx.URL:
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL as error:
        raise InputError(f"{address[:200]}: is no web address ({error})") from error
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError(f"{address[:200]}: is not fetched, as it is no web address")
    return url


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):  # It may stand for an older address.
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _TRANSLATED else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    is_local = isinstance(address, ipaddress.IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or is_local)


def _wait(host: str, retry_after: str, usual: float) -> None:
    """`Retry-After` gives seconds, or a time."""
    try:
        if retry_after.strip().isdecimal():
            seconds = float(retry_after)
        else:
            seconds = (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        seconds = usual
    if seconds > LONGEST_WAIT_SECONDS:
        raise BusyError(f"{host}: asks for a pause of {seconds / 60:,.0f} minutes")
    log.info("%s: is busy, so hwr waits %.0f s", host, max(seconds, 0))
    time.sleep(max(seconds, 0))
