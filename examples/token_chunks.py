"""Counts the GPT-2 tokens of documents, and splits the documents into chunks for a model's context."""

from huggingface_hub import hf_hub_download
from pyspark.sql import DataFrame, SparkSession

import sparkwasm

CHUNK_TOKENS = 16
DOCUMENTS = [
    (
        1,
        "A module is built once and stored. Every executor compiles it, and each task calls it in its own sandbox.",
    ),
    (2, "Short."),
    (3, "Ein Stück endet nie mitten in einem Zeichen, auch nicht in 東京 oder 🦀."),
]


def run_example(spark: SparkSession) -> DataFrame:
    tokenizer = hf_hub_download("openai-community/gpt2", "tokenizer.json")
    sparkwasm.register(spark, "builtin:tokens", files={"tokenizer": tokenizer})
    return spark.sql(
        """
        SELECT id, count_tokens(body) AS document_tokens, position, tokens, text
        FROM {documents}, LATERAL chunks(body, {size})
        ORDER BY id, position
        """,
        documents=spark.createDataFrame(DOCUMENTS, "id int, body string"),
        size=CHUNK_TOKENS,
    )


if __name__ == "__main__":
    run_example(sparkwasm.configure(SparkSession.builder).getOrCreate()).show(truncate=False)
