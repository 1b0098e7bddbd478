"""The benchmark. `make bench` runs it, and docs/performance.md describes the method."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
