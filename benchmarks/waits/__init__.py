"""The time that users wait. `python -m benchmarks.waits --help` says how to measure it."""
