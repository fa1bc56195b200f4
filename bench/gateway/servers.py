"""The two servers, behind the one interface that the measures use."""

import os
import socket
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self

import psutil

from tests.support.gateway import Gateway
from tests.support.java import spark_home
from tests.support.server import HiveServer
from tests.support.waiting import wait_until


class Server(HiveServer, ABC):
    """`with` starts the server and gives it the tables of its data folder."""

    name: str
    process: subprocess.Popen[bytes]

    @abstractmethod
    def __enter__(self) -> Self: ...

    def __exit__(self, *_: object) -> None:
        self.stop()

    @abstractmethod
    def start(self) -> Self:
        """Returns once the server listens."""

    @abstractmethod
    def stop(self) -> None: ...

    def processes(self) -> list[psutil.Process]:
        """Returns the server's own process, then any that it has started."""
        server = psutil.Process(self.process.pid)
        return [server, *server.children(recursive=True)]

    def cpu_seconds(self) -> float:
        times = [process.cpu_times() for process in self.processes()]
        return sum(each.user + each.system for each in times)


class Foxtail(Gateway, Server):
    """With its default settings."""

    name = "Foxtail"


class SparkThriftServer(Server):
    """On every core, on loopback, and with all of its files under `folder`."""

    name = "Spark Thrift Server"

    def __init__(self, folder: Path, data: Path) -> None:
        self._folder = folder
        self._data = data
        folder.mkdir()

    def __enter__(self) -> Self:
        self.start()
        try:
            for file in self._data.glob("*.parquet"):
                self.query(f"CREATE TABLE {file.stem} USING parquet LOCATION '{file}'")
        except BaseException:
            self.stop()
            raise
        return self

    def start(self) -> Self:
        with socket.create_server((self.host, 0)) as probe:
            self.port = probe.getsockname()[1]
        log = self._folder / "output.log"
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                self._command(),
                cwd=self._folder,
                env=os.environ | {"SPARK_LOCAL_IP": self.host},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            wait_until(
                lambda: self.process.poll() is not None or self._listens(),
                f"{self.name} to listen",
                timeout=300,
                interval=0.05,
            )
        except BaseException:
            self.stop()
            raise
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.name} exited:\n{log.read_text(errors='replace')[-4000:]}")
        return self

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(60)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def _listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((self.host, self.port)) == 0

    def _command(self) -> list[str]:
        spark = {
            "spark.ui.enabled": "false",
            "spark.log.level": "WARN",
            "spark.driver.host": self.host,
            "spark.sql.session.timeZone": "UTC",
        }
        hive = {
            "hive.server2.thrift.bind.host": self.host,
            "hive.server2.thrift.port": self.port,
            "hive.exec.scratchdir": self._folder / "scratch",
        }
        return [
            str(spark_home() / "bin/spark-submit"),
            *("--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"),
            *("--master", f"local[{len(os.sched_getaffinity(0))}]", "--driver-memory", "4g"),
            *("--driver-java-options", f"-Djava.io.tmpdir={self._folder}"),
            *(word for key, value in spark.items() for word in ("--conf", f"{key}={value}")),
            "spark-internal",
            *(word for key, value in hive.items() for word in ("--hiveconf", f"{key}={value}")),
        ]
