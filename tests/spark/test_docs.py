"""The code examples in the documentation run unmodified."""

import re
import subprocess
import sys

import pytest

import sparkwasm
from support import ROOT


def extract_code_blocks(page, language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    return blocks


def run_cli(*arguments, cwd):
    command = [sys.executable, "-m", "sparkwasm", *arguments]
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def crate(tmp_path_factory):
    """Builds the README's crate, with every function of docs/writing-functions.md added."""
    directory = tmp_path_factory.mktemp("docs")
    run_cli("new", "money", cwd=directory)
    source = directory / "money/src/lib.rs"
    assert extract_code_blocks("README.md", "rust")[0] in source.read_text()
    manual = "\n".join(extract_code_blocks("docs/writing-functions.md", "rust"))
    source.write_text(f"{source.read_text()}\nmod manual {{\n{manual}}}\n")
    run_cli("build", cwd=directory / "money")
    return directory / "money"


def test_the_readme(spark, crate, monkeypatch, capsys):
    assert run_cli("run", "money.wasm", "initials", "Ada Lovelace", cwd=crate) == "AL\n"
    monkeypatch.chdir(crate)
    exec(extract_code_blocks("README.md", "python")[0], {})
    assert re.findall(r"\| +(\w\w)\|", capsys.readouterr().out) == ["AL", "GH"]


def test_writing_functions(crate):
    subprocess.run(["cargo", "test", "--quiet"], cwd=crate, check=True)
    (crate / "words.txt").write_text("spam\r\nscam\r\n")
    money = sparkwasm.load(crate / "money.wasm", files={"words": crate / "words.txt"})
    assert money.parse_money("19.99 EUR") == {"cents": 1999, "currency": "EUR"}
    assert money.or_unknown(None) == "unknown"
    assert [money.in_network("10.1.2.3", "10.1.0.0", bits) for bits in (16, 24)] == [True, False]
    assert money.digits_of("+1 (555) 01") == "155501"
    assert money.line_total({"price": 2.5, "quantity": 4.0}) == 10
    assert money.is_blocked("spam")
    assert money.longest(["a", "ccc", "bb"]) == "ccc"
    assert money.split_sentences("One. Two.") == ["One.", "Two."]


@pytest.mark.every_spark
def test_the_spark_page(spark):
    exec("\n".join(extract_code_blocks("docs/spark.md", "python")), {})
    results = [
        spark.sql(statement).collect() for statement in extract_code_blocks("docs/spark.md", "sql")[0].split(";\n")[:-1]
    ]
    assert results[1][0][0] == "Welcome, Ada!"
    assert not spark.catalog.functionExists("welcome")


def test_relative_links_resolve():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name} links to {target}"
            assert not anchor or re.search(rf"(?im)^#+ {anchor.replace('-', '.')}$", path.read_text()), anchor
