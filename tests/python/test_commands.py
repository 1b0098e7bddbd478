"""The CLI, called in-process, so any exception but SystemExit fails the test. test_wheel.py covers `build`."""

import csv
import hashlib
import json
import shlex
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sparkwasm
from sparkwasm import cli
from sparkwasm.cli import doctor

PEOPLE = [{"zip": "007", "name": 'Zoë "Z"\nÅs'}, {"zip": "2026-01-01", "name": None}, {"zip": "", "name": ""}]


@pytest.fixture
def run_cli(tmp_path, monkeypatch, capfd, build_guest):
    """Returns a function that runs a command line in an empty directory and returns its stdout."""
    monkeypatch.chdir(tmp_path)

    def run_command_line(command_line):
        cli.main(shlex.split(command_line.replace("PROBE", build_guest("probe"))))
        return capfd.readouterr().out

    return run_command_line


def get_cli_error(run_cli, command_line):
    """Returns the SystemExit message, which Python would print to stderr before exiting with status 1."""
    with pytest.raises(SystemExit) as exc_info:
        run_cli(command_line)
    assert exc_info.value.code.startswith("sparkwasm: ")
    return exc_info.value.code


def parse_json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize(
    ("command_line", "exit_status", "substring"),
    [
        ("--version", 0, sparkwasm.__version__),
        ("--help", 0, "doctor"),
        ("run --help", 0, "--input"),
        ("", 2, "usage"),
        ("compile", 2, "invalid choice"),
        ("run m f --config key", 2, "NAME=VALUE"),
        ("run m f --encoding none", 2, "unknown encoding"),
        ("run m f --encoding base64", 2, "not a text encoding"),
        ("run m f --skip-lines -1", 2, "non-negative"),
        ("run m f --delimiter ab", 2, "one ASCII character"),
    ],
)
def test_usage(run_cli, capfd, command_line, exit_status, substring):
    with pytest.raises(SystemExit) as exc_info:
        run_cli(command_line)
    assert exc_info.value.code == exit_status
    assert substring in capfd.readouterr()[bool(exit_status)]


@pytest.mark.parametrize(
    ("command_line", "expected_output"),
    [
        ("builtin:examples initials 'Ada Lovelace'", "AL"),
        ("builtin:examples add_one -5", "-4"),
        ("builtin:examples add_one 3000000000", "3000000001"),
        ("builtin:examples add_one NULL", "null"),
        ("builtin:examples shout -- -x", "-X!"),
        ("builtin:examples greet --config greeting=Hej Ada", "Hej, Ada!"),
        ("builtin:examples sum_of_arrays [1,2] [0.5,1]", "4.5"),
        ("builtin:examples geometric_mean 1 null 1", "1.0"),
        ("builtin:examples words 'a é'", '{"position": 0, "word": "a"}\n{"position": 1, "word": "é"}'),
        ("PROBE try_quotient 1 0", "null"),
        ("PROBE same_double nan", '"NaN"'),
        ("PROBE same_money 1.5", '"1.50"'),
        ("PROBE same_timestamp 2026-01-02T03:04:05+01:00", '"2026-01-02T02:04:05+00:00"'),
        ("PROBE same_map '{\"a\": 1}'", '{"a": 1}'),
    ],
)
def test_one_call(run_cli, command_line, expected_output):
    assert run_cli(f"run {command_line}") == expected_output + "\n"


@pytest.mark.parametrize(
    ("command_line", "expected_error"),
    [
        ("run absent.wasm f", "no such file"),
        ("run PROBE absent", "no function `absent`"),
        ("run PROBE quotient 1", "cannot take 1 argument."),
        ("run PROBE quotient 1 one", "'one' for `b`"),
        ("run PROBE quotient 1 0", "division by zero"),
        ("run PROBE panicking_quotient 1 0", "divide by zero"),
        ("run PROBE same_map '{\"a\": 1.5}'", "truncated"),
        ("run PROBE same_floats [1,", "not JSON"),
        ("run PROBE same_string \udcff", "an argument"),
        ("run PROBE repeat_string x 20000000 --memory 8m", "memory"),
        ("run PROBE concat_strings a b --limit config=1", "no option"),
        ("run PROBE concat_strings a b -o out.csv", "needs --input"),
        ("run PROBE concat_strings a b -i absent.csv", "no such file"),
        ("run PROBE concat_strings a b -i absent", "no such file"),
        ("run PROBE concat_strings a b -i a.xlsx", "must end in"),
        (f"inspect {__file__}", "not WebAssembly"),
        ("build absent", "no directory"),
        ("build", "cargo could not"),
        ("new 'my module'", "cannot be named"),
        (f"new {Path(__file__).parent}", "already exists"),
    ],
)
def test_a_failure_names_its_cause(run_cli, command_line, expected_error):
    assert expected_error in get_cli_error(run_cli, command_line)


