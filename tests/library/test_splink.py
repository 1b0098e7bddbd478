"""Splink runs on the text module, set up by the example in docs/builtin-modules.md."""

import itertools
import re

import pyarrow as pa
import pytest
import splink
import splink.comparison_library as comparisons
from splink.backends.spark import similarity_jar_location

import sparkwasm
from support import ROOT

NAMES = [
    "Martha",
    "Marhta",
    "Marta",
    "Dwayne",
    "Duane",
    "Dixon",
    "Dicksonx",
    "Mark",
    "abcxyz",
    "bcaxyz",
    "Jo",
    "Jo",
    None,
]
COMPARISONS = {
    "jaro": (comparisons.JaroAtThresholds, [0.93, 0.81, 0.61]),
    "jaro_winkler": (comparisons.JaroWinklerAtThresholds, [0.95, 0.86, 0.61]),
    "jaccard": (comparisons.JaccardAtThresholds, [0.93, 0.61, 0.31]),
    "damerau": (comparisons.DamerauLevenshteinAtThresholds, [1, 2, 4]),
}


def predict_comparison_levels(db_api):
    records = pa.table({"unique_id": range(len(NAMES)), **{f"{column}_name": NAMES for column in COMPARISONS}})
    settings = splink.SettingsCreator(
        link_type="dedupe_only",
        comparisons=[create(f"{column}_name", thresholds) for column, (create, thresholds) in COMPARISONS.items()],
    )
    linker = splink.Linker(db_api.register(records), settings, log_level=None)
    return {
        (pair["unique_id_l"], pair["unique_id_r"]): [pair[f"gamma_{column}_name"] for column in COMPARISONS]
        for pair in linker.inference.predict().as_record_list()
    }


def test_splink_assigns_the_same_levels_as_on_duckdb(spark, tmp_path):
    example = re.search(r"### Splink.*?```python\n(.*?)```", (ROOT / "docs/builtin-modules.md").read_text(), re.DOTALL)
    # A new session keeps Splink's views and function names out of other tests.
    namespace = {"spark": spark.newSession()}
    spark.sparkContext.setCheckpointDir(str(tmp_path))
    exec(example[1], namespace)
    actual = predict_comparison_levels(namespace["db_api"])
    assert actual == predict_comparison_levels(splink.DuckDBAPI())
    assert all(set(levels) == {-1, 0, 1, 2, 3, 4} for levels in zip(*actual.values(), strict=True))


@pytest.mark.parametrize(
    ("name", "class_name", "differences"),
    [
        ("jaro", "JaroSimilarity", {("a", "a"): 0, ("abcxyz", "bcaxyz"): 11 / 12}),
        ("jaro_winkler", "JaroWinklerSimilarity", {("abcxyz", "bcaxyz"): 11 / 12, ("abcde", "abcxyz"): 0.79}),
        ("jaccard", "JaccardSimilarity", {}),
        ("damerau_distance", "LevDamerauDistance", {}),
    ],
)
def test_only_documented_cases_differ_from_the_splink_jar(spark, name, class_name, differences):
    # A separate class loader keeps the jar off the session's class path.
    jvm = spark._jvm
    urls = spark.sparkContext._gateway.new_array(jvm.java.net.URL, 1)
    urls[0] = jvm.java.io.File(similarity_jar_location()).toURI().toURL()
    oracle = jvm.java.net.URLClassLoader(urls).loadClass(f"uk.gov.moj.dash.linkage.{class_name}").newInstance()
    function = sparkwasm.load("builtin:text")[name]
    words = ["", "a", "ca", "abc", "Martha", "Marhta", "Müller", "Mueller"]
    pairs = [*itertools.combinations_with_replacement(words, 2), ("abcxyz", "bcaxyz"), ("abcde", "abcxyz")]
    jar_results = {pair: oracle.call(*pair) for pair in pairs}
    differing = {pair: result for pair, result in jar_results.items() if abs(function(*pair) - result) > 1e-12}
    assert differing == pytest.approx(differences)
