"""Drives JdbcTimer.java."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.java import hive_jdbc_classpath, java_command
from tests.support.server import HiveServer


class Timing(NamedTuple):
    seconds: float
    totals: list[int]


@contextmanager
def jdbc_timer(server: HiveServer) -> Iterator[Callable[[str], Timing]]:
    """Yields a function that has one JVM, with Hive JDBC 2.3, run and time a command."""
    source = Path(__file__).with_name("JdbcTimer.java")
    command = java_command(source, hive_jdbc_classpath(2), "-XX:+UseSerialGC", "-Xms512m")
    with subprocess.Popen(
        [*command, server.jdbc_url], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as jvm:

        def time(line: str) -> Timing:
            assert jvm.stdin and jvm.stdout
            print(line, file=jvm.stdin, flush=True)
            if not (reply := jvm.stdout.readline()):
                raise RuntimeError(f"the JDBC client failed on: {line}")
            nanoseconds, *totals = map(int, reply.split())
            return Timing(nanoseconds / 1e9, totals)

        yield time
