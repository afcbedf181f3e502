"""Listens on an address, and opens the browser there."""

import errno
import ipaddress
import re
import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import uvicorn

from wildprint.commands.common import say
from wildprint.pipeline.workshop import workshop_for
from wildprint.review.app import review_app
from wildprint.schemas.errors import WildprintError


def token_for(host: str, given: str | None) -> str | None:
    """Any address but loopback needs a token, so one is made up where none is given."""
    if given is not None and not re.fullmatch(r"[\w-]{16,200}", given, re.ASCII):
        raise WildprintError("a token has 16 to 200 letters, digits, hyphens or underscores")
    with suppress(ValueError):
        if host == "localhost" or ipaddress.ip_address(host).is_loopback:
            return given
    return given or secrets.token_urlsafe(24)


def address_to_open(host: str, port: int, token: str | None) -> str:
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/" + (f"?token={token}" if token else "")


def serve(root: Path, host: str, port: int, token: str | None, *, browser: bool) -> None:
    """Until interrupted. Decisions that have been sent are written first."""
    token = token_for(host, token)
    workshop_for(root)
    with _listen(host, port) as listener:
        address = address_to_open(host, listener.getsockname()[1], token)
        config = uvicorn.Config(review_app(root, token), log_level="error", ws="none", server_header=False)
        print(address, flush=True)
        say("Review is ready at that address. Press Ctrl-C to stop.")
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise WildprintError(f"port {port} is in use; stop the other review, or choose another --port") from None
        raise WildprintError(f"cannot listen on {host} port {port}: {str(error).partition(' (while')[0]}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else a small answer waits 40 ms for an ACK
    return listener
