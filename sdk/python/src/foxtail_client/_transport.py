"""HTTP, with failover and retries."""

from __future__ import annotations

import http.client
import json
import ssl
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any
from urllib.parse import SplitResult, quote, urlencode, urlsplit

from ._body import Body
from ._time import Clock, Retry, Wait, pauses

_PASSING_STATUSES = (429, 502, 503, 504)
_MAX_CONNECT_SECONDS = 10
# The last poll of a wait comes as the wait ends, and still needs time for its answer.
_MIN_POLL_SECONDS = 1


class FoxtailError(Exception):
    """A request has failed.

    `status` is the HTTP status, or None if there was no answer. `message` is the server's, if it
    gave one. After a submit, `batch_id` is the id that the batch has if it was accepted.
    """

    def __init__(
        self, message: str, status: int | None = None, sql_state: str | None = None
    ) -> None:
        super().__init__(message, status, sql_state)
        self.message = message
        self.status = status
        self.sql_state = sql_state
        self.batch_id: str | None = None

    def __str__(self) -> str:
        status = f"HTTP {self.status}: " if self.status else ""
        return status + self.message + (f" (batch {self.batch_id})" if self.batch_id else "")


@dataclass(frozen=True)
class Request:
    method: str
    path: Sequence[str]  # Below /api/v1.
    query: Mapping[str, object] | None = None  # None stands for a parameter that is left out.
    body: Body | None = None
    repeatable: bool = True  # Whether it is harmless for the server to get it twice.
    lasting_refusal: bool = False  # Whether a refusal is final, whatever its status.

    def __post_init__(self) -> None:
        if not all(self.path):
            raise ValueError("An id cannot be empty")

    @property
    def target(self) -> str:
        path = "/".join(quote(segment, safe="") for segment in self.path)
        given = {key: value for key, value in (self.query or {}).items() if value is not None}
        return f"/api/v1/{path}" + (f"?{urlencode(given, quote_via=quote)}" if given else "")


class Transport:
    """Thread-safe. Each try has a new connection, so a stale one never puts a request in doubt."""

    def __init__(
        self,
        urls: Sequence[str],
        *,
        authorize: Callable[[], str] | None,
        retry: Retry,
        timeout: float,
        engine_timeout: float,
        ssl_context: ssl.SSLContext | None,
        clock: Clock,
    ) -> None:
        if not urls:
            raise ValueError("At least one gateway's URL is needed")
        if timeout <= 0 or engine_timeout <= 0:
            raise ValueError("A timeout must be positive")
        self.clock = clock
        self._gateways = [_parse_url(url) for url in urls]
        self._current = 0
        self._authorize = authorize
        self._retry = retry
        self._timeout = timeout
        self._engine_timeout = engine_timeout
        self._ssl_context = ssl_context

    def call(self, request: Request, wait: Wait | None = None) -> Any:
        """Returns the answer's JSON. Raises TimeoutError if `wait` runs out between tries."""
        wait = wait or Wait(self.clock, None)
        between_rounds = pauses(self._retry)
        count = len(self._gateways)
        while True:
            first = self._current
            for at in ((first + step) % count for step in range(count)):
                connected = False
                limit = self._timeout if request.repeatable else self._engine_timeout
                limit = min(limit, max(wait.remaining, _MIN_POLL_SECONDS))
                gateway = self._gateways[at]
                headers = self._headers(request)
                try:
                    with closing(self._connection(gateway, limit)) as connection:
                        connection.connect()
                        connected = True
                        connection.sock.settimeout(limit)
                        status, content = _exchange(connection, gateway, request, headers)
                except (OSError, http.client.HTTPException) as error:
                    failure = FoxtailError(f"No answer from {gateway.geturl()}: {error!r}")
                    failure.__cause__ = error
                else:
                    if status == 200:
                        return _parse_answer(content)
                    failure = _refusal(status, content)
                    if request.lasting_refusal or status not in _PASSING_STATUSES:
                        raise failure
                self._current = (at + 1) % count
                if connected and not request.repeatable:
                    raise failure
                wait.check(str(failure))
            if (pause := next(between_rounds, None)) is None:
                raise failure
            self.clock.sleep(max(0, min(pause, wait.remaining)))

    def release(self, request: Request) -> None:
        """Closes something. It is no error if that is gone, as it is after a lost answer."""
        try:
            self.call(request)
        except FoxtailError as error:
            if error.status != 404:
                raise

    def _connection(self, gateway: SplitResult, limit: float) -> http.client.HTTPConnection:
        limit = min(limit, self._timeout, _MAX_CONNECT_SECONDS)
        if gateway.scheme == "http":
            return http.client.HTTPConnection(gateway.netloc, timeout=limit)
        return http.client.HTTPSConnection(gateway.netloc, timeout=limit, context=self._ssl_context)

    def _headers(self, request: Request) -> dict[str, str]:
        headers = {"Accept": "application/json"}
        if self._authorize:
            headers["Authorization"] = self._authorize()
        if body := request.body:
            headers |= {"Content-Type": body.content_type, "Content-Length": str(body.size)}
        return headers


def _exchange(
    connection: http.client.HTTPConnection,
    gateway: SplitResult,
    request: Request,
    headers: Mapping[str, str],
) -> tuple[int, bytes]:
    target = gateway.path.rstrip("/") + request.target
    body = request.body.blocks() if request.body else None
    connection.request(request.method, target, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def _parse_url(url: str) -> SplitResult:
    parts = urlsplit(url)
    if "@" in parts.netloc:
        raise ValueError("Give the user and the password apart from the URL")
    is_http = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    if not is_http or parts.query or parts.fragment:
        raise ValueError(f"Expected a URL such as http://localhost:10099, not {url!r}")
    return parts


def _parse_answer(content: bytes) -> Any:
    try:
        return json.loads(content or b"{}")
    except ValueError:
        raise FoxtailError(f"The answer is not JSON: {_excerpt(content)}", 200) from None


def _refusal(status: int, content: bytes) -> FoxtailError:
    try:
        answer = json.loads(content)
        return FoxtailError(str(answer["message"]), status, answer.get("sqlState"))
    except (ValueError, KeyError, TypeError):
        return FoxtailError(_excerpt(content), status)  # A proxy's page, for one.


def _excerpt(content: bytes) -> str:
    return content[:1000].decode(errors="replace").strip()
