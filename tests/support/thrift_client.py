"""A thin TCLIService client, for seeing what the drivers hide.

Requests and replies are the structs of `TCLIService.ttypes`. A method that returns a reply raises
HiveError if its status is an error; `ThriftClient.rpc` is the unchecked stub.
"""

import ssl
from collections.abc import Mapping
from typing import Any, Self

import thrift_sasl
from pyhive.hive import get_installed_sasl
from TCLIService import TCLIService, ttypes
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.THttpClient import THttpClient
from thrift.transport.TSocket import TSocket
from thrift.transport.TSSLSocket import TSSLSocket
from thrift.transport.TTransport import TBufferedTransport

from tests.support.gss import SaslClient

type Row = tuple[Any, ...]

DEFAULT_USER = "alice"
SOCKET_TIMEOUT_MS = 120_000

State = ttypes.TOperationState
Orientation = ttypes.TFetchOrientation
Protocol = ttypes.TProtocolVersion
UNFINISHED = {State.INITIALIZED_STATE, State.PENDING_STATE, State.RUNNING_STATE}


class HiveError(Exception):
    """An error status, or an operation that ended in any state but FINISHED."""

    def __init__(self, message: str | None, sql_state: str | None) -> None:
        super().__init__(message)
        self.sql_state = sql_state


def member(union: Any) -> tuple[str, Any]:
    """Returns the name and value of the one field that is set in a Thrift union."""
    (field,) = ((name, value) for name, value in vars(union).items() if value is not None)
    return field


def decode(row_set: Any) -> list[Row]:
    """Returns the rows of a TRowSet in either layout, with None for nulls."""
    if row_set.columns is None:
        return [tuple(member(cell)[1].value for cell in row.colVals) for row in row_set.rows]
    columns = []
    for column in row_set.columns:
        _, data = member(column)
        nulls = int.from_bytes(data.nulls, "little")
        columns.append([None if nulls >> i & 1 else value for i, value in enumerate(data.values)])
    return list(zip(*columns, strict=True))


def _socket(host: str, port: int, tls: ssl.SSLContext | None) -> TSocket:
    if tls:
        # The context checks the host's name.
        socket = TSSLSocket(host, port, ssl_context=tls, validate_callback=lambda *_: None)
    else:
        socket = TSocket(host, port)
    socket.setTimeout(SOCKET_TIMEOUT_MS)
    return socket


class ThriftClient:
    """One connection. Like its socket, it serves one thread at a time.

    It signs in with `password`, or with `kerberos`. With `http` it is Thrift over HTTP instead, and
    sends just those headers; `transport.code` and `transport.headers` are the last response's.
    """

    def __init__(
        self,
        host: str,
        port: int,
        user: str,
        *,
        sasl: bool = True,
        password: str = "unchecked",
        kerberos: SaslClient | None = None,
        http: Mapping[str, str] | None = None,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self.user = user
        socket = _socket(host, port, tls)
        if http is not None:
            url = f"{'https' if tls else 'http'}://{host}:{port}/cliservice"
            self.transport = THttpClient(url, ssl_context=tls)
            self.transport.setCustomHeaders(dict(http))
        elif kerberos:
            self.transport = thrift_sasl.TSaslClientTransport(lambda: kerberos, "GSSAPI", socket)
        elif sasl:
            self.transport = thrift_sasl.TSaslClientTransport(
                lambda: get_installed_sasl(host, "PLAIN", username=user, password=password),
                "PLAIN",
                socket,
            )
        else:
            self.transport = TBufferedTransport(socket)
        try:
            self.transport.open()
        except BaseException:
            socket.close()
            raise
        self.protocol = TBinaryProtocol(self.transport)
        self.rpc = TCLIService.Client(self.protocol)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drops the connection, without closing its sessions first."""
        self.transport.close()

    def call(self, method: str, **fields: Any) -> Any:
        """Sends `method` with a request made of `fields`, and returns the reply."""
        reply = getattr(self.rpc, method)(getattr(ttypes, f"T{method}Req")(**fields))
        if reply.status.statusCode >= ttypes.TStatusCode.ERROR_STATUS:
            raise HiveError(reply.status.errorMessage, reply.status.sqlState)
        return reply

    def open_session(
        self,
        configuration: Mapping[str, str] | None = None,
        protocol: int = Protocol.HIVE_CLI_SERVICE_PROTOCOL_V10,
    ) -> "Session":
        reply = self.call(
            "OpenSession",
            client_protocol=protocol,
            username=self.user,
            configuration=dict(configuration or {}),
        )
        return Session(self, reply)


class Session:
    """An open session, which `with` closes. `reply` is the answer to its OpenSession."""

    def __init__(self, client: ThriftClient, reply: Any) -> None:
        self.client = client
        self.reply = reply
        self.handle = reply.sessionHandle

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.call("CloseSession")

    def call(self, method: str, **fields: Any) -> Any:
        return self.client.call(method, sessionHandle=self.handle, **fields)

    def start(self, method: str, **fields: Any) -> "Operation":
        """Calls a method that makes an operation, such as GetTables."""
        return Operation(self.client, self.call(method, **fields).operationHandle)

    def execute(self, sql: str, **fields: Any) -> "Operation":
        """Sends ExecuteStatement, whose other fields are runAsync, queryTimeout and confOverlay."""
        return self.start("ExecuteStatement", statement=sql, **fields)

    def query(self, sql: str, **fields: Any) -> list[Row]:
        """Runs a statement, and returns its rows as they travel: a decimal is a string."""
        with self.execute(sql, **fields) as operation:
            return operation.rows()


class Operation:
    """A started operation, which `with` closes."""

    def __init__(self, client: ThriftClient, handle: Any) -> None:
        self.client = client
        self.handle = handle

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(self, method: str, **fields: Any) -> Any:
        return self.client.call(method, operationHandle=self.handle, **fields)

    def close(self) -> None:
        self.call("CloseOperation")

    def cancel(self) -> None:
        self.call("CancelOperation")

    def status(self) -> Any:
        return self.call("GetOperationStatus")

    def wait(self) -> Any:
        """Returns the status once the operation has ended, however it did."""
        while (status := self.status()).operationState in UNFINISHED:
            pass  # The server holds each call.
        return status

    def finish(self) -> Self:
        """Waits, and raises HiveError unless the operation succeeded."""
        status = self.wait()
        if status.operationState != State.FINISHED_STATE:
            name = State._VALUES_TO_NAMES[status.operationState]
            raise HiveError(status.errorMessage or name, status.sqlState)
        return self

    def columns(self) -> list[Any]:
        """Returns the result's TColumnDescs."""
        return list(self.call("GetResultSetMetadata").schema.columns)

    def names(self) -> list[str]:
        return [column.columnName for column in self.columns()]

    def fetch(
        self, max_rows: int = 1000, orientation: int = Orientation.FETCH_NEXT, *, log: bool = False
    ) -> Any:
        """Returns one TRowSet."""
        reply = self.call(
            "FetchResults", orientation=orientation, maxRows=max_rows, fetchType=int(log)
        )
        return reply.results

    def rows(self) -> list[Row]:
        """Fetches the rows that are left."""
        rows: list[Row] = []
        while page := decode(self.fetch()):
            rows += page
        return rows

    def log(self, orientation: int = Orientation.FETCH_NEXT) -> list[str]:
        return [line for (line,) in decode(self.fetch(orientation=orientation, log=True))]
