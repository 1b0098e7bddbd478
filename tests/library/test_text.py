import itertools
import json
import random
import re
import unicodedata

import pyarrow as pa
import pytest
from doublemetaphone import doublemetaphone
from pyspark.sql.functions import lit
from rapidfuzz.distance import DamerauLevenshtein, Jaro, JaroWinkler, Levenshtein

import sparkwasm
from support.queries import collect_rows
from support.texts import generate_text_pairs, generate_texts

PATHS = {
    "$": [],
    "$.a": ["a"],
    "$.a.b": ["a", "b"],
    "$.a[0]": ["a", 0],
    "$[1].é": [1, "é"],
    "$['c d'][1]": ["c d", 1],
    "$.b.a[2].b": ["b", "a", 2, "b"],
}

IRREGULAR_DOCUMENTS = [
    "", "{", "[1,", "nonsense", "{'a': 'x'}", '{"a": 1, "b": oops}', '{"a": [1, 2 3]}', '{"a": {"b": 1},}',
    '{"a": 1, "a": 2}', '{"a": null, "a": 2}', '{"a": 1, "a": {"b": 2}}', '{"a": ["raw\ttab\x1f"], "\n": 1}',
    r"""{'a': {'b': 'it\'s "quoted"'}, "c": "'"}""", r'{"a": "\x"}', r'{"\u0061": ["\/\u00e9"]}',
]  # fmt: skip

NAMES = [
    "Smith", "Schmidt", "Thompson", "Knight", "Wright", "Xavier", "Czerny", "Jose", "Caesar", "Michael", "Chianti",
    "Bacchus", "Focaccia", "Edge", "Ghislane", "Laugh", "Hugh", "Tagliaro", "Jankelowicz", "Cabrillo", "Dumb",
    "Phillips", "Rogier", "Sugar", "School", "Schenker", "Nation", "Thomas", "Wasserman", "Arnow", "Filipowicz",
    "Breaux", "Zhao", "McHugh", "Accident", "Gnome", "Psalm", "Island", "Campbell", "Orchestra", "Danger", "Biaggi",
    "Womo", "Matthew", "Algiers", "Gierke", "Rogier Smith", "Raj", "Ochs", "Achterberg", "Van Buchem", "Von Michael",
    "Pier", "Kier", "Witzel", "Wiczek",
]  # fmt: skip


@pytest.fixture(scope="module")
def text():
    return sparkwasm.load("builtin:text")


@pytest.fixture(scope="module")
def documents():
    rng, strings = random.Random(1), [*generate_texts(50), 'a "quote" and a \\']

    def generate_value(depth):
        container_type = rng.choice([dict, dict, list, None]) if depth else None
        if container_type is dict:
            return {
                key: generate_value(depth - 1) for key in rng.sample(["a", "b", "c d", "é", "ab"], rng.randint(0, 5))
            }
        if container_type is list:
            return [generate_value(depth - 1) for _ in range(rng.randint(0, 4))]
        return rng.choice(
            [None, True, False, rng.randint(-(10**15), 10**15), rng.randint(1, 999) / 8, rng.choice(strings)]
        )

    return [
        json.dumps(generate_value(4), ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, 1])) for _ in range(600)
    ]


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("jaro", Jaro.similarity),
        ("jaro_winkler", JaroWinkler.similarity),
        ("edit_distance", Levenshtein.distance),
        ("damerau_distance", DamerauLevenshtein.distance),
    ],
)
def test_distances_match_rapidfuzz(text, name, oracle):
    a, b = generate_text_pairs(2000)
    assert text[name](pa.array(a), pa.array(b)).to_pylist() == pytest.approx(list(map(oracle, a, b)), abs=1e-12)


def test_jaccard_matches_python_sets(text):
    a, b = generate_text_pairs(2000)
    expected = [len(set(x) & set(y)) / len(set(x + y)) if x + y else 1 for x, y in zip(a, b, strict=True)]
    assert text.jaccard(pa.array(a), pa.array(b)).to_pylist() == expected


@pytest.mark.parametrize("pattern", [r"\w+@\w+", "a*", "(é|ü)+.", r"\bb\w{2,5}?\b", "^.{3}", "語[^a]*🦀", r"(?i)AB\d"])
def test_regex_find_matches_re_search(text, pattern):
    lines = generate_texts(1000)
    expected = [match and match[0] for match in map(re.compile(pattern).search, lines)]
    assert any(expected)
    assert text.regex_find(pa.array(lines), pattern).to_pylist() == expected


