"""Seeded inputs."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

SYLLABLES = "an bel car da el fin gor han is jo ka li mar ne ol pet qui ros son ta ul van wil xa yo zen".split()
NON_ASCII_SYLLABLES = ["é", "mü", "ño", "ço", "ła", "sø", "ин", "ова", "ер", "λα", "田", "中"]
PATHS = ["/", "/search?q=", "/api/v2/orders/", "/static/app.js?v=", "/account/settings", "/products/"]
AGENTS = ["Mozilla/5.0 (X11; Linux x86_64) Firefox/128.0", "curl/8.5.0", "Mozilla/5.0 (iPhone) Safari/604.1"]


@dataclass(frozen=True)
class InputVariant:
    """How an input differs from the default."""

    null_fraction: float = 0.02
    non_ascii_fraction: float = 0.1
    #: Multiplies the length of strings.
    length_factor: int = 1
    #: If set, rows are sampled from this many distinct rows, and Parquet dictionary-encodes them.
    distinct_count: int | None = None
    extra_column_count: int = 0


Row = dict[str, object]
MakeRow = Callable[[random.Random, InputVariant], Row]


def generate_text(rng: random.Random, input_variant: InputVariant, length: int) -> str:
    syllables = SYLLABLES + NON_ASCII_SYLLABLES * 2 if rng.random() < input_variant.non_ascii_fraction else SYLLABLES
    words = ("".join(rng.choices(syllables, k=rng.randint(2, 4))).title() for _ in range(length // 3 + 1))
    return " ".join(words)[:length].rstrip()


def generate_integer_row(rng: random.Random, input_variant: InputVariant) -> Row:
    return {"x": rng.randrange(10**9)}


def generate_name_row(rng: random.Random, input_variant: InputVariant) -> Row:
    """Half of the rows are a name and its misspelling, and the others are two unrelated names."""
    a, b = (generate_text(rng, input_variant, rng.randint(5, 30) * input_variant.length_factor) for _ in range(2))
    if rng.random() < 0.5:
        index = rng.randrange(len(a))
        b = a[:index] + rng.choice(["", "e", "h", "n"]) + a[index + 1 :]
    return {"a": a, "b": b}


def generate_log_row(rng: random.Random, input_variant: InputVariant) -> Row:
    address = ".".join(str(rng.randrange(256)) for _ in range(4))
    time = f"2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}T{rng.randrange(24):02}:{rng.randrange(60):02}:07Z"
    path = rng.choice(PATHS)
    query = generate_text(rng, input_variant, rng.randint(5, 20) * input_variant.length_factor).replace(" ", "+")
    request = f"GET {path}{query}"
    user = f" user={generate_email_row(rng, InputVariant(non_ascii_fraction=0))['value']}" if rng.random() < 0.5 else ""
    return {"line": f'{address} {time} "{request}" {rng.choice([200, 302, 404])} "{rng.choice(AGENTS)}"{user}'}


def generate_json_row(rng: random.Random, input_variant: InputVariant) -> Row:
    """The extracted field, `user`, is at a random position in the object."""
    value_generators: list[Callable[[], object]] = [
        lambda: generate_text(rng, input_variant, rng.randint(5, 60)),
        lambda: rng.randrange(10**6),
        lambda: round(rng.random() * 100, 2),
        lambda: [rng.randrange(100) for _ in range(rng.randrange(6))],
        lambda: {"code": generate_text(rng, input_variant, 8), "active": rng.random() < 0.5, "note": None},
    ]
    fields: list[tuple[str, object]] = [
        ("user", {"id": rng.randrange(10**6), "city": generate_text(rng, input_variant, 12)})
    ]
    size = rng.randint(100, 1950) * input_variant.length_factor - 50
    while size > 0:
        fields.append((f"{rng.choice(SYLLABLES)}_{len(fields)}", rng.choice(value_generators)()))
        size -= len(json.dumps(fields[-1], ensure_ascii=False).encode()) - 2
    rng.shuffle(fields)
    return {"doc": json.dumps(dict(fields), ensure_ascii=False, separators=(",", ":"))}


def generate_vector_row(rng: random.Random, input_variant: InputVariant) -> Row:
    a, b = np.random.default_rng(rng.getrandbits(32)).random((2, rng.choice([128, 256, 384, 512, 768])), np.float32)
    return {"a": a, "b": b}


def generate_email_row(rng: random.Random, input_variant: InputVariant) -> Row:
    local = (
        generate_text(rng, input_variant, rng.randint(6, 20) * input_variant.length_factor).replace(" ", ".").lower()
    )
    return {"value": f"{local}{rng.randrange(100)}@example.{rng.choice(['com', 'org', 'net'])}"}


def generate_point_row(rng: random.Random, input_variant: InputVariant) -> Row:
    return {"lat": rng.uniform(-60, 70), "lng": rng.uniform(-180, 180)}


def generate_table(make_row: MakeRow, row_count: int, input_variant: InputVariant) -> pa.Table:
    """Only the first column contains NULLs. `k` is a join key."""
    rng, numpy_rng = random.Random(1), np.random.default_rng(1)
    table = pa.Table.from_pylist(
        [make_row(rng, input_variant) for _ in range(input_variant.distinct_count or row_count)]
    )
    if input_variant.distinct_count:
        table = table.take(numpy_rng.integers(0, input_variant.distinct_count, row_count))
    columns = {name: table[name].cast(pa.int32()) if name == "x" else table[name] for name in table.column_names}
    first_column = table.column_names[0]
    columns[first_column] = columns[first_column].take(
        pa.array(np.arange(row_count), mask=numpy_rng.random(row_count) < input_variant.null_fraction)
    )
    extras = {
        f"extra{n}": numpy_rng.integers(0, 10**6, row_count, np.int32) for n in range(input_variant.extra_column_count)
    }
    return pa.table({**columns, **extras, "k": numpy_rng.integers(0, 1000, row_count, np.int32)})
