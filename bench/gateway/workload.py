"""What the measures share: their sizes, their data folder, and the check of an answer."""

from dataclasses import dataclass
from pathlib import Path

# By the keys of the rows in report.py.
type Figures = dict[str, float]


@dataclass(frozen=True)
class Sizes:
    runs: int  # Of each long measure.
    calls: int  # Of each short one, after as many to warm up.
    fetch_rows: int
    flight_rows: int
    sessions: int
    stream_bytes: int
    tpch_scale_factor: float

    def __str__(self) -> str:
        return (
            f"{self.fetch_rows:,} rows fetched, {self.flight_rows:,} over Flight SQL,"
            f" {self.sessions:,} sessions, {self.stream_bytes / 1e9:g} GB streamed,"
            f" TPC-H at scale factor {self.tpch_scale_factor:g}"
        )


FULL = Sizes(
    runs=3,
    calls=300,
    fetch_rows=2_000_000,
    flight_rows=20_000_000,
    sessions=5_000,
    stream_bytes=5 * 10**9,
    tpch_scale_factor=1,
)
QUICK = Sizes(
    runs=1,
    calls=5,
    fetch_rows=20_000,
    flight_rows=200_000,
    sessions=50,
    stream_bytes=10**8,
    tpch_scale_factor=0.01,
)


@dataclass(frozen=True)
class Workload:
    """Each Parquet file in `data` is a table on both servers."""

    sizes: Sizes
    data: Path

    def __post_init__(self) -> None:
        self.data.mkdir()


class WrongAnswerError(Exception):
    pass


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise WrongAnswerError(f"{what}: got {actual}, expected {expected}")
