"""Runs `foxtail store`, and speaks its HTTP API."""

import http.client
import json
import os
import ssl
import subprocess
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol, Self
from urllib.parse import quote

import pyarrow as pa

from tests.support.gateway import FOXTAIL, SANITIZER_REPORT
from tests.support.waiting import wait_until


class StoreError(Exception):
    def __init__(self, status: int, body: bytes) -> None:
        super().__init__(f"{status}: {json.loads(body)['message']}")
        self.status = status


def stream_of(table: pa.Table, **options: Any) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as out:
        out.write_table(table)
    return bytes(sink.getvalue())


class StoreClient:
    """One user's calls. A path is what follows /v1/."""

    def __init__(self, address: str, token: str, tls: ssl.SSLContext | None = None) -> None:
        self.address = address
        self.token = token
        self._tls = tls

    def send(self, method: str, path: str, body: Any = None) -> bytes:
        connection = (
            http.client.HTTPSConnection(self.address, timeout=120, context=self._tls)
            if self._tls
            else http.client.HTTPConnection(self.address, timeout=120)
        )
        with closing(connection):
            headers = {"Authorization": f"Bearer {self.token}"}
            connection.request(method, f"/v1/{path}", body, headers)
            reply = connection.getresponse()
            if reply.status != 200:
                raise StoreError(reply.status, reply.read())
            return reply.read()

    def json(self, method: str, path: str, body: Any = None) -> Any:
        """The body is sent as it is if it is bytes, and otherwise as JSON."""
        sent = body if body is None or isinstance(body, bytes) else json.dumps(body)
        return json.loads(self.send(method, path.removeprefix("/v1/"), sent))

    def write(self, name: str, table: pa.Table, mode: str = "append") -> Any:
        return self.json("POST", f"tables/{quote(name)}/rows?mode={mode}", stream_of(table))

    def read(self, name: str, **scan: Any) -> pa.Table:
        reply = self.send("POST", f"tables/{quote(name)}/scan", json.dumps(scan))
        return pa.ipc.open_stream(reply).read_all()

    def begin(self, name: str, schema: pa.Schema, mode: str = "append") -> str:
        """Returns the path of the new write."""
        body = stream_of(pa.Table.from_batches([], schema))
        return f"writes/{self.json('POST', f'tables/{name}/writes?mode={mode}', body)['write']}"

    def stage(self, write: str, part: str, table: pa.Table) -> Any:
        return self.json("PUT", f"{write}/parts/{part}", stream_of(table))


class Served(Protocol):
    home: Path
    endpoints: dict[str, str]


def client_of(server: Served, user: str, tls: ssl.SSLContext | None = None) -> StoreClient:
    """For a Store or a Gateway."""
    command = [str(FOXTAIL), "store", "token", user, "--home", str(server.home)]
    token = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    return StoreClient(server.endpoints["store"], token, tls)


class Store:
    """A store on a free loopback port. `with` starts it, and stops it if it still runs."""

    process: subprocess.Popen[bytes]
    endpoints: dict[str, str]

    def __init__(self, home: Path, conf: Mapping[str, object] | None = None) -> None:
        self.home = home
        self.conf = dict(conf or {})
        self._output_file = home.with_name(f"{home.name}.out")

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            self.process.terminate()
            assert self.process.wait(60) == 0, self.output
        assert not SANITIZER_REPORT.search(self.output), self.output

    def start(self, env: Mapping[str, str] | None = None) -> Self:
        endpoints = self.home / "endpoints.json"
        endpoints.unlink(missing_ok=True)
        command = [str(FOXTAIL), "store", "--home", str(self.home), "--ephemeral-ports"]
        command += [f"--conf={key}={value}" for key, value in self.conf.items()]
        with self._output_file.open("ab") as output:
            self.process = subprocess.Popen(
                command, stdout=output, stderr=output, env=os.environ | dict(env or {})
            )
        wait_until(
            lambda: endpoints.exists() or self.process.poll() is not None,
            "the store to listen",
            interval=0.005,
        )
        if self.process.poll() is not None:
            raise RuntimeError(f"The store did not start:\n{self.output}")
        self.endpoints = json.loads(endpoints.read_text())
        return self

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    @property
    def output(self) -> str:
        return self._output_file.read_text(errors="replace")
