"""Whole suites of queries. Each contender goes through a suite several times, in one process."""

import re
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from bench.accelerator.contenders import started
from tests.support.parquet_views import parquet_views
from tests.support.tpcds import Tpcds
from tests.support.tpch import SPARK_TOLERANCE, Rows, Tpch, difference


@dataclass
class Suite:
    folder: Path
    queries: dict[str, str]
    # A query that has none here takes the first that a Spark gives.
    answers: dict[str, Rows] = field(default_factory=dict)
    has_ties: bool = False  # Whether some ORDER BY leaves the order of rows open.
    wrong: set[str] = field(default_factory=set)

    def check(self, contender: str, name: str, rows: Rows) -> None:
        if self.has_ties:
            rows = sorted(rows, key=str)
        expected = self.answers.setdefault(name, rows)
        if problem := difference(rows, expected, SPARK_TOLERANCE):
            self.wrong.add(f"{contender} has a wrong answer to {name}: {problem}")

    def exit_if_wrong(self) -> None:
        """For the end of a run, so that one answer does not cost an hour's figures."""
        if self.wrong:
            raise SystemExit("\n".join(sorted(self.wrong)))


def tpch(scale_factor: float) -> Suite:
    source = Tpch(scale_factor)
    queries = {f"q{number}": sql for number, sql in source.queries.items()}
    return Suite(source.folder, queries, {f"q{n}": source.run(n) for n in source.queries})


def tpcds(scale_factor: float) -> Suite:
    source = Tpcds(scale_factor)
    return Suite(source.folder, source.queries, has_ties=True)


def in_duckdbs_dialect(sql: str) -> str:
    """It quotes names otherwise, and reserves two words that TPC-DS uses as aliases."""
    return re.sub(r"\) (returns|at),", r') AS "\1",', sql.replace("`", '"'))


def medians(contender: str, suite: Suite, passes: int) -> dict[str, float]:
    """The seconds of each query. The first pass is cold, and a median of three leaves it out."""
    if contender == "DuckDB":
        connection = duckdb.connect(config={"threads": 2, "autoinstall_known_extensions": False})
        connection.execute("SET enable_progress_bar = false")
        for file in suite.folder.iterdir():
            connection.read_parquet(str(file)).create_view(file.stem)
        texts = {name: in_duckdbs_dialect(sql) for name, sql in suite.queries.items()}
        return timed(contender, lambda sql: connection.sql(sql).fetchall(), texts, passes, None)
    with started(contender) as spark, parquet_views(spark, suite.folder):
        return timed(contender, lambda sql: spark.sql(sql).collect(), suite.queries, passes, suite)


def timed(
    contender: str,
    run: Callable[[str], Rows],
    queries: Mapping[str, str],
    passes: int,
    judge: Suite | None,
) -> dict[str, float]:
    seconds: dict[str, list[float]] = {name: [] for name in queries}
    for _ in range(passes):
        for name, sql in queries.items():
            start = time.perf_counter()
            rows = run(sql)
            seconds[name].append(time.perf_counter() - start)
            if judge:
                judge.check(contender, name, rows)
        total = sum(times[-1] for times in seconds.values())
        each = " ".join(f"{name}={times[-1]:.2f}" for name, times in seconds.items())
        print(f"{contender}: a pass took {total:.1f} s: {each}", file=sys.stderr, flush=True)
    return {name: statistics.median(times) for name, times in seconds.items()}


def report(seconds: Mapping[str, Mapping[str, float]]) -> str:
    """A table of each contender's seconds, and for a peer how many times Foxtail's they are."""
    columns = {name: {**times, "Total": sum(times.values())} for name, times in seconds.items()}
    ours = columns["Foxtail"]
    lines = [["Query", *columns], ["---"] * (len(columns) + 1)]
    for query in ours:
        cells = [
            f"{times[query]:.2f} s"
            + ("" if times is ours else f", {times[query] / ours[query]:.2f}x")
            for times in columns.values()
        ]
        lines.append([query, *cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
