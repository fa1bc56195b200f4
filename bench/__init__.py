"""Benchmarks. `./dev bench NAME` runs `bench.NAME`."""
