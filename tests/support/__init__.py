"""What the tests and the benchmarks share: servers to start, and clients to drive them."""
