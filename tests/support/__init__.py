"""Shared test helpers. The fixtures are in the conftest.py files."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
