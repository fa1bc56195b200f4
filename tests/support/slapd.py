"""Runs a real OpenLDAP server on loopback."""

import os
import signal
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from tests.support.waiting import wait_until

PREFIX = "foxtail.authentication.ldap."
BASE = "dc=example,dc=com"
PEOPLE = f"ou=people,{BASE}"
GROUPS = f"ou=groups,{BASE}"
BIND_DN = f"cn=gateway,{BASE}"
MEMBERS = {"analysts": ["ann", "bob"], "auditors": ["eve"]}

# Three of Active Directory's attributes, for entries that imitate it.
CONFIGURATION = """\
attributetype ( 1.2.840.113556.1.2.102 NAME 'memberOf'
  EQUALITY distinguishedNameMatch SYNTAX 1.3.6.1.4.1.1466.115.121.1.12 )
attributetype ( 1.2.840.113556.1.4.221 NAME 'sAMAccountName' SUP name )
attributetype ( 1.2.840.113556.1.4.656 NAME 'userPrincipalName' SUP name )
# As Active Directory does, take a name with no password for an anonymous bind that succeeds.
allow bind_anon_dn
database ldif
suffix "{base}"
directory "{data}"
access to attrs=userPassword by * auth
access to dn.subtree="ou=hidden,{base}" by * auth
access to * by users read by * auth
"""


class Slapd:
    """A directory on free ports, which it keeps across restarts. `with` starts and stops it.

    It holds the users ann, bob and eve, the groups of MEMBERS, the account BIND_DN, and the entries
    of `ldif`. Only who has bound may read, and nobody below ou=hidden. With `certificate`, the
    files of one and of its key, it offers StartTLS at `url`, and LDAPS at `secure_url`.
    """

    process: subprocess.Popen[bytes]

    def __init__(
        self, folder: Path, *, ldif: str = "", certificate: tuple[Path, Path] | None = None
    ) -> None:
        self._folder = folder / "slapd"
        self._ldif = ldif
        self._certificate = certificate
        self._program = Path(os.environ["FOXTAIL_SLAPD"]).resolve()
        self._root = self._program.parents[2]
        with (
            socket.create_server(("127.0.0.1", 0)) as plain,
            socket.create_server(("127.0.0.1", 0)) as secure,
        ):
            self.port: int = plain.getsockname()[1]
            self._secure_port: int = secure.getsockname()[1]
        self.url = f"ldap://127.0.0.1:{self.port}"
        self.secure_url = f"ldaps://127.0.0.1:{self._secure_port}"

    def __enter__(self) -> Self:
        (self._folder / "data").mkdir(parents=True)
        (self._folder / "slapd.conf").write_text(self._configuration())
        (self._folder / "entries.ldif").write_text(self._entries())
        assert self._run("-Tadd", "-l", "entries.ldif").wait() == 0, self.log
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @staticmethod
    def password(user: str) -> str:
        return f"{user}-directory-pw"

    def settings(self) -> dict[str, object]:
        """Returns what a gateway needs to find users and groups, but for foxtail.authentication."""
        return {
            f"{PREFIX}url": self.url,
            f"{PREFIX}baseDN": BASE,
            f"{PREFIX}userDNPattern": f"uid=%s,{PEOPLE}",
            f"{PREFIX}groupDNPattern": f"cn=%s,{GROUPS}",
            f"{PREFIX}binddn": BIND_DN,
            f"{PREFIX}bindpw": self.password("gateway"),
        }

    def start(self) -> None:
        """Returns once it takes connections."""
        urls = f"{self.url} {self.secure_url}" if self._certificate else self.url
        self.process = self._run("-d", "stats", "-h", urls)

        def ready() -> bool:
            assert self.process.poll() is None, self.log
            with socket.socket() as probe:
                port = self._secure_port if self._certificate else self.port
                return probe.connect_ex(("127.0.0.1", port)) == 0

        wait_until(ready, "slapd to start")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Meanwhile the system accepts its connections, and it answers nothing."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    @property
    def log(self) -> str:
        """It has a line for each connection and request."""
        return (self._folder / "log").read_text(errors="replace")

    def _configuration(self) -> str:
        schemas = next(self._root.glob("etc/*ldap/schema"))
        lines = [f'include "{schemas}/{name}.schema"' for name in ("core", "cosine")]
        lines.append(f'include "{schemas}/inetorgperson.schema"')
        if self._certificate:
            lines.append(f'TLSCertificateFile "{self._certificate[0]}"')
            lines.append(f'TLSCertificateKeyFile "{self._certificate[1]}"')
        return "\n".join([*lines, CONFIGURATION.format(base=BASE, data=self._folder / "data")])

    def _entries(self) -> str:
        entries = [entry(BASE, "domain"), entry(PEOPLE, "organizationalUnit")]
        entries += [entry(GROUPS, "organizationalUnit"), person(BIND_DN, "gateway")]
        for group, users in MEMBERS.items():
            dn = f"cn={group},{GROUPS}"
            entries += [person(f"uid={user},{PEOPLE}", user, f"memberOf: {dn}") for user in users]
            members = [f"member: uid={user},{PEOPLE}" for user in users]
            entries.append(entry(dn, "groupOfNames", *members))
        return "".join(entries) + self._ldif

    def _run(self, *arguments: str) -> subprocess.Popen[bytes]:
        libraries = [] if self._root == Path("/") else self._root.glob("usr/lib/*-linux-*")
        with (self._folder / "log").open("ab") as log:
            return subprocess.Popen(
                [self._program, *arguments, "-f", "slapd.conf"],
                cwd=self._folder,
                env={"LD_LIBRARY_PATH": ":".join(map(str, libraries))},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )


def entry(dn: str, object_class: str, *lines: str) -> str:
    """Returns LDIF. slapd adds the attribute that the DN starts with."""
    return "\n".join([f"dn: {dn}", f"objectClass: {object_class}", *lines]) + "\n\n"


def person(dn: str, user: str, *lines: str) -> str:
    """Returns the LDIF of someone with `user`'s password."""
    usual = ["objectClass: extensibleObject", f"cn: {user}", "sn: Example"]
    return entry(dn, "inetOrgPerson", *usual, f"userPassword: {Slapd.password(user)}", *lines)
