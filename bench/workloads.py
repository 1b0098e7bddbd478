"""The eight workloads, with their Python UDF baselines. The Scala baselines are in `baselines`."""

import hmac
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import h3.api.basic_int as h3
import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import JaroWinkler, Levenshtein
from rapidfuzz.process import cpdist

from . import data

PATTERN = "[a-z0-9.]+@[a-z]+[.][a-z]+"
PATH = "$.user.city"
KEY = "a key for the benchmark"
RESOLUTION = 9


@dataclass(frozen=True)
class Workload:
    name: str
    module: str
    function: str
    columns: tuple[str, ...]
    make_row: data.MakeRow
    #: The row count of the smallest file.
    row_count: int
    returns: str
    per_row: Callable[..., Any]
    #: An Arrow UDF, if a library is faster than a loop over `per_row`.
    vectorised: Callable[..., pa.Array] | None = None
    #: Constant arguments, which the baselines hard-code.
    constants: tuple[object, ...] = ()
    builtin: str | None = None
    has_port: bool = False

    @property
    def arguments(self) -> str:
        return ", ".join([*self.columns, *map(repr, self.constants)])


def create_pairwise_udf(scorer: Any, kind: type) -> Callable[[pa.Array, pa.Array], pa.Array]:
    def compare(a: pa.Array, b: pa.Array) -> pa.Array:
        scores = cpdist(a.fill_null("").to_pylist(), b.fill_null("").to_pylist(), scorer=scorer, dtype=kind)
        return pa.array(scores, mask=pc.or_(a.is_null(), b.is_null()).to_numpy(zero_copy_only=False))

    return compare


def find_first_match(
    line: str, search: Callable[[str], re.Match[str] | None] = re.compile(PATTERN).search
) -> str | None:
    found = search(line)
    return found[0] if found else None


def compute_dot_products(a: pa.Array, b: pa.Array) -> pa.Array:
    valid = a.is_valid()
    a_kept, b_kept = a.filter(valid), b.filter(valid)
    products = a_kept.flatten().to_numpy() * b_kept.flatten().to_numpy()
    sums = np.add.reduceat(products, a_kept.offsets.to_numpy()[:-1], dtype=np.float64) if len(a_kept) else []
    return pc.replace_with_mask(pa.nulls(len(a), pa.float64()), valid, pa.array(sums, pa.float64()))


WORKLOADS = [
    Workload(
        "add one", "examples", "add_one", ("x",), data.generate_integer_row, 1_000_000, "int",
        per_row=lambda x: x + 1,
        vectorised=lambda x: pc.add(x, pa.scalar(1, pa.int32())),
        builtin="x + 1",
    ),
    Workload(
        "name match", "text", "jaro_winkler", ("a", "b"), data.generate_name_row, 100_000, "double",
        per_row=JaroWinkler.similarity,
        vectorised=create_pairwise_udf(JaroWinkler.similarity, np.float64),
        builtin="jaro_winkler_similarity(a, b)",
        has_port=True,
    ),
    Workload(
        "edit distance", "text", "edit_distance", ("a", "b"), data.generate_name_row, 100_000, "int",
        per_row=Levenshtein.distance,
        vectorised=create_pairwise_udf(Levenshtein.distance, np.int32),
        builtin="levenshtein(a, b)",
        has_port=True,
    ),
    Workload(
        "regex", "text", "regex_find", ("line",), data.generate_log_row, 50_000, "string",
        per_row=find_first_match,
        vectorised=lambda lines: pc.struct_field(pc.extract_regex(lines, f"(?P<found>{PATTERN})"), "found"),
        constants=(PATTERN,),
        builtin=f"nullif(regexp_extract(line, '{PATTERN}', 0), '')",
    ),
    Workload(
        "JSON field", "text", "json_get", ("doc",), data.generate_json_row, 15_000, "string",
        per_row=lambda doc: orjson.loads(doc)["user"]["city"],
        constants=(PATH,),
        builtin=f"get_json_object(doc, '{PATH}')",
    ),
    Workload(
        "similarity", "vector", "dot_product", ("a", "b"), data.generate_vector_row, 4_000, "double",
        per_row=lambda a, b: float(np.dot(a, b)),
        vectorised=compute_dot_products,
    ),
    Workload(
        "pseudonym", "crypto", "pseudonym", ("value",), data.generate_email_row, 100_000, "string",
        per_row=lambda value: hmac.digest(KEY.encode(), value.encode(), "sha256").hex(),
        builtin=f"lower(hex(hmac('{KEY}', value, 'SHA-256')))",
    ),
    Workload(
        "geo cell", "geo", "h3_cell", ("lat", "lng"), data.generate_point_row, 100_000, "bigint",
        per_row=lambda lat, lng: h3.latlng_to_cell(lat, lng, RESOLUTION),
        constants=(RESOLUTION,),
    ),
]  # fmt: skip

WORKLOAD_BY_NAME = {workload.name: workload for workload in WORKLOADS}
