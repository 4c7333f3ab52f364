"""Who may ask, and how much: every request passes here first."""

import hashlib
import ipaddress
import secrets
import socket
from dataclasses import dataclass

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_FILE_BYTES = 1 << 30
MAX_JSON_BYTES, MAX_JSON_VALUES = 8 << 20, 300_000
"""A value takes 2 bytes in a body, and up to 100 in memory."""

LOOPBACK = ("localhost", "127.0.0.1", "::1")
EVERY_ADDRESS = ("0.0.0.0", "::")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass
class Guard:
    app: ASGIApp
    token: str
    host: str
    """The address that the server listens on."""
    takes_files: tuple[str, ...]
    """The paths whose body is a file."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        request = Request(scope)
        limit = MAX_FILE_BYTES if scope["path"] in self.takes_files else MAX_JSON_BYTES
        too_large = HTTPException(413, f"It is larger than the limit of {limit >> 20:,} MB.")
        received = values = 0

        async def counted() -> Message:
            nonlocal received, values
            message = await receive()
            received += len(body := message.get("body", b""))
            values += sum(map(body.count, b",[{")) if limit == MAX_JSON_BYTES else 0
            if received > limit:
                raise too_large
            if values > MAX_JSON_VALUES:
                raise HTTPException(
                    413, f"It has more than the limit of {MAX_JSON_VALUES:,} values."
                )
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
                if self._is_token(request.query_params.get("token")):
                    is_browser = request.headers.get("user-agent", "").startswith("Mozilla/")
                    cookie = f"{_cookie_name(request)}={self._pass if is_browser else self.token}"
                    headers.append("Set-Cookie", f"{cookie}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        try:
            self._admit(request)
            if int(request.headers.get("content-length", 0)) > limit:
                raise too_large
        except HTTPException as refusal:
            await JSONResponse({"detail": refusal.detail}, refusal.status_code)(
                scope, receive, send
            )
        else:
            await self.app(scope, counted, with_headers)

    def _admit(self, request: Request) -> None:
        headers = request.headers
        host = headers.get("host", "")
        if not self._is_our_name(host):
            raise HTTPException(403, "hwr does not answer to this host name.")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            raise HTTPException(403, "hwr does not answer other sites.")
        given = [
            request.query_params.get("token"),
            headers.get("authorization", "").removeprefix("Bearer "),
        ]
        # Browsers also send the cookie along from pages on this machine's other ports.
        cookie = request.cookies.get(_cookie_name(request), "")
        if headers.get("sec-fetch-site", "none") in ("same-origin", "none"):
            given.append(cookie)
        is_for_api = request.scope["path"].startswith("/api/")
        has_pass = not is_for_api and secrets.compare_digest(cookie.encode(), self._pass.encode())
        if not has_pass and not any(map(self._is_token, given)):
            raise HTTPException(401, "Open the address that `hwr serve` printed, with its token.")

    @property
    def _pass(self) -> str:
        """A browser's cookie goes to every server on this computer, whatever its port. So it only
        fetches the workbench's own files, and their script sends the token."""
        return hashlib.sha256(self.token.encode()).hexdigest()

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), self.token.encode())

    def _is_our_name(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but not a bare address."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name.lower() in (*LOOPBACK, self.host.lower()):
            return True
        return self.host in EVERY_ADDRESS and (
            _is_address(name) or name.lower() == socket.gethostname().lower()
        )


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _cookie_name(request: Request) -> str:
    """Cookies ignore ports, and two folders may be served at once."""
    return f"hwr-token-{request.url.port}"
