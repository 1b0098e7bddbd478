"""The reference GPT-2 token count, from tiktoken, which shares no code with the `tokens` module's tokenizer."""

import json
from pathlib import Path

import tiktoken
from tiktoken_ext.openai_public import r50k_pat_str


def create_token_counter(tokenizer_file):
    # The file encodes each byte as a character: a printable byte as itself, and the others from U+0100 upwards.
    printable = [byte for byte in range(256) if chr(byte).isprintable() and byte != ord(" ")]
    unprintable = sorted(set(range(256)) - set(printable))
    byte_by_character = {chr(byte): byte for byte in printable} | {
        chr(256 + index): byte for index, byte in enumerate(unprintable)
    }
    vocabulary = json.loads(Path(tokenizer_file).read_bytes())["model"]["vocab"]
    ranks = {bytes(map(byte_by_character.get, token)): rank for token, rank in vocabulary.items()}
    encoding = tiktoken.Encoding("gpt2", pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens={})
    return lambda text: len(encoding.encode(text))
