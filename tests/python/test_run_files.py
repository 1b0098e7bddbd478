"""`sparkwasm run --input` on files from spreadsheets and other tools. test_run_spark_files.py covers Spark's."""

import bz2
import csv
import datetime
import gzip
import json
import shlex
import tracemalloc
import zlib
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sparkwasm import cli
from sparkwasm.cli.tables import csv_reader, csv_records, json_reader

CLEAN_CSV = "id,name\n007,Ada\n2,Zoë\n"
CLEAN_JSON = '{"id": "007", "name": "Ada"}\n{"id": "2", "name": "Zoë"}\n'
CLEAN_RESULT = [{"id": "007", "name": "Ada", "shout": "ADA!"}, {"id": "2", "name": "Zoë", "shout": "ZOË!"}]
SPARK_PART_NAME = "part-00000-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f-c000.csv"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def two_row_batches(monkeypatch):
    for module in (csv_reader, json_reader):
        monkeypatch.setattr(module, "MAX_BATCH_ROWS", 2)


def write_files(contents):
    for name, content in contents.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pa.Table):
            pq.write_table(content, name)
        else:
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def run_examples(arguments):
    cli.main(["run", "builtin:examples", *shlex.split(arguments)])


def get_rows(arguments):
    run_examples(f"{arguments} -o out.jsonl")
    return [json.loads(line) for line in Path("out.jsonl").read_bytes().splitlines()]


def get_error(arguments):
    with pytest.raises(SystemExit) as exc_info:
        get_rows(arguments)
    assert not Path("out.jsonl").exists()
    return exc_info.value.code


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("in.csv", CLEAN_CSV.replace(",", ";"), ""),
        ("in.csv", CLEAN_CSV.replace(",", "\t"), ""),
        ("in.csv", CLEAN_CSV.replace(",", "|"), ""),
        ("in.csv", '"id";"name"\r\n"007";"Ada"\r\n"2";"Zoë"', ""),
        ("in.csv", CLEAN_CSV.replace("\n", "\r"), ""),
        ("in.csv", "  \nid,name\n007,Ada\n   \n\t\n2,Zoë\n ", ""),
        ("in.csv", ",\nid,name\n,\n007,Ada\n , \n,,,\n2,Zoë\n,\n", ""),
        ("in.csv", ";\nid;name\n007;Ada\n;\n2;Zoë\n", ""),
        ("in.csv", CLEAN_CSV.encode("utf-16"), "--encoding utf-16"),
        ("in.csv", 'The "best\n\n' + CLEAN_CSV, "--skip-lines 2"),
        ("in.csv.gz", gzip.compress(CLEAN_CSV[:12].encode()) + gzip.compress(CLEAN_CSV[12:].encode()), ""),
        ("in.csv.bz2", bz2.compress(CLEAN_CSV.encode()), ""),
        ("in.csv.deflate", zlib.compress(CLEAN_CSV.encode()), ""),
        ("in.csv.zst", pa.compress(CLEAN_CSV.encode(), "zstd", asbytes=True), ""),
        ("in.jsonl.gz", gzip.compress(CLEAN_JSON.encode()), ""),
        ("in.jsonl", "\ufeff" + CLEAN_JSON.replace("\n", " \r\n \r\n"), ""),
        ("in.jsonl", CLEAN_JSON.encode("utf-16"), "--encoding utf-16"),
    ],
    ids=lambda value: "compressed" if isinstance(value, bytes) else None,
)
def test_a_variant_gives_the_result_of_the_clean_file(name, content, flags):
    write_files({name: content})
    assert get_rows(f"shout name -i {name} {flags}") == CLEAN_RESULT


