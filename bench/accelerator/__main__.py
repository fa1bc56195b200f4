"""Compares stock Spark, Comet, Foxtail's accelerator and bare DuckDB on the same files."""

import argparse

from bench.accelerator import memory, suites, warm

SUITES = {"tpch": suites.tpch, "tpcds": suites.tpcds}
PEERS = ["Spark", "Comet", "DuckDB"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench accelerator", description=__doc__)
    parser.add_argument("--suite", choices=SUITES, help="all of its queries, not a few warm ones")
    parser.add_argument("--peers", choices=PEERS, nargs="*", default=PEERS, help="for a suite")
    parser.add_argument("--scale-factor", type=float, default=10)
    parser.add_argument("--rows", type=int, default=50_000_000, help="for the next_day query")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--memory", action="store_true", help="TPC-H in an executor of 3 GB")
    args = parser.parse_args()
    if args.memory:
        memory.report(suites.tpch(args.scale_factor))
        return
    if args.suite is None:
        warm.compare(args.scale_factor, args.rows, args.runs)
        return
    if args.suite == "tpcds" and "Spark" not in args.peers:
        parser.error("the answers to TPC-DS are Spark's, so it must be among the peers")
    suite = SUITES[args.suite](args.scale_factor)
    contenders = [*(peer for peer in PEERS if peer in args.peers), "Foxtail"]
    print(suites.report({name: suites.medians(name, suite, args.runs) for name in contenders}))
    suite.exit_if_wrong()


if __name__ == "__main__":
    main()
