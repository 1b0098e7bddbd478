"""Seeded random strings: empty, short and long, ASCII and non-ASCII."""

import random

ALPHABETS = ["ab", "abcdefghijklmnopqrstuvwxyz ", "abcde éüß", "aя語🦀 \0", "Ab1.@ -_\t\n"]


def generate_texts(count, seed=1):
    rng = random.Random(seed)
    lengths = (rng.randint(0, rng.choices([4, 34, 70, 1500], [3, 10, 5, 1])[0]) for _ in range(count - 1))
    return ["", *("".join(rng.choices(rng.choice(ALPHABETS), k=length)) for length in lengths)]


def generate_text_pairs(count):
    """Returns two lists of `count` strings. In every second pair, the right string is a small edit of the left."""
    rng = random.Random(2)

    def mutate_text(text):
        index = rng.randint(0, len(text))
        return (
            text[:index]
            + text[index : index + 2][::-1]
            + rng.choice(["", "x", "é"])
            + text[index + rng.randint(2, 3) :]
        )

    left_texts, unrelated_texts = generate_texts(count), generate_texts(count, seed=3)
    return left_texts, [
        mutate_text(left) if index % 2 else unrelated_texts[index] for index, left in enumerate(left_texts)
    ]