@pytest.mark.parametrize(
    ("name", "content", "expected_substrings"),
    [
        ("in.csv", 'id,name\n1,"a\nb"\n2,"Ada\n3,Max\n', ["line 4 of in.csv", "never closed"]),
        ("in.csv", 'id,name\n1,"Ada\n2,Max\n3,"Zoë"\n', ["line 2 of in.csv", "not closed", "line 4"]),
        ("in.csv", 'id,name\n1,"say \\"hi\\""\n', ["line 2 of in.csv", '\\"', "--escape '\\'"]),
        ("in.csv", 'id,name\n1,"a\\",b"\n', ["line 2 of in.csv", "--escape '\\'"]),
        ("in.csv", "1,Ada\n2,Max\n", ["--no-header"]),
        ("in.csv", CLEAN_CSV.encode("utf-16"), ["--encoding", "utf-16"]),
        ("in.csv", CLEAN_CSV.encode("utf-16-le"), ["--encoding", "utf-16"]),
        ("in.csv", "id,name\n1,a\n".encode("utf-16-be"), ["--encoding", "utf-16"]),
        ("in.jsonl", '{"name": "a"}'.encode("utf-16-le"), ["--encoding", "utf-16"]),
        ("in.csv", "Staff\n\n" + CLEAN_CSV, ["line 3", "--skip-lines 2"]),
        ("in.csv", "Staff, 2026\nid;name\n1;Ada\n", ["line 2", "--skip-lines 1"]),
        ("in.csv", "Name\n" + CLEAN_CSV, ["line 2", "--skip-lines"]),
        ("in.csv.gz", gzip.compress(CLEAN_CSV.encode())[:-12], ["in.csv.gz", "Truncated"]),
        ("in.csv.snappy", "", ["snappy block format"]),
    ],
    ids=lambda value: "binary" if isinstance(value, bytes) else None,
)
def test_an_error_names_the_cause(name, content, expected_substrings):
    write_files({name: content})
    error = get_error(f"shout name -i {name}")
    assert [substring for substring in expected_substrings if substring not in error] == []
    assert "--delimiter" not in error


def test_an_unclosed_quote_does_not_buffer_the_rest_of_the_file(monkeypatch):
    monkeypatch.setattr(csv_records, "MAX_FIELD_CHARACTERS", 100)
    write_files({"in.csv": 'id,name\n1,"Ada\n' + "2,Max\n" * 100 + '"\n'})
    assert "line 2 of in.csv has a quote that is never closed" in get_error("shout name -i in.csv")


@pytest.mark.parametrize(
    ("content", "column", "expected_row"),
    [
        ("name,a;b;c\nx,1;2;3\n", "name", {"name": "x", "a;b;c": "1;2;3"}),
        ("name;price, EUR\nx;1,5\n", "name", {"name": "x", "price, EUR": "1,5"}),
        ("a;b\nx\n", "'a;b'", {"a;b": "x"}),
        ('name,path\nx,"C:\\\\a\\"\n', "name", {"name": "x", "path": "C:\\\\a\\"}),
        ("a,name\n\ufeff,x\n", "name", {"a": "\ufeff", "name": "x"}),
    ],
)
def test_separators_and_backslashes_in_values_are_data(content, column, expected_row):
    write_files({"in.csv": content})
    assert get_rows(f"shout {column} -i in.csv") == [expected_row | {"shout": "X!"}]


def test_an_ambiguous_file_without_a_header_needs_flags():
    write_files({"escape.csv": 'x,"a,\\\\"\n', "delimiter.csv": "x;1,5\ny;2,5\n"})
    assert "--escape" in get_error("shout _c0 -i escape.csv --no-header")
    assert "--delimiter" in get_error("shout _c0 -i delimiter.csv --no-header")
    assert get_rows("shout _c0 -i escape.csv --no-header --escape '\\'")[0]["_c1"] == "a,\\"
    assert get_rows("shout _c0 -i escape.csv --no-header --escape '\"'")[0]["_c1"] == "a,\\\\"
    assert get_rows("shout _c0 -i delimiter.csv --no-header --delimiter ';'")[0]["_c1"] == "1,5"


def test_empty_rows_are_skipped_with_a_warning_unless_kept(capfd):
    content = 'id,name\n,\n"",""\n'
    write_files({"in.csv": content, SPARK_PART_NAME: content, "single.csv": "name\n\na\n"})
    nulls, empty_strings = dict.fromkeys(["id", "name", "shout"]), {"id": "", "name": "", "shout": "!"}
    assert get_rows("shout name -i in.csv") == [empty_strings]
    assert "skipped 1 empty row; --keep-empty-rows" in capfd.readouterr().err
    assert get_rows("shout name -i in.csv --keep-empty-rows") == [nulls, empty_strings]
    assert get_rows(f"shout name -i {SPARK_PART_NAME}") == [nulls, empty_strings]
    assert [row["name"] for row in get_rows("shout name -i single.csv --keep-empty-rows")] == [None, "a"]
    assert capfd.readouterr().err == ""


