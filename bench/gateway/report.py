"""The targets, and the Markdown table that sets the figures against them."""

from dataclasses import dataclass

from bench.gateway.workload import Figures


@dataclass(frozen=True)
class Target:
    """A bound on Foxtail's figure, or on its ratio to the peer's."""

    text: str
    bound: float
    on_ratio: bool = True
    at_least: bool = False

    def verdict(self, figure: float, ratio: float | None) -> str:
        value = ratio if self.on_ratio else figure
        if value is None:
            return ""
        return (
            "met" if (value >= self.bound if self.at_least else value <= self.bound) else "missed"
        )


def fraction(denominator: int) -> Target:
    return Target(f"1/{denominator} or less", 1 / denominator)


def megabytes(bound: int) -> Target:
    return Target(f"{bound} MB or less", bound, on_ratio=False)


@dataclass(frozen=True)
class Row:
    key: str
    title: str
    unit: str
    target: Target | None = None
    # The peer is Spark Thrift Server, unless this names a figure taken alongside Foxtail's.
    peer_key: str | None = None


EMBEDDED_ROWS = [
    Row("start", "Process start to first answer", "s", fraction(20)),
    Row("connect", "Warm open and close", "ms", fraction(10)),
    Row("select", "Warm `SELECT 1`", "ms", fraction(10)),
    Row("job", "Warm query of one computed row", "ms"),
    Row("fetch_rate", "JDBC fetch", "rows/s", Target("2.5x or more", 2.5, at_least=True)),
    Row("fetch_cpu", "JDBC fetch, server CPU", "s", fraction(8)),
    Row("polling_rate", "JDBC fetch with a status call per row", "rows/s"),
    Row("polling_cpu", "JDBC fetch with a status call per row, server CPU", "s"),
    Row(
        "flight_rate",
        "Flight SQL fetch, bare DuckDB's Arrow export as the peer",
        "rows/s",
        Target("0.5x or more", 0.5, at_least=True),
        "flight_rate_duckdb",
    ),
    Row("flight_cpu", "Flight SQL fetch, CPU with the client's", "s", None, "flight_cpu_duckdb"),
    Row("idle", "Idle memory, gateway", "MB", megabytes(60)),
    Row("idle_total", "Idle memory, with an engine", "MB"),
    Row("sessions", "Memory with many sessions, gateway", "MB", megabytes(500)),
    Row("sessions_total", "Memory with many sessions, with the engine", "MB"),
    Row("stream", "Peak gateway memory while streaming", "MB", megabytes(200)),
    Row("stream_growth", "Its growth after the first fifth", "MB", megabytes(20)),
    Row("tpch", "TPC-H", "s"),
    Row(
        "tpch", "TPC-H, bare DuckDB as the peer", "s", Target("1.15x or less", 1.15), "tpch_duckdb"
    ),
]

WITHIN_A_TENTH = Target("1.1x or less", 1.1)

SPARK_ROWS = [
    Row("start", "Process start to first answer", "s", Target("0.7x or less", 0.7)),
    Row("warm_start", "First answer from a warm engine, beside that", "s", fraction(15)),
    Row("connect", "Warm open and close", "ms"),
    Row("select", "Warm `SELECT 1`", "ms", Target("1x or less", 1)),
    Row("job", "Warm query of one computed row", "ms"),
    Row("fetch_rate", "JDBC fetch", "rows/s", Target("2x or more", 2, at_least=True)),
    Row("fetch_cpu", "JDBC fetch, server CPU", "s"),
    Row("connect_small", "PySpark, a small query", "ms", WITHIN_A_TENTH, "connect_small_direct"),
    Row("connect_large", "PySpark, `toArrow`", "ms", WITHIN_A_TENTH, "connect_large_direct"),
    Row(
        "big_rate",
        "Ten times the heap, beside in memory",
        "MB/s",
        Target("0.5x or more", 0.5, at_least=True),
        "big_rate_in_memory",
    ),
    Row("big_driver", "Its peak memory, driver", "MB"),
    Row("big_driver_growth", "Its growth after the first fifth, driver", "MB"),
    Row("big_gateway", "Its peak memory, gateway", "MB"),
    Row("big_gateway_growth", "Its growth after the first fifth, gateway", "MB"),
]


def table(rows: list[Row], own: Figures, spark: Figures, *, judge: bool) -> str:
    """Has a line for each figure in `own`. The targets hold only at full size, hence `judge`."""
    lines = [["Measure", "Peer", "Foxtail", "Ratio", "Target", "Result"]]
    for row in rows:
        if (figure := own.get(row.key)) is None:
            continue
        peer = own[row.peer_key] if row.peer_key else spark.get(row.key)
        ratio = figure / peer if peer else None
        lines.append(
            [
                row.title,
                "" if peer is None else _quantity(peer, row.unit),
                _quantity(figure, row.unit),
                "" if ratio is None else _ratio(ratio),
                row.target.text if row.target else "",
                row.target.verdict(figure, ratio) if row.target and judge else "",
            ]
        )
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _quantity(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def _ratio(ratio: float) -> str:
    return f"1/{1 / ratio:.1f}" if 0 < ratio < 0.5 else f"{ratio:.2f}x"