@pytest.mark.parametrize("path", PATHS)
def test_json_get_matches_the_json_module(text, documents, path):
    def get_json_path(value):
        for step in PATHS[path]:
            if isinstance(step, int):
                value = value[step] if isinstance(value, list) and step < len(value) else None
            else:
                value = value.get(step) if isinstance(value, dict) else None
        return value

    expected = [get_json_path(json.loads(document)) for document in documents]
    actual = text.json_get(pa.array(documents), path).to_pylist()
    assert any(expected)
    assert [
        actual_value if actual_value is None or isinstance(expected_value, str) else json.loads(actual_value)
        for actual_value, expected_value in zip(actual, expected, strict=True)
    ] == expected


def test_json_get_formats_values_like_get_json_object(spark, documents):
    def apply_documented_differences(spark_value):
        return None if spark_value in (None, "null") else spark_value.replace(r"\uD83E\uDD80", "🦀")

    sparkwasm.register(spark, "builtin:text")
    truncated = [document[:-1] for document in documents[:100] if document.endswith(("}", "]"))]
    frame = spark.createDataFrame(pa.table({"doc": [*documents, *truncated, *IRREGULAR_DOCUMENTS]}))
    calls = [f'{function}(doc, "{path}")' for path in PATHS for function in ("json_get", "get_json_object")]
    for document, *actual in collect_rows(frame.selectExpr("doc", *calls)):
        assert actual[::2] == list(map(apply_documented_differences, actual[1::2])), repr(document)


def test_json_get_parses_paths_like_get_json_object(spark):
    rng, leaf_values = random.Random(1), itertools.count()

    def generate_value(depth):
        if not depth:
            return next(leaf_values)
        if depth % 2:
            return [generate_value(depth - 1) for _ in range(2)]
        return {key: generate_value(depth - 1) for key in ["a", " a", "a ", "a b", "", " ", "a'", "a]", "\u00a0a", "0"]}

    def generate_path():
        keys = rng.choices(["a", "a", "a b", "", "a'", "a]", "0"], k=2)
        index = rng.choice(["0", "1", "1", "01", "+1", "-0", "2", "", "9" * 20])
        first, last = (rng.choice([[".", key], ["['", key, "']"]]) for key in keys)
        tokens = ["$", *itertools.chain(*[first, ["[", index, "]"], last][: rng.randint(0, 3)])]
        for _ in range(rng.randint(0, 2)):
            tokens.insert(rng.randint(0, len(tokens)), rng.choice([*"    \t\n\v\f\r\u00a0.[]'$"]))
        return "".join(tokens)

    sparkwasm.register(spark, "builtin:text")
    paths = sorted({"$. a", *(generate_path() for _ in range(4000))})
    frame = spark.createDataFrame(pa.table({"path": paths})).withColumn("doc", lit(json.dumps(generate_value(4))))
    rows = collect_rows(frame.selectExpr("path", "try_json_get(doc, path)", "get_json_object(doc, path)"))
    assert [path for path, actual, expected in rows if actual != expected] == []
    assert sum(expected is not None for _, _, expected in rows) > 200


def test_json_get_rejects_text_after_the_document(text):
    assert text.json_get(pa.array(['{"a": 1} \n', '{"a": 1} x', '{"a": 1}}']), "$.a").to_pylist() == ["1", None, None]


@pytest.mark.parametrize(("opening", "closing", "segment"), [('{"a":', "}", ".a"), ("[", "]", "[0]")])
def test_json_get_limits_a_path_to_1000_segments(text, opening, closing, segment):
    document = opening * 1001 + "7" + closing * 1001
    assert text.json_get(document, "$" + segment * 1000) == f"{opening}7{closing}"
    with pytest.raises(sparkwasm.Error, match="at most 1000 segments"):
        text.json_get(document, "$" + segment * 1001)


def test_double_metaphone_matches_the_original_implementation(text):
    for name in ["", *NAMES, *(first + last.lower() for first in NAMES for last in NAMES[::4])]:
        primary, alternate = doublemetaphone(name)
        assert text.double_metaphone(name) == {"primary": primary[:4], "alternate": (alternate or primary)[:4]}, name


def test_double_metaphone_accepts_any_text(text):
    codes = text.double_metaphone(pa.array(generate_texts(2000))).to_pylist()
    assert all(len(code["primary"]) <= 4 and code["primary"].isascii() for code in codes)
    assert text.double_metaphone("José Müller") == text.double_metaphone("Jose Muller")


def test_normalize_text_matches_unicodedata(text):
    def normalize_text(value):
        base_characters = (
            character for character in unicodedata.normalize("NFKD", value) if unicodedata.category(character)[0] != "M"
        )
        return " ".join("".join(base_characters).lower().split())

    inputs = [*generate_texts(1000), "ＡＢＣ\u3000ﬁ ½", " ΟΔΟΣ  İstanbul\u00a0", "한국어 हिन्दी", "Ǆ\u0301 "]
    assert text.normalize_text(pa.array(inputs)).to_pylist() == list(map(normalize_text, inputs))