@pytest.mark.parametrize("output_format", ["parquet", "csv", "jsonl"])
@pytest.mark.parametrize("input_format", ["parquet", "csv", "ndjson"])
def test_files_keep_their_columns(run_cli, input_format, output_format):
    getattr(pl.DataFrame(PEOPLE), f"write_{input_format}")(f"in.{input_format}")
    run_cli(f"run PROBE concat_strings -i in.{input_format} -o out.{output_format} Name \"'!'\"")
    output_table = {"parquet": pl.read_parquet, "csv": pl.read_csv, "jsonl": pl.read_ndjson}[output_format](
        f"out.{output_format}"
    )
    assert output_table.to_dicts() == [
        {**row, "concat_strings": None if row["name"] is None else row["name"] + "!"} for row in PEOPLE
    ]


def test_aggregates_and_table_functions_on_a_file(run_cli):
    Path("in.jsonl").write_text('{"n": 2, "s": "a b"}\n\n{"n": 8}\n')
    assert parse_json_lines(run_cli("run PROBE total n -i in.jsonl")) == [{"total": 10}]
    assert [row["repeat_string"] for row in parse_json_lines(run_cli("run PROBE repeat_string s n -i in.jsonl"))] == [
        "a ba b",
        None,
    ]
    words = [{"n": 2, "s": "a b", "words": {"position": position, "word": word}} for position, word in enumerate("ab")]
    assert parse_json_lines(run_cli("run builtin:examples words s -i in.jsonl")) == words


def test_a_file_of_many_batches_or_none(run_cli):
    for count in (40_000, 0):
        pq.write_table(pa.table({"n": pa.array(range(count), pa.int32())}), "in.parquet")
        run_cli("run builtin:examples add_one n -i in.parquet -o out.parquet")
        assert pq.read_table("out.parquet")["add_one"].to_pylist() == list(range(1, count + 1))
        assert parse_json_lines(run_cli("run PROBE total n -i in.parquet")) == [{"total": sum(range(count)) or None}]


@pytest.mark.parametrize(("encoding", "option"), [("utf-8-sig", ""), ("utf-16", "--encoding utf-16")])
def test_a_byte_order_mark_and_pandas_integers(run_cli, encoding, option):
    Path("in.tsv").write_text("n\tm\n3.0\t\n", encoding)
    assert parse_json_lines(run_cli(f"run PROBE same_int n -i in.tsv {option}")) == [
        {"n": "3.0", "m": None, "same_int": 3}
    ]


def test_a_spreadsheets_csv(run_cli):
    Path("in.csv").write_bytes("name;n\r\nZoë, Å; 2\r\n".encode("cp1252"))
    assert "--encoding" in get_cli_error(run_cli, "run PROBE repeat_string name n -i in.csv --delimiter ';'")
    run_cli("run PROBE repeat_string name n -i in.csv --delimiter ';' --encoding cp1252 -o out.csv")
    assert list(csv.reader(Path("out.csv").read_text("utf-8").splitlines()))[1] == ["Zoë, Å", " 2", "Zoë, Å" * 2]


@pytest.mark.parametrize(
    ("function", "json_value", "expected_result"),
    [
        ("same_money", "1234567.89", "1234567.89"),
        ("same_string", "0.10000000000000000000001", "0.10000000000000000000001"),
        ("same_int", "1e3", 1000),
        ("same_floats", "[1, 0.5]", [1.0, 0.5]),
    ],
)
def test_a_json_number_is_parsed_as_the_parameter_type(run_cli, function, json_value, expected_result):
    Path("in.jsonl").write_text(f'{{"n": {json_value}}}\n')
    assert parse_json_lines(run_cli(f"run PROBE {function} n -i in.jsonl"))[0][function] == expected_result


