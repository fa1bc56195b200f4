"""Flight SQL's calls one by one, for what ADBC does not send or does not show."""

import grpc
import pyarrow as pa
from google.protobuf.any_pb2 import Any
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet
from pyarrow import flight

SERVICE = "/arrow.flight.protocol.FlightService/"
CANCELLED, CANCELLING, NOT_CANCELLABLE = 1, 2, 3


class CallError(Exception):
    """Its text starts with gRPC's code."""


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    """Encodes one field of a protobuf message."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def fields(message):
    """Decodes one level of a message, to the last value of each field."""
    return {each.field_number: each.data for each in UnknownFieldSet(Empty.FromString(message))}


def command(name, *parts):
    url = f"type.googleapis.com/arrow.flight.protocol.sql.{name}"
    return Any(type_url=url, value=b"".join(parts)).SerializeToString()


def descriptor(name, *parts):
    return flight.FlightDescriptor.for_command(command(name, *parts)).serialize()


def statement(sql):
    return descriptor("CommandStatementQuery", field(1, sql))


def flight_data(table, **options):
    """Returns the messages that carry a table. The first still lacks a descriptor."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table)
    return [
        field(2, each.metadata.to_pybytes()) + field(1000, each.body.to_pybytes())
        for each in pa.ipc.MessageReader.open_stream(sink.getvalue())
    ]


class RawClient:
    """One TCP connection. It sends `headers`, and keeps nothing from a reply unless told to."""

    def __init__(self, address, headers=None):
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        self._channel = grpc.insecure_channel(address, options)
        self.headers = dict(headers or {})
        self.reply_headers = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._channel.close()

    def begin(self, method, requests):
        """Returns the call, which yields the replies and can be cancelled."""
        start = self._channel.stream_stream(SERVICE + method)
        return start(iter(requests), metadata=list(self.headers.items()), timeout=120)

    def call(self, method, *requests):
        call = self.begin(method, requests)
        try:
            return list(call)
        except grpc.RpcError as error:
            raise CallError(f"{error.code().name} {error.details()}") from None
        finally:
            self.reply_headers = dict(call.initial_metadata() or ())

    def handshake(self):
        """Signs in, and from then on shows the token that it is given."""
        self.call("Handshake")
        self.headers["authorization"] = self.reply_headers["authorization"]
        return self

    def action(self, name, body=b""):
        """Returns the body of the result, if there is one."""
        results = self.call("DoAction", field(1, name) + field(2, body))
        return fields(results[0]).get(1, b"") if results else None

    def start(self, descriptor):
        return flight.FlightInfo.deserialize(self.call("GetFlightInfo", descriptor)[0])

    def poll(self, descriptor):
        """Returns the FlightInfo so far, and the descriptor to poll next or None."""
        answer = fields(self.call("PollFlightInfo", descriptor)[0])
        return flight.FlightInfo.deserialize(answer[1]), answer.get(2)

    def read(self, info):
        stream = b""
        for data in map(fields, self.call("DoGet", info.endpoints[0].ticket.serialize())):
            header = data[2].ljust(-(-len(data[2]) // 8) * 8, b"\0")
            stream += b"\xff" * 4 + len(header).to_bytes(4, "little") + header + data.get(1000, b"")
        return pa.ipc.open_stream(stream).read_all()

    def query(self, sql):
        info = self.start(statement(sql))
        return (
            [tuple(row.values()) for row in self.read(info).to_pylist()] if info.endpoints else []
        )

    def listing(self, name, *parts):
        return self.read(self.start(descriptor(name, *parts)))

    def cancel(self, info):
        return fields(self.action("CancelFlightInfo", field(1, info.serialize())))[1]

    def prepare(self, sql):
        """Returns the handle."""
        request = command("ActionCreatePreparedStatementRequest", field(1, sql))
        return fields(Any.FromString(self.action("CreatePreparedStatement", request)).value)[1]

    def start_prepared(self, handle):
        return self.start(descriptor("CommandPreparedStatementQuery", field(1, handle)))
