"""Runs a real MIT Kerberos KDC on loopback."""

import itertools
import os
import socket
import struct
import subprocess
import time
from pathlib import Path
from typing import Self

from tests.support.gss import Initiator
from tests.support.waiting import wait_until

REALM = "FOXTAIL.TEST"
SERVICE = f"foxtail/localhost@{REALM}"
HTTP = f"HTTP/localhost@{REALM}"

CLIENT_PROFILE = """\
[libdefaults]
  default_realm = {realm}
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_uri_lookup = false
  dns_canonicalize_hostname = false
  rdns = false
  qualify_shortname = ""
  udp_preference_limit = 1
[realms]
  {realm} = {{
    kdc = {address}
  }}
"""

KDC_PROFILE = """\
[kdcdefaults]
  kdc_listen = ""
  kdc_tcp_listen = {address}
[realms]
  {realm} = {{
    database_name = {folder}/principals
    key_stash_file = {folder}/stash
    max_renewable_life = 7d
    supported_enctypes = aes256-cts-hmac-sha1-96:normal
  }}
[logging]
  default = FILE:{folder}/kdc.log
"""


class Kdc:
    """A KDC on a free port, which it keeps across restarts. `with` starts and stops it.

    A principal may be given without its realm, and is made when first named. `env` is for a
    gateway or a client; its ticket cache is empty. The gateway is `service`, and `http` for SPNEGO.
    """

    realm = REALM
    service = SERVICE
    http = HTTP
    process: subprocess.Popen[bytes]

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port: int = probe.getsockname()[1]
        self.krb5_conf = self.profile_for(self.port)
        self.env = {
            "KRB5_CONFIG": str(self.krb5_conf),
            "KRB5CCNAME": f"FILE:{folder}/no-tickets",
            "KRB5_CLIENT_KTNAME": f"FILE:{folder}/no-keys",
            "KRB5RCACHEDIR": str(folder),
        }
        profile = KDC_PROFILE.format(realm=REALM, address=f"127.0.0.1:{self.port}", folder=folder)
        (folder / "kdc.conf").write_text(profile)
        self._env = os.environ | self.env | {"KRB5_KDC_PROFILE": str(folder / "kdc.conf")}
        self._keytabs: dict[str, Path] = {}
        self._serials = itertools.count()

    def __enter__(self) -> Self:
        self._run("sbin/kdb5_util", "create", "-s", "-P", "master")
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> Self:
        self.process = subprocess.Popen(
            [_program("sbin/krb5kdc"), "-n"],
            env=self._env,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            wait_until(self._listens, "the KDC to listen")
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def profile_for(self, port: int) -> Path:
        """Returns a krb5.conf that looks for the realm's KDC at a port of loopback."""
        file = self.folder / f"krb5-{port}.conf"
        file.write_text(CLIENT_PROFILE.format(realm=REALM, address=f"127.0.0.1:{port}"))
        return file

    def settings(self) -> dict[str, object]:
        """Returns a gateway's principals and keytabs. It does not turn Kerberos on."""
        return {
            "kyuubi.kinit.principal": SERVICE,
            "kyuubi.kinit.keytab": self.keytab(SERVICE),
            "kyuubi.spnego.principal": HTTP,
            "kyuubi.spnego.keytab": self.keytab(HTTP),
        }

    def principal(self, name: str) -> str:
        return name if "@" in name else f"{name}@{REALM}"

    def keytab(self, principal: str) -> Path:
        principal = self.principal(principal)
        if principal not in self._keytabs:
            file = self.folder / f"{next(self._serials)}.keytab"
            self.admin("addprinc", "-randkey", principal)
            self.admin("ktadd", "-k", str(file), principal)
            self._keytabs[principal] = file
        return self._keytabs[principal]

    def admin(self, *words: str) -> None:
        """Runs one command of kadmin."""
        self._run("sbin/kadmin.local", *words)

    def ticket_cache(self, principal: str, *options: str) -> Path:
        """Runs kinit, and returns its new cache, for KRB5CCNAME."""
        file = self.folder / f"{next(self._serials)}.tickets"
        keytab = str(self.keytab(principal))
        self._run("bin/kinit", "-k", "-t", keytab, "-c", str(file), *options, principal)
        return file

    def initiator(
        self, principal: str, service: str = SERVICE, *, expired: bool = False, spnego: bool = False
    ) -> Initiator:
        """Returns the client's side of one exchange. It has its ticket, so it needs no KDC."""
        service = self.principal(service)
        self.keytab(service)
        lifetime = ("-l", "-1h") if expired else ()
        cache = self.ticket_cache(principal, "-S", service, *lifetime)
        if expired:
            _hide_expiry(cache, service)
        return Initiator(cache, service, spnego=spnego)

    def spnego_token(self, principal: str, service: str = HTTP, *, expired: bool = False) -> bytes:
        """Returns a token for one use, which goes in base64 after `Authorization: Negotiate`.

        For the wrong service, name any other, such as "HTTP/elsewhere".
        """
        return self.initiator(principal, service, expired=expired, spnego=True).step()

    def _listens(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"the KDC exited:\n{(self.folder / 'kdc.log').read_text()}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def _run(self, program: str, *arguments: str) -> None:
        command = [_program(program), *arguments]
        done = subprocess.run(command, env=self._env, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"{command} failed:\n{done.stdout}{done.stderr}")


def _program(name: str) -> str:
    return f"{os.environ['FOXTAIL_ENV']}/{name}"


def _hide_expiry(cache: Path, service: str) -> None:
    """Puts off the end that the cache notes beside a ticket, or no client would send it."""
    content = bytearray(cache.read_bytes())
    parts = service.partition("@")[0].encode().split(b"/")
    name = b"".join(struct.pack(">I", len(part)) + part for part in parts)
    # After the name come the key's type, size and bytes, and two times before the end.
    key = content.rindex(name) + len(name)
    (key_size,) = struct.unpack_from(">I", content, key + 2)
    struct.pack_into(">I", content, key + 6 + key_size + 8, int(time.time()) + 3600)
    cache.write_bytes(content)
