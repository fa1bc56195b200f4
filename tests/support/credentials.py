"""Passwords and tokens to sign in with. Tokens are made by the `openssl` program."""

import base64
import json
import subprocess
import tempfile
import time
import uuid
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from pyhive import hive

from tests.support.gateway import FOXTAIL, Gateway
from tests.support.rest import Reply

ISSUER = "https://login.example.com"
AUDIENCE = "foxtail"
CURVES = {"ES256": ("P-256", 32), "ES384": ("P-384", 48), "ES512": ("P-521", 66)}


def password_file(folder: Path, passwords: Mapping[str, str]) -> dict[str, object]:
    """Writes `folder`/passwords, and returns the setting that names it."""
    file = folder / "passwords"
    for user, password in passwords.items():
        command = [FOXTAIL, "passwd", "--file", file, "--", user]
        subprocess.run(command, input=f"{password}\n".encode(), capture_output=True, check=True)
    return {"foxtail.authentication.file.path": str(file)}


def connect(gateway: Gateway, user: str, password: str, **options: Any) -> Any:
    """Opens a PyHive connection with SASL PLAIN, which `with` closes."""
    return hive.connect(
        gateway.host, gateway.port, username=user, password=password, auth="LDAP", **options
    )


def value_of(connection: Any, statement: str) -> Any:
    with closing(connection.cursor()) as cursor:
        cursor.execute(statement)
        return cursor.fetchone()[0]


def hive_user(gateway: Gateway, user: str, password: str) -> str:
    """Returns whom PyHive is signed in as."""
    with connect(gateway, user, password) as connection:
        return str(value_of(connection, "SELECT current_user"))


def basic(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def rest_reply(gateway: Gateway, authorization: str) -> Reply:
    """Returns the answer to a request that any user may make."""
    return gateway.rest(None).send("GET", "sessions", headers={"Authorization": authorization})


def rest_status(gateway: Gateway, authorization: str) -> int:
    return rest_reply(gateway, authorization).status


def encode(content: bytes | Mapping[str, object]) -> str:
    """Returns base64url without padding, of bytes or of JSON."""
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Key:
    """A new private key, for one algorithm of JWS or, if it is RSA, for any of RSA's."""

    def __init__(self, folder: Path, algorithm: str = "ES256", *, bits: int = 2048) -> None:
        self.algorithm = algorithm
        self.id = uuid.uuid4().hex
        self._file = folder / f"{self.id}.key"
        self._bits = bits
        if algorithm in CURVES:
            kind = ["EC", "-pkeyopt", f"ec_paramgen_curve:{CURVES[algorithm][0]}"]
        elif algorithm == "EdDSA":
            kind = ["ED25519"]
        else:
            kind = ["RSA", "-pkeyopt", f"rsa_keygen_bits:{bits}"]
        _openssl("genpkey", "-out", self._file, "-algorithm", *kind)

    def jwk(self) -> dict[str, str]:
        """Returns the public key. Its numbers are at the end of its DER."""
        der = _openssl("pkey", "-in", self._file, "-pubout", "-outform", "DER")
        if self.algorithm in CURVES:
            curve, size = CURVES[self.algorithm]
            point = {"x": encode(der[-2 * size : -size]), "y": encode(der[-size:])}
            return {"kid": self.id, "kty": "EC", "crv": curve, **point}
        if self.algorithm == "EdDSA":
            return {"kid": self.id, "kty": "OKP", "crv": "Ed25519", "x": encode(der[-32:])}
        modulus = der[-5 - self._bits // 8 : -5]
        return {"kid": self.id, "kty": "RSA", "n": encode(modulus), "e": encode(der[-3:])}

    def sign(self, claims: Mapping[str, object], **header: object) -> str:
        """Returns a token. `header` adds to its header, or replaces `alg` and `kid`."""
        header = {"alg": self.algorithm, "kid": self.id} | header
        text = f"{encode(header)}.{encode(claims)}"
        algorithm = str(header["alg"])
        options = [] if self.algorithm == "EdDSA" else ["-digest", f"sha{algorithm[2:]}"]
        if algorithm.startswith("PS"):
            options += ["-pkeyopt", "rsa_padding_mode:pss", "-pkeyopt", "rsa_pss_saltlen:digest"]
        with tempfile.NamedTemporaryFile(buffering=0) as message:
            message.write(text.encode())
            signature = _openssl(
                "pkeyutl", "-sign", "-rawin", "-inkey", self._file, "-in", message.name, *options
            )
        if self.algorithm in CURVES:
            signature = _side_by_side(signature, CURVES[self.algorithm][1])
        return f"{text}.{encode(signature)}"


class Issuer:
    """An identity provider, whose public keys are in `file`. It signs with `key`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.file = folder / "jwks.json"
        self.key = Key(folder)
        self.publish(self.key)

    def publish(self, *keys: Key) -> None:
        draft = self.file.with_suffix(".new")
        draft.write_text(json.dumps({"keys": [key.jwk() for key in keys]}))
        draft.replace(self.file)

    def settings(self) -> dict[str, object]:
        """Returns what a gateway needs to accept its tokens, but for foxtail.authentication."""
        return {
            "foxtail.authentication.jwt.jwks": str(self.file),
            "foxtail.authentication.jwt.issuer": ISSUER,
            "foxtail.authentication.jwt.audience": AUDIENCE,
        }

    @staticmethod
    def claims(user: str, **claims: object) -> dict[str, object]:
        """Returns the usual claims, with `claims` over them. None leaves one out."""
        usual = {"iss": ISSUER, "aud": AUDIENCE, "sub": user, "exp": int(time.time()) + 3600}
        return {name: value for name, value in (usual | claims).items() if value is not None}

    def token(self, user: str, **claims: object) -> str:
        return self.key.sign(self.claims(user, **claims))

    def expired(self, user: str) -> str:
        return self.token(user, exp=int(time.time()) - 3600)

    def forged(self, user: str) -> str:
        """Returns a token that names the issuer's key, and is signed with another."""
        return Key(self._folder).sign(self.claims(user), kid=self.key.id)

    def unsigned(self, user: str) -> str:
        return f"{encode({'alg': 'none', 'kid': self.key.id})}.{encode(self.claims(user))}."


def _openssl(*arguments: str | Path) -> bytes:
    return subprocess.run(["openssl", *arguments], capture_output=True, check=True).stdout


def _side_by_side(der: bytes, size: int) -> bytes:
    """Returns the two integers of an ECDSA signature as JWS writes them."""
    rest = der[3 if der[1] & 0x80 else 2 :]
    r, s = rest[2 : 2 + rest[1]], rest[4 + rest[1] :]
    return int.from_bytes(r).to_bytes(size) + int.from_bytes(s).to_bytes(size)
