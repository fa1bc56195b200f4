"""A certificate authority for tests, made with the `openssl` program."""

import ipaddress
import itertools
import ssl
import subprocess
from pathlib import Path

PASSWORD = "changeit"
_NEW_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]


class Authority:
    """A new authority, which keeps its files in `folder`. `file` is its certificate, as PEM."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.file = folder / "ca.pem"
        self._key = folder / "ca.key"
        self._numbers = itertools.count()
        self._new_certificate(
            self.file,
            self._key,
            f"Test authority {folder.name}"[:64],
            ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign"],
            [],
        )

    def issue(self, name: str = "localhost", expired: bool = False) -> tuple[Path, Path]:
        """Returns a new certificate and its key. That for localhost names 127.0.0.1 too."""
        number = next(self._numbers)
        certificate, key = (self.folder / f"server-{number}.{kind}" for kind in ("pem", "key"))
        names = [name, "127.0.0.1"] if name == "localhost" else [name]
        extensions = [
            "basicConstraints=CA:FALSE",
            "extendedKeyUsage=serverAuth",
            "subjectAltName=" + ",".join(map(_alternative_name, names)),
        ]
        options: list[object] = ["-CA", self.file, "-CAkey", self._key]
        if expired:
            options += ["-not_before", "20200101000000Z", "-not_after", "20200102000000Z"]
        self._new_certificate(certificate, key, name, extensions, options)
        return certificate, key

    def keystore(self) -> tuple[Path, str]:
        """Returns a PKCS #12 file with a new key and its chain, and the password."""
        certificate, key = self.issue()
        store = certificate.with_suffix(".p12")
        _export(store, "-in", certificate, "-inkey", key, "-certfile", self.file)
        return store, PASSWORD

    def trust_store(self) -> tuple[Path, str]:
        """Returns a PKCS #12 file by which Java trusts this authority, and the password."""
        store = self.folder / "trust.p12"
        if not store.exists():
            _export(store, "-nokeys", "-in", self.file, "-jdktrust", "anyExtendedKeyUsage")
        return store, PASSWORD

    def settings(self) -> dict[str, object]:
        """Returns the settings that turn TLS on in a gateway or a store, with a new certificate."""
        certificate, key = self.issue()
        return {
            "foxtail.tls.enabled": "true",
            "foxtail.tls.certificate.file": certificate,
            "foxtail.tls.key.file": key,
            "foxtail.tls.ca.file": self.file,
        }

    def client_context(self) -> ssl.SSLContext:
        """Returns a context that trusts this authority alone."""
        return ssl.create_default_context(cafile=self.file)

    @staticmethod
    def _new_certificate(
        file: Path, key: Path, name: str, extensions: list[str], options: list[object]
    ) -> None:
        added = [word for extension in extensions for word in ("-addext", extension)]
        files = ["-config", "/dev/null", "-out", file, "-keyout", key]
        _openssl("req", "-x509", *_NEW_KEY, *files, "-subj", f"/CN={name}", *added, *options)


def _alternative_name(name: str) -> str:
    try:
        return f"IP:{ipaddress.ip_address(name)}"
    except ValueError:
        return f"DNS:{name}"


def _export(store: Path, *options: object) -> None:
    _openssl("pkcs12", "-export", "-out", store, "-passout", f"pass:{PASSWORD}", *options)


def _openssl(*arguments: object) -> None:
    done = subprocess.run(["openssl", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
