"""The server: its socket, and its start and end."""

import errno
import secrets
import socket
import sys
from collections.abc import Callable
from pathlib import Path

import uvicorn

from hwr.server.app import API, make_app
from hwr.server.guard import EVERY_ADDRESS, LOOPBACK, Guard
from hwr.server.opening import Opener
from hwr.support.errors import InputError

USUAL_PORT = 8642
"""A browser keeps unsaved typing by port, so the same one is tried first."""


class Server:
    def __init__(
        self, folder: Path | None, host: str = "127.0.0.1", port: int | None = None
    ) -> None:
        """Without a folder, the workbench asks for one."""
        if folder is None and host not in LOOPBACK:
            raise InputError(
                "with --host, name the FOLDER; others could otherwise open any of yours"
            )
        self.opener, token, app = Opener(folder), secrets.token_urlsafe(24), make_app()
        self._socket = _listen(host, port)
        shown = "127.0.0.1" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        self.url = f"http://{shown}:{self._socket.getsockname()[1]}/?token={token}"
        app.state.opener = self.opener
        guarded = Guard(app, token, host, (f"{API}/files", f"{API}/recognize"))
        # The access log would show the token.
        options = {"log_level": "warning", "access_log": False, "timeout_graceful_shutdown": 3}
        config = uvicorn.Config(guarded, lifespan="off", ws="none", proxy_headers=False, **options)  # type: ignore[arg-type]
        self._server = uvicorn.Server(config)

    def run(self, on_ready: Callable[[], object] = lambda: None) -> None:
        """Serve until Ctrl-C, or `stop`."""
        # A request should not wait long for the thread that reads pages.
        sys.setswitchinterval(0.001)
        try:
            self.opener.start()
            on_ready()
            self._server.run([self._socket])
        finally:
            self.opener.stop()
            self._socket.close()

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except (OSError, OverflowError) as error:
        if port is None and getattr(error, "errno", 0) in (errno.EADDRINUSE, errno.EACCES):
            return _listen(host, 0)
        raise InputError(
            f"{host}, port {port or USUAL_PORT}: cannot be listened on: {error}"
        ) from error
    # Without this, each answer waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
