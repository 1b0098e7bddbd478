import pyarrow as pa
import pytest

import sparkwasm
from support import ROOT
from support.texts import generate_texts

TEXTS = [*generate_texts(200), (ROOT / "LICENSE").read_text(), "It's 2026;  they'll   wait.\n\n"]


@pytest.fixture(scope="module")
def tokens(tokenizer_file):
    return sparkwasm.load("builtin:tokens", files={"tokenizer": tokenizer_file})


def test_counts_match_tiktoken(tokens, count_gpt2_tokens):
    assert tokens.count_tokens(pa.array(TEXTS)).to_pylist() == list(map(count_gpt2_tokens, TEXTS))


@pytest.mark.parametrize("size", [1, 7, 200])
def test_chunks_respect_the_size_and_concatenate_to_the_input(tokens, count_gpt2_tokens, size):
    for text, chunks in zip(TEXTS, tokens.chunks(pa.array(TEXTS), size).to_pylist(), strict=True):
        assert "".join(chunk["text"] for chunk in chunks) == text
        for position, chunk in enumerate(chunks):
            assert (chunk["position"], chunk["tokens"]) == (position, count_gpt2_tokens(chunk["text"]))
            assert 0 < chunk["tokens"] <= size or len(chunk["text"]) == 1


def test_a_size_of_zero_is_an_error(tokens):
    with pytest.raises(sparkwasm.Error, match="size"):
        tokens.chunks("text", 0)