def test_spaces_after_delimiters_are_kept_with_a_warning(capfd):
    write_files({"in.csv": "id, name\n1, a\n"})
    assert get_rows("shout name -i in.csv") == [{"id": "1", " name": " a", "shout": " A!"}]
    assert "a space follows each delimiter" in capfd.readouterr().err


JSON_LINES = [
    '{"name":"a","long":0.12345678901234567890123,"big":12345678901234567890,"mixed":1,"list":[{"x":1}]}',
    '{"mixed":"x","long":1.10,"name":"b","list":[],"double":0.5,"object":{}}',
    '{"name":"c","mixed":{"y":[1e99999999999999999999]},"big":-1,"double":2,"list":[{"z":true},null]}',
]


@pytest.mark.usefixtures("two_row_batches")
def test_json_fields_pass_through_verbatim():
    lines = [*JSON_LINES, '{"name":"d","a":"\\ud800","a":-0.0}']
    write_files({"in.jsonl": "\n".join([*lines, "{ }"])})
    run_examples("shout name -i in.jsonl -o out.jsonl")
    expected = [f'{line[:-1]}, "shout": "{letter}!"}}' for line, letter in zip(lines, "ABCD", strict=True)]
    assert Path("out.jsonl").read_text().splitlines() == [*expected, '{"shout": null}']


@pytest.mark.usefixtures("two_row_batches")
def test_json_fields_keep_their_values_in_parquet_and_csv(capfd):
    write_files({"in.jsonl": "\n".join(JSON_LINES)})
    run_examples("shout name -i in.jsonl -o out.parquet")
    assert pq.read_table("out.parquet").drop_columns(["name", "shout"]).to_pydict() == {
        "long": [Decimal("0.12345678901234567890123"), Decimal("1.1"), None],
        "big": [12345678901234567890, None, -1],
        "mixed": ["1", "x", '{"y": [1e99999999999999999999]}'],
        "list": [[{"x": 1, "z": None}], [], [{"x": None, "z": True}, None]],
        "double": [None, 0.5, 2.0],
        "object": [None, "{}", None],
    }
    assert "the field 'mixed'" in capfd.readouterr().err
    run_examples("shout name -i in.jsonl -o out.csv.gz")
    with gzip.open("out.csv.gz", "rt") as file:
        assert [(row["long"], row["big"], row["mixed"]) for row in csv.DictReader(file)] == [
            ("0.12345678901234567890123", "12345678901234567890", "1"),
            ("1.10", "", "x"),
            ("", "-1", '{"y": [1e99999999999999999999]}'),
        ]


def test_a_duplicate_json_key_is_not_dropped():
    write_files({"in.jsonl": '{"name": "a", "n": 1, "n": 2}'})
    with pytest.raises(SystemExit, match=r"line 1 of in\.jsonl has the key 'n' more than once"):
        run_examples("shout name -i in.jsonl -o out.csv")


@pytest.mark.usefixtures("two_row_batches")
def test_later_batches_count_for_names_and_row_numbers():
    write_files({"in.jsonl": '{}\n{}\n{"n": 1, "Add_One": 0}\n', "in.csv": "n\n1\n2\n3\n1.000\n"})
    assert "column 'n' for `value` in row 4: '1.000'" in get_error("add_one n -i in.csv")
    assert [row["add_one_"] for row in get_rows("add_one n -i in.jsonl")] == [None, None, 2]


@pytest.mark.parametrize(("suffix", "content"), [("csv", CLEAN_CSV), ("jsonl", CLEAN_JSON)])
def test_a_directory_is_read_with_its_partition_columns(suffix, content):
    write_files(
        {
            "in/_SUCCESS": "",
            "in/_temporary/0/part-0.csv": "junk",
            f"in/n=1/code=007/.part-0.{suffix}.crc": b"\xff",
            f"in/n=1/code=007/part-0.{suffix}": "",
            f"in/n=1/code=007/part-1.{suffix}.gz": gzip.compress(content.encode()),
            f"in/n=__HIVE_DEFAULT_PARTITION__/code=a%2Fb+c/part-0.{suffix}": content,
        }
    )
    partitions = [{"n": 1, "code": "007"}, {"n": None, "code": "a/b+c"}]
    assert get_rows("shout name -i in") == [row | partition for partition in partitions for row in CLEAN_RESULT]
    assert [row["add_one"] for row in get_rows("add_one n -i in")] == [2, 2, None, None]


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_empty_parts_give_no_rows(capfd, suffix):
    write_files({f"in/part-0.{suffix}": ""})
    assert get_rows("shout name -i in") == []
    assert get_rows("geometric_mean n -i in") == [{"geometric_mean": None}]
    assert "the input has no rows" in capfd.readouterr().err


