import hmac

import pyarrow as pa
import pytest

import sparkwasm
from support.texts import generate_texts


@pytest.mark.parametrize("key", ["k", "clé 🔑", "x" * 64, "y" * 65, "z" * 300])
def test_pseudonyms_match_hmac(key):
    crypto = sparkwasm.load("builtin:crypto", config={"key": key})
    inputs = [*generate_texts(300), *("a" * length for length in range(200))]
    expected = [hmac.digest(key.encode(), text.encode(), "sha256").hex() for text in inputs]
    assert crypto.pseudonym(pa.array(inputs)).to_pylist() == expected
    assert crypto.pseudonym(b"\xff\0") == hmac.digest(key.encode(), b"\xff\0", "sha256").hex()


@pytest.mark.parametrize("config", [{}, {"key": ""}])
def test_a_key_is_required(config):
    with pytest.raises(sparkwasm.Error, match="key"):
        sparkwasm.load("builtin:crypto", config=config).try_pseudonym("a")
