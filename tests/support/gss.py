"""A client of Kerberos, over MIT's GSS-API. `Kdc.initiator` makes one."""

import os
import struct
from ctypes import (
    CDLL,
    POINTER,
    Structure,
    byref,
    c_char_p,
    c_int,
    c_size_t,
    c_uint32,
    c_void_p,
    pointer,
    string_at,
)
from functools import cache
from pathlib import Path

LAYERS = {"auth": 1, "auth-int": 2, "auth-conf": 4}

_KERBEROS = bytes.fromhex("2a864886f712010202")
_PRINCIPAL_NAME = _KERBEROS + b"\x01"
_SPNEGO = bytes.fromhex("2b0601050502")
_FLAGS = 2 | 4 | 8 | 16 | 32  # Mutual, replay, sequence, confidentiality and integrity.
_CONTINUE_NEEDED = 1
_INITIATE = 1


class _Buffer(Structure):
    _fields_ = (("length", c_size_t), ("value", c_char_p))


class _Output(Structure):
    _fields_ = (("length", c_size_t), ("value", c_void_p))

    def take(self) -> bytes:
        content = string_at(self.value, self.length) if self.length else b""
        _call("gss_release_buffer", byref(self))
        return content


class _Oid(Structure):
    _fields_ = (("length", c_uint32), ("elements", c_char_p))


class _StoreItem(Structure):
    _fields_ = (("key", c_char_p), ("value", c_char_p))


class _Store(Structure):
    _fields_ = (("count", c_uint32), ("items", POINTER(_StoreItem)))


class GssError(Exception):
    pass


@cache
def _library() -> CDLL:
    return CDLL(f"{os.environ['FOXTAIL_ENV']}/lib/libgssapi_krb5.so.2")


def _call(function: str, *arguments: object) -> int:
    minor = c_uint32()
    major: int = getattr(_library(), function)(byref(minor), *arguments)
    if major not in (0, _CONTINUE_NEEDED):
        text = _Output()
        _library().gss_display_status(
            byref(c_uint32()), minor, 2, None, byref(c_uint32()), byref(text)
        )
        raise GssError(f"{function} gave {major:#x}: {text.take().decode()}")
    return major


def _buffer(content: bytes) -> object:
    return byref(_Buffer(len(content), content))


def _oid(content: bytes) -> object:
    return byref(_Oid(len(content), content))


class Initiator:
    """One security context with `service`, whose ticket is in the cache `tickets`."""

    def __init__(self, tickets: Path, service: str, *, spnego: bool = False) -> None:
        self.complete = False
        self._mechanism = _SPNEGO if spnego else _KERBEROS
        self._context, self._credential, self._service = c_void_p(), c_void_p(), c_void_p()
        name = _buffer(service.encode())
        _call("gss_import_name", name, _oid(_PRINCIPAL_NAME), byref(self._service))
        store = _Store(1, pointer(_StoreItem(b"ccache", f"FILE:{tickets}".encode())))
        wanted = (None, 0, None, _INITIATE, byref(store))
        _call("gss_acquire_cred_from", *wanted, byref(self._credential), None, None)

    def step(self, challenge: bytes = b"") -> bytes:
        """Returns the next token for the server."""
        token = _Output()
        parties = (self._credential, byref(self._context), self._service)
        terms = (_oid(self._mechanism), _FLAGS, 0, None)
        results = (None, byref(token), None, None)
        major = _call("gss_init_sec_context", *parties, *terms, _buffer(challenge), *results)
        self.complete = major == 0
        return token.take()

    def wrap(self, plain: bytes, *, encrypt: bool = False) -> bytes:
        wrapped = _Output()
        _call("gss_wrap", self._context, int(encrypt), 0, _buffer(plain), None, byref(wrapped))
        return wrapped.take()

    def unwrap(self, wrapped: bytes) -> bytes:
        plain = _Output()
        _call("gss_unwrap", self._context, _buffer(wrapped), byref(plain), byref(c_int()), None)
        return plain.take()


class SaslClient:
    """SASL GSSAPI, as thrift_sasl calls it. It takes the layer `qop` even if that is not offered.

    Like Cyrus SASL, it refuses a frame that is larger than it has asked for.
    """

    MAX_FRAME_BYTES = 1 << 16

    def __init__(self, initiator: Initiator, qop: str = "auth", acting_for: str = "") -> None:
        self.initiator = initiator
        self.qop = qop
        self._acting_for = acting_for

    def start(self, mechanism: str) -> tuple[bool, str, bytes]:
        return True, mechanism, self.initiator.step()

    def step(self, challenge: bytes) -> tuple[bool, bytes]:
        if not self.initiator.complete:
            return True, self.initiator.step(challenge)
        self.initiator.unwrap(challenge)
        choice = struct.pack(">I", LAYERS[self.qop] << 24 | self.MAX_FRAME_BYTES)
        return True, self.initiator.wrap(choice + self._acting_for.encode())

    def encode(self, plain: bytes) -> tuple[bool, bytes]:
        if self.qop == "auth":
            return True, plain
        wrapped = self.initiator.wrap(plain, encrypt=self.qop == "auth-conf")
        return True, struct.pack(">I", len(wrapped)) + wrapped

    def decode(self, frame: bytes) -> tuple[bool, bytes]:
        if len(frame) - 4 > self.MAX_FRAME_BYTES:
            raise GssError(f"a frame of {len(frame) - 4} bytes is too large")
        return True, self.initiator.unwrap(frame[4:])
