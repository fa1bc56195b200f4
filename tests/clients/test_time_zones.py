"""An instant is shown in the session's zone, and in no other, whatever form the result takes."""

from datetime import date, datetime

import pytest

from tests.support.gateway import Gateway
from tests.support.kyuubi_arrow import ARROW_FORMAT, arrow_rows
from tests.support.thrift_client import HiveError, Protocol

WINTER = "TIMESTAMPTZ '2024-01-15 02:00:00.123456+00'"
SUMMER = "TIMESTAMPTZ '2024-07-15 20:00:00+00'"
LOCAL_TIMES = {
    "UTC": ("2024-01-15 02:00:00.123456", "2024-07-15 20:00:00"),
    "America/Los_Angeles": ("2024-01-14 18:00:00.123456", "2024-07-15 13:00:00"),
    "Asia/Kathmandu": ("2024-01-15 07:45:00.123456", "2024-07-16 01:45:00"),
}
# This time does not exist in Los Angeles, which matters only to a server that converts it.
WALL_CLOCK = "2024-03-10 02:30:00"
QUERY = (
    f"SELECT {WINTER}, {SUMMER}, TIMESTAMP '{WALL_CLOCK}', DATE '2024-01-15',"
    f" CAST({WINTER} AS DATE), [{SUMMER}]"
)


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with Gateway(tmp_path_factory.mktemp("home"), env={"TZ": "Pacific/Kiritimati"}) as gateway:
        yield gateway


@pytest.fixture(params=["at connection", "SET key", "SET TIME ZONE"])
def open_in(request, gateway):
    """Returns a function that opens a session in a zone, by each way of choosing one."""
    with gateway.thrift() as client:

        def open_session(zone, configuration=None, **options):
            configuration = dict(configuration or {})
            if request.param == "at connection":
                configuration["set:hiveconf:spark.sql.session.timeZone"] = zone
            session = client.open_session(configuration, **options)
            if request.param == "SET key":
                session.execute(f"SET spark.sql.session.timeZone={zone}")
            elif request.param == "SET TIME ZONE":
                session.execute(f"SET TIME ZONE '{zone}'")
            return session

        yield open_session


def expected_text(zone):
    winter, summer = LOCAL_TIMES[zone]
    return (winter, summer, WALL_CLOCK, "2024-01-15", winter[:10], f"[{summer}]")


@pytest.mark.parametrize("zone", LOCAL_TIMES)
def test_columns_rows_and_arrow_agree(open_in, zone):
    text = expected_text(zone)
    times = tuple(map(datetime.fromisoformat, text[:3]))
    rest = (*map(date.fromisoformat, text[3:5]), text[5])
    as_string = ARROW_FORMAT | {"kyuubi.operation.result.arrow.timestampAsString": "true"}

    assert open_in(zone).query(QUERY) == [text]
    assert open_in(zone, protocol=Protocol.HIVE_CLI_SERVICE_PROTOCOL_V5).query(QUERY) == [text]
    assert arrow_rows(open_in(zone, ARROW_FORMAT).execute(QUERY)) == [times + rest]
    assert arrow_rows(open_in(zone, as_string).execute(QUERY)) == [text[:3] + rest]


def test_the_default_is_utc_whatever_the_gateway_or_another_session_uses(open_in, session):
    open_in("Asia/Kathmandu").query(QUERY)
    assert session.query(QUERY) == [expected_text("UTC")]


def test_a_literal_without_an_offset_is_read_in_the_session_zone(open_in):
    sql = "SELECT epoch(TIMESTAMPTZ '1970-01-01 00:00:00')"
    assert open_in("America/Los_Angeles").query(sql) == [(8 * 3600,)]


def test_an_open_result_keeps_the_zone_that_it_began_in(session):
    operation = session.execute(QUERY)
    session.execute("SET TIME ZONE 'Asia/Kathmandu'")
    assert operation.rows() == [expected_text("UTC")]


def test_an_unknown_zone_is_refused(open_in):
    with pytest.raises(HiveError, match="Mars/Olympus"):
        open_in("Mars/Olympus").query(QUERY)
