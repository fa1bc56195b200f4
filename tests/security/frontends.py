"""The five ways into a gateway, behind one face, so that a test can go through them all."""

import base64
import http.client
import uuid
from contextlib import closing
from dataclasses import dataclass

import grpc
from pyspark.sql.connect.proto import base_pb2, base_pb2_grpc
from TCLIService import TCLIService, ttypes
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.Thrift import TApplicationException
from thrift.transport.TTransport import TMemoryBuffer, TTransportException

from tests.flight.raw_client import CallError, RawClient
from tests.support.credentials import basic
from tests.support.gss import SaslClient
from tests.support.rest import Rest, RestError
from tests.support.thrift_client import HiveError, ThriftClient


class RefusedError(Exception):
    """With the server's words."""


@dataclass
class Password:
    user: str
    password: str

    @property
    def headers(self):
        return {"Authorization": basic(self.user, self.password)}


@dataclass
class Token:
    token: str

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"}


class Ticket:
    """One Kerberos authenticator, which is a replay when it is shown again."""

    def __init__(self, initiator):
        self.sasl = SaslClient(initiator)
        self.token = initiator.step()
        self.sasl.start = lambda mechanism: (True, mechanism, self.token)
        self.headers = {"Authorization": "Negotiate " + base64.b64encode(self.token).decode()}


@dataclass
class Cookie:
    value: str

    @property
    def headers(self):
        return {"Cookie": f"hive.server2.auth={self.value}"}


@dataclass
class Nothing:
    @property
    def headers(self):
        return {}


class Thrift:
    """`sign_in` only shows credentials. `open` returns a session's handle, for `use`."""

    name = "thrift"

    def __init__(self, gateway):
        self.address = gateway.endpoints[self.name]
        self.host, port = self.address.split(":")
        self.port = int(port)

    def connect(self, who):
        match who:
            case Password(user, password):
                options = {"user": user, "password": password}
            case Token(token):
                options = {"user": "token", "password": token}
            case Cookie(value):
                options = {"user": "ann", "password": value}
            case Ticket():
                options = {"user": "", "kerberos": who.sasl}
            case _:
                options = {"user": "ann", "sasl": False}
        return ThriftClient(self.host, self.port, **options)

    def call(self, who, method, **fields):
        try:
            with self.connect(who) as client:
                return client.call(method, **fields)
        except (HiveError, TTransportException, TApplicationException) as error:
            raise RefusedError(str(error)) from error

    def sign_in(self, who):
        self.open(who)

    def open(self, who, conf=None):
        conf = {"kyuubi.session.close.on.disconnect": "false"} | (conf or {})
        return self.call(who, "OpenSession", client_protocol=9, configuration=conf).sessionHandle

    def use(self, who, handle):
        self.call(who, "GetInfo", sessionHandle=handle, infoType=17)


class ThriftHttp(Thrift):
    name = "thrift_http"

    def post(self, body, headers, path="/cliservice", source="127.0.0.1"):
        """Returns the response, with its `body`."""
        connection = http.client.HTTPConnection(self.address, source_address=(source, 0))
        with closing(connection):
            connection.request("POST", path, body, headers)
            response = connection.getresponse()
            response.body = response.read()
        return response

    def call(self, who, method, path="/cliservice", source="127.0.0.1", **fields):
        sent = TMemoryBuffer()
        request = getattr(ttypes, f"T{method}Req")(**fields)
        getattr(TCLIService.Client(TBinaryProtocol(sent)), f"send_{method}")(request)
        self.response = self.post(sent.getvalue(), who.headers, path, source)
        if self.response.status != 200:
            raise RefusedError(f"{self.response.status} {self.response.body.decode()}")
        received = TBinaryProtocol(TMemoryBuffer(self.response.body))
        reply = getattr(TCLIService.Client(received), f"recv_{method}")()
        if reply.status.statusCode == ttypes.TStatusCode.ERROR_STATUS:
            raise RefusedError(reply.status.errorMessage)
        return reply

    def cookie_for(self, who):
        self.open(who)
        return Cookie(self.response.headers["Set-Cookie"].split(";")[0].split("=")[1])


class RestApi:
    name = "rest"

    def __init__(self, gateway):
        self.address = gateway.endpoints[self.name]

    def call(self, who, method, path, body=None):
        try:
            return Rest(self.address, None, headers=who.headers).call(method, path, body)
        except RestError as error:
            raise RefusedError(str(error)) from error

    def sign_in(self, who):
        self.call(who, "GET", "version")

    def open(self, who, conf=None):
        return self.call(who, "POST", "sessions", {"configs": conf})["identifier"]

    def use(self, who, handle):
        self.call(who, "GET", f"sessions/{handle}")


class SparkConnect:
    """Every request claims to be ann's."""

    name = "spark_connect"

    def __init__(self, gateway):
        self.address = gateway.endpoints[self.name]

    def call(self, who, method, conf=None, **fields):
        request = getattr(base_pb2, f"{method}Request")(user_context={"user_id": "ann"}, **fields)
        headers = {name.lower(): value for name, value in who.headers.items()} | (conf or {})
        with grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)]) as channel:
            stub = base_pb2_grpc.SparkConnectServiceStub(channel)
            try:
                return getattr(stub, method)(request, metadata=list(headers.items()), timeout=180)
            except grpc.RpcError as error:
                raise RefusedError(f"{error.code().name} {error.details()}") from error

    def sign_in(self, who):
        self.call(who, "ReleaseSession", session_id=str(uuid.uuid4()))

    def open(self, who, conf=None):
        handle = str(uuid.uuid4())
        self.call(who, "AnalyzePlan", conf, session_id=handle, spark_version={})
        return handle

    def use(self, who, handle):
        self.call(who, "Interrupt", session_id=handle, interrupt_type="INTERRUPT_TYPE_ALL")


class FlightSql:
    """A session's handle is that of a statement prepared in it."""

    name = "flight_sql"

    def __init__(self, gateway):
        self.address = gateway.endpoints[self.name]

    def call(self, who, use, conf=None):
        headers = {name.lower(): value for name, value in who.headers.items()} | (conf or {})
        with RawClient(self.address, headers) as client:
            try:
                return use(client)
            except CallError as error:
                raise RefusedError(str(error)) from error

    def sign_in(self, who):
        self.call(who, RawClient.handshake)

    def open(self, who, conf=None):
        return self.call(who, lambda client: client.prepare("SELECT 1"), conf)

    def use(self, who, handle):
        self.call(who, lambda client: client.read(client.start_prepared(handle)))


FRONTENDS = [Thrift, ThriftHttp, RestApi, SparkConnect, FlightSql]


def known(name):
    """Returns the credentials of one of the users of the fixture `with_passwords`."""
    return Password(name, f"{name}-pw")


def rest_as(gateway, name):
    return Rest(gateway.endpoints["rest"], name, password=known(name).password)
