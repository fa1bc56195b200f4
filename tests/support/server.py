"""A HiveServer2 endpoint, and the ways to connect to it."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any

from pyhive import hive

from tests.support.thrift_client import DEFAULT_USER, Row, ThriftClient


class HiveServer:
    """The clients' side of a server. A subclass sets `port` when it starts one."""

    host = "127.0.0.1"
    port = 0

    @property
    def jdbc_url(self) -> str:
        """Ends in a slash, so that a database and `;k=v?k=v#k=v` can be appended."""
        return f"jdbc:hive2://{self.host}:{self.port}/"

    def connect(
        self,
        user: str = DEFAULT_USER,
        database: str = "default",
        configuration: Mapping[str, str] | None = None,
    ) -> Any:
        """Opens a PyHive connection, which `with` closes."""
        return hive.connect(
            self.host,
            self.port,
            username=user,
            database=database,
            configuration=dict(configuration or {}),
        )

    def query(self, *statements: str, user: str = DEFAULT_USER) -> list[Row]:
        """Runs statements in one new PyHive connection, and returns the rows of the last."""
        with self.connect(user) as connection, closing(connection.cursor()) as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def thrift(self, user: str = DEFAULT_USER, *, sasl: bool = True) -> ThriftClient:
        """Opens a raw Thrift connection, with no session yet, which `with` closes."""
        return ThriftClient(self.host, self.port, user, sasl=sasl)
