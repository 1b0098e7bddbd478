"""Each module has a `run_section` that returns one block of docs/performance.md."""
