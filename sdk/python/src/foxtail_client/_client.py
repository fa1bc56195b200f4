"""The entry point."""

from __future__ import annotations

import os
import ssl
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from ._batches import (
    EPOCH,
    MILLISECOND,
    Batch,
    BatchRequest,
    BatchState,
    BatchType,
    choose_id,
    decode_batch,
    encode_request,
)
from ._body import json_body
from ._security import authorizer, trust
from ._sessions import Session
from ._time import Clock, Retry, Wait
from ._transport import FoxtailError, Request, Transport

_LOG_PAGE_LINES = 1000


class Client:
    """Calls one gateway, or several that share a database. Thread-safe, with nothing to close.

    A gateway gets all requests until it fails, and then the next one does. One that is silent for
    `timeout` seconds has failed; `engine_timeout` applies instead to requests that are never
    repeated, which may wait for an engine. A request that fails raises FoxtailError.

    `token` is a bearer token to send instead of a password, or a function that returns the current
    one. `ca_file` holds, as PEM, the only authorities to trust for https.
    """

    def __init__(
        self,
        urls: str | Sequence[str],
        user: str | None = None,
        password: str = "",
        *,
        token: str | Callable[[], str] | None = None,
        retry: Retry | None = None,
        timeout: float = 60,
        engine_timeout: float = 600,
        ca_file: str | os.PathLike[str] | None = None,
        ssl_context: ssl.SSLContext | None = None,
        clock: Clock | None = None,
    ) -> None:
        self._transport = Transport(
            [urls] if isinstance(urls, str) else urls,
            authorize=authorizer(user, password, token),
            retry=retry or Retry(),
            timeout=timeout,
            engine_timeout=engine_timeout,
            ssl_context=trust(ca_file, ssl_context),
            clock=clock or Clock(),
        )

    def submit(self, request: BatchRequest) -> Batch:
        """Queues the job once, however many tries that takes.

        After a FoxtailError the job may be queued all the same. Look it up by the error's
        `batch_id`, or submit it again with that id.
        """
        batch_id = choose_id(request)
        body = encode_request(request, batch_id)
        try:
            return decode_batch(self._transport.call(Request("POST", ["batches"], body=body)))
        except FoxtailError as error:
            error.batch_id = batch_id
            raise

    def get_batch(self, batch_id: str) -> Batch:
        return self._get_batch(batch_id, None)

    def list_batches(
        self,
        *,
        type: BatchType | None = None,
        state: BatchState | None = None,
        user: str | None = None,
        name: str | None = None,
        created_from: datetime | None = None,
        ended_by: datetime | None = None,
        newest_first: bool = False,
        start: int = 0,
        size: int = 100,
    ) -> list[Batch]:
        """Returns a page of at most `size` batches, after skipping `start`."""
        query = {
            "batchType": type.value if type else None,
            "batchState": state.value if state else None,
            "batchUser": user,
            "batchName": name,
            "createTime": _millis(created_from),
            "endTime": _millis(ended_by),
            "desc": str(newest_first).lower(),
            "from": start,
            "size": size,
        }
        page = self._transport.call(Request("GET", ["batches"], query))
        return [decode_batch(each) for each in page["batches"]]

    def log(self, batch_id: str, start: int = 0, size: int = _LOG_PAGE_LINES) -> list[str]:
        """Returns at most `size` lines from line `start`. -1 reads on from the server's cursor."""
        return self._log(batch_id, start, size, None)

    def follow_log(
        self, batch_id: str, on_line: Callable[[str], object], timeout: float | None = None
    ) -> Batch:
        """As `wait`, and meanwhile passes each line of the log to `on_line`."""
        wait = Wait(self._transport.clock, timeout)
        start = 0
        while True:
            # The state is read first: only a log that is read after the end is complete.
            batch = self._get_batch(batch_id, wait)
            while lines := self._log(batch_id, start, _LOG_PAGE_LINES, wait):
                start += len(lines)
                for line in lines:
                    on_line(line)
                if not batch.state.ended:
                    wait.check(_describe(batch))
            if batch.state.ended:
                return batch
            wait.pause(_describe(batch))

    def wait(self, batch_id: str, timeout: float | None = None) -> Batch:
        """Returns the batch once it has ended, in any way. After TimeoutError it goes on."""
        wait = Wait(self._transport.clock, timeout)
        while not (batch := self._get_batch(batch_id, wait)).state.ended:
            wait.pause(_describe(batch))
        return batch

    def cancel(self, batch_id: str) -> Batch:
        """Returns the batch as it is afterwards. It may have ended first, or be still stopping."""
        self._transport.call(Request("DELETE", ["batches", batch_id]))
        return self.get_batch(batch_id)

    def open_session(self, conf: Mapping[str, str] | None = None) -> Session:
        """Returns once the session has an engine."""
        body = json_body({"configs": dict(conf or {})})
        answer = self._transport.call(Request("POST", ["sessions"], body=body, repeatable=False))
        return Session(self._transport, answer["identifier"])

    def _get_batch(self, batch_id: str, wait: Wait | None) -> Batch:
        return decode_batch(self._transport.call(Request("GET", ["batches", batch_id]), wait))

    def _log(self, batch_id: str, start: int, size: int, wait: Wait | None) -> list[str]:
        path = ["batches", batch_id, "localLog"]
        request = Request("GET", path, {"from": start, "size": size}, repeatable=start >= 0)
        return list(self._transport.call(request, wait)["logRowSet"])


def _describe(batch: Batch) -> str:
    return f"batch {batch.id} is {batch.state.name}"


def _millis(moment: datetime | None) -> int | None:
    return None if moment is None else (moment.astimezone() - EPOCH) // MILLISECOND
