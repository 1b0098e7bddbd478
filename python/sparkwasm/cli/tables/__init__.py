"""Reads and writes Parquet, CSV and JSON Lines, a batch at a time."""
