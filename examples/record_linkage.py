"""Links two lists of people. A join on the surname's phonetic code finds candidates, and similarity ranks them."""

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

import sparkwasm

PATIENTS = [(1, "José Müller"), (2, "Catherine Smith"), (3, "Karl Smith"), (4, "Stephen Phillips"), (5, "Ada Byron")]
VISITS = [(10, "JOSE  MUELLER"), (11, "Katherine Smyth"), (12, "Steven Filips"), (13, "Zoe Smith"), (14, "Alan Turing")]


def link_records(spark: SparkSession, left: DataFrame, right: DataFrame, threshold: float = 0.8) -> DataFrame:
    """For each row of `left`, returns the row of `right` with the most similar `name`, if it reaches `threshold`."""
    text = sparkwasm.register(spark, "builtin:text")

    def add_blocking_keys(people: DataFrame, side: str) -> DataFrame:
        name = text.normalize_text("name")
        phonetic_codes = text.double_metaphone(F.substring_index(name, " ", -1))
        block = F.explode(F.array_distinct(F.array(phonetic_codes["primary"], phonetic_codes["alternate"])))
        return people.select(F.col("id").alias(f"{side}_id"), name.alias(f"{side}_name"), block.alias("block"))

    return (
        add_blocking_keys(left, "left")
        .join(add_blocking_keys(right, "right"), "block")
        .withColumn("similarity", text.jaro_winkler("left_name", "right_name"))
        .where(F.col("similarity") >= threshold)
        .groupBy("left_id")
        .agg(F.max_by("right_id", "similarity").alias("right_id"), F.max("similarity").alias("similarity"))
    )


def run_example(spark: SparkSession) -> DataFrame:
    visits, patients = (spark.createDataFrame(rows, "id int, name string") for rows in (VISITS, PATIENTS))
    return link_records(spark, visits, patients).orderBy("left_id")


if __name__ == "__main__":
    run_example(sparkwasm.configure(SparkSession.builder).getOrCreate()).show()