def test_parquet_parts_are_merged_by_column_name():
    write_files({"in/empty.parquet": ""})
    write_files({"in/0.parquet": pa.table({"name": ["a"]}), "in/1.parquet": pa.table({"n": [1], "name": ["b"]})})
    assert get_rows("shout name -i in") == [
        {"name": "a", "n": None, "shout": "A!"},
        {"name": "b", "n": 1, "shout": "B!"},
    ]


@pytest.mark.parametrize(
    ("contents", "expected_error"),
    [
        ({"in/_SUCCESS": ""}, "no part files"),
        ({"in/0.csv": CLEAN_CSV, "in/1.json": CLEAN_JSON}, "different formats"),
        ({"in/0.csv": CLEAN_CSV, "in/a=1/0.csv": CLEAN_CSV}, "different partition keys"),
        ({"in/0.csv": CLEAN_CSV, "in/old/0.csv": CLEAN_CSV}, "in/old is not a key=value partition"),
        ({"in/0.csv": CLEAN_CSV, "in/1.csv": "name,id\nMax,3\n"}, "the header of in/1.csv"),
        ({"in/0.parquet": pa.table({"name": ["a"]}), "in/_delta_log/0.json": "{}"}, "a Delta table"),
        ({"in/0.parquet": pa.table({"name": ["a"]}), "in/1.parquet": pa.table({"name": [1]})}, "in/1.parquet"),
        ({"in/0.parquet": pa.table({"name": ["a"]}), "in/1.parquet": "PAR1"}, "cannot read in/1.parquet"),
    ],
)
def test_an_inconsistent_directory_is_rejected(contents, expected_error):
    write_files(contents)
    assert expected_error in get_error("shout name -i in")


@pytest.mark.parametrize(
    "timestamps",
    [
        pa.array([datetime.datetime(9999, 12, 31), datetime.datetime(1, 1, 1)], pa.timestamp("us", "UTC")),
        pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "UTC")),
    ],
    ids=["range", "nanoseconds"],
)
def test_int96_from_another_writer_keeps_its_range_and_precision(timestamps):
    table = pa.table({"name": ["a", "b"], "time": timestamps})
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    run_examples("shout name -i in.parquet -o out.parquet")
    assert pq.read_table("out.parquet")["time"].combine_chunks().equals(timestamps)


def test_int96_with_both_nanoseconds_and_distant_years_is_rejected():
    distant = pa.array([datetime.datetime(9999, 12, 31)], pa.timestamp("us"))
    table = pa.table({"name": ["a"], "distant": distant, "precise": pa.array([1], pa.timestamp("ns"))})
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True)
    assert "INT96 timestamps with nanoseconds" in get_error("shout name -i in.parquet")


@pytest.mark.parametrize(("name", "line"), [("in.csv", "name,{}\n"), ("in.jsonl", '{{"name": "a", "b": "{}"}}\n')])
def test_text_is_streamed(monkeypatch, name, line):
    for module in (csv_reader, json_reader):
        monkeypatch.setattr(module, "MAX_BATCH_CHARACTERS", 100_000)
    peak_sizes = []
    for row_count in (400, 4000):
        write_files({name: line.format("x" * 1000) * row_count})
        tracemalloc.start()
        try:
            run_examples(f"shout name -i {name} -o out.parquet")
            peak_sizes.append(tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
    # The larger file has 3.6 MB more text.
    assert peak_sizes[1] < peak_sizes[0] + 500_000


def test_an_aggregate_keeps_no_batch_after_its_update(local_examples):
    (variant,) = [it for it in local_examples._variants if it.name == "geometric_mean"]
    allocated_sizes = []

    def generate_batches():
        for number in [2.0, 8.0] * 10:
            allocated_sizes.append(pa.total_allocated_bytes())
            yield [(pa.repeat(number, 100_000), False)]

    assert local_examples._aggregate_batches(variant, generate_batches()).to_pylist() == [pytest.approx(4)]
    assert max(allocated_sizes) - min(allocated_sizes) < 2_000_000
