"""The cost of passing each type to a module and back: a wasm identity function compared with a Scala one."""

import sparkwasm

from .. import harness, report

NUMBER = "abs(hash(id))"


def build_array_sql(count: int, item: str) -> str:
    return f"transform(sequence(1, {count}), n -> {item})"


def build_string_sql(length: int) -> str:
    return f"substr(repeat(sha2(string(id), 256), {length // 64 + 1}), 1, {length})"


def build_map_sql(count: int) -> str:
    return f"map_from_arrays({build_array_sql(count, 'string(n)')}, {build_array_sql(count, 'id + n')})"


def build_struct_sql(length: int) -> str:
    return f"named_struct('x', id, 'label', {build_string_sql(length)})"


#: For each type: the identity function, the values, the smallest file's row count, and the consuming aggregate.
TYPES = {
    "BOOLEAN": ("boolean", f"{NUMBER} % 2 = 0", 500_000, "count_if({})"),
    "INT": ("int", NUMBER, 500_000, "max({})"),
    "BIGINT": ("bigint", "xxhash64(id)", 500_000, "max({})"),
    "DOUBLE": ("double", f"{NUMBER} / 7", 500_000, "max({})"),
    "DECIMAL(38,10)": ("wide", f"CAST({NUMBER} / 8 AS DECIMAL(38, 10))", 50_000, "count_if({} > 1000)"),
    "DATE": ("date", f"date_from_unix_date({NUMBER} % 20000)", 500_000, "max({})"),
    "TIMESTAMP": ("timestamp", f"timestamp_seconds({NUMBER})", 200_000, "max({})"),
    "TIMESTAMP_NTZ": ("ntz", f"CAST(timestamp_seconds({NUMBER}) AS TIMESTAMP_NTZ)", 200_000, "max({})"),
    "INTERVAL YEAR TO MONTH": ("months", f"make_ym_interval(0, {NUMBER})", 500_000, "max(int({}))"),
    "INTERVAL DAY TO SECOND": ("micros", f"make_dt_interval(0, 0, {NUMBER} % 9999999)", 200_000, "max({})"),
    "STRING, 16 bytes": ("string", build_string_sql(16), 200_000, "sum(octet_length({}))"),
    "STRING, 10 kB": ("string", build_string_sql(10_000), 3_000, "sum(octet_length({}))"),
    "BINARY, 16 bytes": ("binary", f"binary({build_string_sql(16)})", 200_000, "sum(length({}))"),
    "BINARY, 10 kB": ("binary", f"binary({build_string_sql(10_000)})", 3_000, "sum(length({}))"),
    "ARRAY<FLOAT>, 4": ("floats", build_array_sql(4, "float(hash(id, n))"), 100_000, "max({}[1])"),
    "ARRAY<FLOAT>, 1,000": ("floats", build_array_sql(1000, "float(hash(id, n))"), 1_000, "max({}[1])"),
    "ARRAY<STRING>, 4": ("strings", build_array_sql(4, "string(hash(id, n))"), 50_000, "sum(length({}[1]))"),
    "ARRAY<STRING>, 1,000": ("strings", build_array_sql(1000, "string(hash(id, n))"), 300, "sum(length({}[1]))"),
    "MAP<STRING, BIGINT>, 4": ("map", build_map_sql(4), 30_000, "max({}['2'])"),
    "MAP<STRING, BIGINT>, 1,000": ("map", build_map_sql(1000), 200, "max({}['2'])"),
    "STRUCT, a 16-byte &str": ("borrowed_point", build_struct_sql(16), 100_000, "max({}.x)"),
    "STRUCT, a 16-byte String": ("point", build_struct_sql(16), 100_000, "max({}.x)"),
    "STRUCT, a 10 kB String": ("point", build_struct_sql(10_000), 3_000, "max({}.x)"),
}


def run_section() -> str:
    spark = harness.get_spark()
    sparkwasm.register(spark, harness.build_module("tests/guests/probe"))
    rows = []
    for label, (name, values, row_count, aggregate) in TYPES.items():
        # A Scala UDF cannot take a NULL for a case class with a primitive field.
        column = values if name.endswith("point") else f"if(id % 50 = 0, NULL, {values})"
        dataset = harness.ParquetDataset.from_frame(spark.range(row_count).selectExpr(f"{column} AS v"), row_count)
        queries = {
            "wasm": harness.create_select_query(aggregate.format(f"same_{name}(v)")),
            "Scala": harness.create_select_query(aggregate.format(f"scala_same_{name.removeprefix('borrowed_')}(v)")),
        }
        dataset.assert_same_results({"column": harness.create_select_query(aggregate.format("v")), **queries})
        timings = dataset.measure_queries(queries)
        rows.append(
            [f"`{label}`", timings["wasm"], timings["Scala"], report.format_ratio(timings["Scala"] / timings["wasm"])]
        )
        print(*map(report.format_cell, rows[-1]), flush=True)
    return report.format_table(["Scan, ns a row", "wasm", "Scala", "Scala / wasm"], rows)
