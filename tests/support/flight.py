"""Connects to a gateway's Flight SQL port with the ADBC driver."""

from collections.abc import Mapping

from adbc_driver_flightsql import DatabaseOptions, dbapi

from tests.support.gateway import Gateway


def headers(settings: Mapping[str, object]) -> dict[str, str]:
    """Returns the driver's options that send settings, for a database, connection or statement."""
    prefix = DatabaseOptions.RPC_CALL_HEADER_PREFIX.value
    return {
        prefix + key: str(value).lower() if type(value) is bool else str(value)
        for key, value in settings.items()
    }


def connect(
    gateway: Gateway,
    user: str | None = "alice",
    conf: Mapping[str, object] | None = None,
    *,
    password: str = "unchecked",
    scheme: str = "grpc",
    options: Mapping[str, str] | None = None,
) -> dbapi.Connection:
    """Returns a DB-API connection, for `with`. A user of None sends no name and no password."""
    login = {} if user is None else {"username": user, "password": password}
    return dbapi.connect(
        f"{scheme}://{gateway.endpoints['flight_sql']}",
        db_kwargs=login | headers(conf or {}) | dict(options or {}),
        autocommit=True,
    )


def query(connection: dbapi.Connection, sql: str, *parameters: object) -> list[tuple[object, ...]]:
    """Runs a statement with a value for each `?`, and returns its rows."""
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters or None)
        return cursor.fetchall()
