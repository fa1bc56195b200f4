"""Runs a real HDFS with Kerberos on loopback, from Hadoop's mini-cluster."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from tests.support.java import java_command, spark_home
from tests.support.kdc import Kdc
from tests.support.waiting import wait_until


class Hdfs:
    """`with` starts and stops it. `env` is for a gateway, which may act for `users`.

    Each user has the private folder /user/NAME. A token lasts `token_seconds` at most.
    """

    url: str

    def __init__(self, folder: Path, kdc: Kdc, users: Sequence[str], token_seconds: int) -> None:
        self._folder = folder
        self._kdc = kdc
        self._users = users
        self.env = {"HADOOP_CONF_DIR": str(folder / "client")}
        principal, keytab = kdc.principal("hdfs/localhost"), kdc.keytab("hdfs/localhost")
        self._common: dict[str, object] = {
            "hadoop.security.authentication": "kerberos",
            "dfs.namenode.kerberos.principal": principal,
            "ignore.secure.ports.for.testing": "true",
            # A connection that stays open would hide that its token has expired.
            "ipc.client.connection.maxidletime": 200,
        }
        self._servers = self._common | {
            "dfs.namenode.keytab.file": keytab,
            "dfs.datanode.kerberos.principal": principal,
            "dfs.datanode.keytab.file": keytab,
            "dfs.web.authentication.kerberos.principal": kdc.http,
            "dfs.web.authentication.kerberos.keytab": kdc.keytab(kdc.http),
            "dfs.block.access.token.enable": "true",
            "dfs.namenode.delegation.token.max-lifetime": token_seconds * 1000,
            "dfs.namenode.delegation.token.renew-interval": token_seconds * 1000,
            "hadoop.proxyuser.foxtail.hosts": "127.0.0.1",
            "hadoop.proxyuser.foxtail.users": ",".join(users),
        }

    def __enter__(self) -> Self:
        _write_site(self._folder / "server", self._servers)
        class_path = f"{self._folder}/server:{spark_home()}/jars/*:{os.environ['FOXTAIL_HDFS_JAR']}"
        command = java_command(
            Path(__file__).with_name("MiniHdfs.java"),
            class_path,
            f"-Djava.security.krb5.conf={self._kdc.krb5_conf}",
        )
        with (self._folder / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [*command, str(self._folder), *self._users],
                cwd=self._folder,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )
        try:
            self.url = wait_until(self._url, "HDFS to start", timeout=180).strip()
        except BaseException:
            self.__exit__()
            raise
        _write_site(self._folder / "client", self._common | {"fs.defaultFS": self.url})
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def _url(self) -> str:
        assert self._process.poll() is None, (self._folder / "log").read_text()[-5000:]
        file = self._folder / "url"
        return file.read_text() if file.exists() else ""


def _write_site(folder: Path, properties: Mapping[str, object]) -> None:
    folder.mkdir(parents=True)
    entries = (
        f"<property><name>{k}</name><value>{v}</value></property>" for k, v in properties.items()
    )
    text = f"<configuration>{''.join(entries)}</configuration>"
    for name in ("core-site.xml", "hdfs-site.xml"):
        (folder / name).write_text(text)