@pytest.mark.parametrize("function", ["same", "same_rust_decimal"])
def test_an_inferred_argument_type_covers_every_batch(run_cli, function):
    Path("in.csv").write_text("n\n" + "1\n" * 20_000 + "10.25")
    run_cli(f"run PROBE {function} n -i in.csv -o out.parquet")
    assert pq.read_table("out.parquet")[function].to_pylist() == [1] * 20_000 + [10.25]


def test_a_json_string_stays_a_string_for_a_parameter_of_any_type(run_cli):
    Path("in.jsonl").write_text('{"a": "1", "b": "1"}\n{"a": "x", "b": 2}\n')
    assert [row["same"] for row in parse_json_lines(run_cli("run PROBE same a -i in.jsonl"))] == ["1", "x"]
    assert "both strings and values of another type" in get_cli_error(run_cli, "run PROBE same b -i in.jsonl")


@pytest.mark.parametrize(
    ("name", "content", "expected_error"),
    [
        ("in.csv", "n\n1\n0\n", "division by zero"),
        ("in.csv", 'n\n"1,5"\n', "column 'n' for `b`"),
        ("in.csv", "a:n\n1:2\n", "--delimiter"),
        ("in.csv", "n,a\n1\n", "line 2 of in.csv has 1 field"),
        ("in.csv", "n,a,a\n1,2,3\n", "more than one column is named 'a'"),
        ("in.jsonl", '{"n": 1}\n{"n"\n', "line 2"),
        ("in.jsonl", '{"n": 1}\n{"n": "x"}\n', "column 'n' for `b` in row 2"),
        ("in.jsonl", '{"n": 1.5}\n', "truncated"),
        ("in.parquet", "text", "in.parquet"),
    ],
)
def test_an_invalid_input_file_leaves_the_output_unchanged(run_cli, name, content, expected_error):
    Path(name).write_text(content)
    Path("out.jsonl").write_text("before")
    assert expected_error in get_cli_error(run_cli, f"run PROBE quotient 1 n -i {name} -o out.jsonl")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {name: content, "out.jsonl": "before"}


def test_inspect(run_cli, build_guest):
    description = json.loads(run_cli("inspect --json PROBE"))
    assert description["sha256"] == hashlib.sha256(Path(build_guest("probe")).read_bytes()).hexdigest()
    functions = {function["name"]: function for function in description["functions"]}
    assert (functions["total"]["kind"], functions["total"]["docs"]) == ("aggregate", "As `sum`.")
    assert functions["increment_counter"]["volatile"]
    text = run_cli("inspect PROBE")
    assert all(
        part in text
        for part in [
            description["sha256"],
            "concat_strings" + functions["concat_strings"]["signature"],
            *description["imports"],
        ]
    )


def test_doctor_suggests_a_fix_for_each_problem(run_cli, capfd, monkeypatch):
    assert [line.split()[0] for line in run_cli("doctor").splitlines()] == ["ok"] * 5
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("JAVA_HOME", "absent")
    assert "3 of 5" in get_cli_error(run_cli, "doctor")
    output = capfd.readouterr().out
    assert all(fix in output for fix in ["rustup.rs", "rustup target add", "point JAVA_HOME"])
    assert "cargo is not on the PATH" in get_cli_error(run_cli, "build")


@pytest.mark.parametrize(
    ("spark_version", "java_version", "expected_error"),
    [
        ("3.5.10", "1.8.0", None),
        ("3.5.10", "25.0.3", "too new for Spark 3.5.10"),
        ("4.0.6", "11.0.2", "too old for Spark 4.0.6"),
        ("4.0.6", "21.0.1", None),
        ("4.1.4", "25.0.3", "too new for Spark 4.1.4, which runs on Java 17 to 21"),
        ("4.3.0", "25.0.3", None),
        ("4.3.0", "26", "too new"),
    ],
)
def test_doctor_checks_the_java_range_of_each_spark_version(
    monkeypatch, tmp_path, spark_version, java_version, expected_error
):
    launcher = tmp_path / "bin/java"
    launcher.parent.mkdir()
    launcher.write_text(f"#!/bin/sh\necho 'openjdk version \"{java_version}\"' >&2\n")
    launcher.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setattr(doctor, "get_spark_version", lambda: spark_version)
    if expected_error is None:
        assert doctor.check_java() == java_version
    else:
        with pytest.raises(sparkwasm.Error, match=expected_error):
            doctor.check_java()
