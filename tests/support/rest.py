"""A bare client of the REST API, which adds nothing of its own: no retries, no ids."""

import base64
import http.client
import json
import ssl
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from tests.support.waiting import wait_until

ENDED = ("FINISHED", "ERROR", "CANCELED")
BOUNDARY = "6c3f0d0c1b5e4f0e"

# A part's name, its file name if it has one, and its content.
type Part = tuple[str, str | None, bytes]


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body) if self.body else None


class RestError(Exception):
    """An answer other than 200."""

    def __init__(self, reply: Reply) -> None:
        self.status = reply.status
        self.message: str = reply.json["message"]
        super().__init__(f"{self.status}: {self.message}")


class Rest:
    """Calls `address`, a HOST:PORT, as `user`. Each request has a connection of its own.

    `headers` go with every request, and may replace its Authorization.
    """

    def __init__(
        self,
        address: str,
        user: str | None = "alice",
        timeout: float = 120,
        *,
        password: str = "",
        headers: Mapping[str, str] | None = None,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self.address = address
        self.user = user
        self._timeout = timeout
        self._password = password
        self._headers = dict(headers or {})
        self._tls = tls

    def acting_as(self, user: str | None, password: str = "") -> "Rest":
        return Rest(self.address, user, self._timeout, password=password, tls=self._tls)

    def send(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """`path` is below /api/v1/. Returns whatever the answer is."""
        own = {}
        if self.user is not None:
            pair = f"{self.user}:{self._password}".encode()
            own["Authorization"] = "Basic " + base64.b64encode(pair).decode()
        own |= self._headers
        connection = self._connection()
        try:
            connection.request(method, f"/api/v1/{path}", body, own | dict(headers or {}))
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        """Returns the answer's JSON, or raises RestError."""
        target = f"{path}?{urlencode(query)}" if query else path
        content = None if body is None else json.dumps(body).encode()
        return _checked(self.send(method, target, content, {"Content-Type": "application/json"}))

    def get(self, path: str, **query: object) -> Any:
        return self.call("GET", path, **query)

    def submit(self, request: Mapping[str, object], files: Sequence[Part] = ()) -> Any:
        """Returns the batch."""
        if not files:
            return self.call("POST", "batches", request)
        body = b""
        for name, file, content in [("batchRequest", None, json.dumps(request).encode()), *files]:
            head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="{name}"'
            head += "" if file is None else f'; filename="{file}"'
            body += f"{head}\r\n\r\n".encode() + content + b"\r\n"
        headers = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
        return _checked(self.send("POST", "batches", body + f"--{BOUNDARY}--".encode(), headers))

    def wait_for(self, batch: Mapping[str, Any], *states: str, timeout: float = 60) -> Any:
        """Returns the batch once it is in one of `states`, or has ended."""

        def reached() -> Any:
            now = self.get(f"batches/{batch['id']}")
            return now if now["state"] in (*states, *ENDED) else None

        return wait_until(reached, f"a batch to reach {states or 'its end'}", timeout=timeout)

    def log(self, batch: Mapping[str, Any]) -> str:
        page = self.get(f"batches/{batch['id']}/localLog", **{"from": 0, "size": 10_000})
        return "\n".join(page["logRowSet"])

    def open_session(self, configs: Mapping[str, str] | None = None) -> str:
        return str(self.call("POST", "sessions", {"configs": configs})["identifier"])

    def execute(self, session: str, statement: str, **fields: object) -> str:
        """Returns the operation's id."""
        body = {"statement": statement, **fields}
        return str(
            self.call("POST", f"sessions/{session}/operations/statement", body)["identifier"]
        )

    def rows(self, operation: str, **query: object) -> list[tuple[Any, ...]]:
        """Returns one page."""
        page = self.get(f"operations/{operation}/rowset", **query)
        return [tuple(field["value"] for field in row["fields"]) for row in page["rows"]]

    def query(self, session: str, statement: str) -> list[tuple[Any, ...]]:
        return self.rows(self.execute(session, statement), maxrows=100_000)

    def _connection(self) -> http.client.HTTPConnection:
        if self._tls is None:
            return http.client.HTTPConnection(self.address, timeout=self._timeout)
        return http.client.HTTPSConnection(self.address, timeout=self._timeout, context=self._tls)


def _checked(reply: Reply) -> Any:
    if reply.status != 200:
        raise RestError(reply)
    return reply.json
