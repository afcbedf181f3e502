"""Who may use the pages: this machine's browser or the holder of a token, and never another site."""

import re
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 4 << 20

_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        instead = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (instead or self._app)(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        headers = request.headers
        host = headers.get("host", "")
        # Another name for this address is a site that has pointed its DNS here.
        if self._token is None and not _LOOPBACK_HOST.fullmatch(host):
            return PlainTextResponse("These pages answer only as localhost.", 403)
        followed_link = request.scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
        other_site = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not followed_link
        if other_site or headers.get("origin", f"//{host}").partition("//")[2] != host:
            return PlainTextResponse("Requests from other sites are refused.", 403)
        if self._token is not None:
            cookie = "wildprint-" + re.sub(r"\W", "-", host)  # browsers share cookies between ports
            if self._is_token(request.query_params.get("token", "")):
                response = RedirectResponse("./", 303)
                response.set_cookie(cookie, self._token, httponly=True, samesite="lax")
                return response
            if not self._is_token(request.cookies.get(cookie, "")):
                return PlainTextResponse("Open the whole address that `wildprint review` printed.", 401)
        if request.method == "POST":
            if headers.get("content-type", "").partition(";")[0] != "application/json":
                return PlainTextResponse("Requests are JSON.", 415)
            if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
                return PlainTextResponse(f"A request states its length, at most {MAX_BODY_BYTES:,} bytes.", 413)
        return None

    def _is_token(self, given: str) -> bool:
        return self._token is not None and compare_digest(given.encode(), self._token.encode())
