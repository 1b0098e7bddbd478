"""The scripts in examples/, and the built-in modules together."""

import hmac
import re
import runpy
import subprocess
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest
from rapidfuzz.distance import Levenshtein

import sparkwasm
from support import ROOT
from support.queries import collect_column, collect_rows


def load_example(name):
    return runpy.run_path(str(ROOT / f"examples/{name}.py"))


def test_built_in_modules_share_a_session(spark):
    session = spark.newSession()
    crates = sorted(crate.name for crate in (ROOT / "guest-udfs/builtin").iterdir())
    names = [function.name for crate in crates for function in sparkwasm.register(session, f"builtin:{crate}")]
    assert len(names) == len(set(names))
    assert set(names) <= set(collect_column(sparkwasm.functions(session)))
    assert not set(names) & set(collect_column(session.sql("SHOW SYSTEM FUNCTIONS")))


def test_record_linkage(spark):
    assert [row[:2] for row in collect_rows(load_example("record_linkage")["run_example"](spark))] == [
        (10, 1),
        (11, 2),
        (12, 4),
    ]


def test_web_logs(spark, user_agents_file, geoip_file):
    *valid_rows, invalid_row = collect_rows(
        load_example("web_logs")["run_example"](spark, user_agents_file, geoip_file)
    )
    assert valid_rows == [
        ("192.0.2.7", "Switzerland", "Firefox", "Linux", "bbc.co.uk", "/cart", None),
        ("2001:db8::1", "Japan", "Mobile Safari", "iOS", None, "/caf%C3%A9", None),
    ]
    assert invalid_row[:-1] == ("203.0.113.9", None, "curl", None, "ada.github.io", None)
    assert "not a valid URL" in invalid_row[-1]


def test_token_chunks(spark, count_gpt2_tokens):
    script = load_example("token_chunks")
    results = script["run_example"](spark).collect()
    for document_id, body in script["DOCUMENTS"]:
        chunks = [row for row in results if row.id == document_id]
        assert "".join(chunk.text for chunk in chunks) == body
        assert chunks[0].document_tokens == count_gpt2_tokens(body)
        assert all(chunk.tokens == count_gpt2_tokens(chunk.text) <= script["CHUNK_TOKENS"] for chunk in chunks)


def test_monthly_sketches(spark, tmp_path):
    script = load_example("monthly_sketches")
    results = {row.user: row for row in script["run_example"](spark, "a key", str(tmp_path)).collect()}
    by_user = script["generate_requests"](spark).toPandas().groupby("email").milliseconds
    assert len(results) == len(by_user) == 3
    for email, latencies in by_user:
        row = results[hmac.digest(b"a key", email.encode(), "sha256").hex()]
        assert row.requests == len(latencies)
        assert [row.median, row.p99] == pytest.approx(np.quantile(latencies, [0.5, 0.99], method="lower"), rel=0.0101)


def test_demo_edits_builds_and_registers_again(tmp_path):
    command = [sys.executable, ROOT / "examples/demo.py", "--rows=300", "--directory", tmp_path]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    orders, customers = (pq.read_table(tmp_path / f"{name}.parquet").to_pylist() for name in ("orders", "customers"))
    pairs = [(a["name"], b["name"]) for a in orders for b in customers if a["town"] == b["town"]]
    before, after = (
        sum(Levenshtein.distance(*pair, processor=processor) <= 2 for pair in pairs) for processor in (None, str.lower)
    )
    assert before < after
    assert list(map(int, re.findall(r"(\d+) matches", output))) == [before, before, after]
    assert "WasmBatch [edit_distance[names@" in output
    assert "edit_distance('ADA', 'Ada') is now 0" in output
