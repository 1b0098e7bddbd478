"""Adds the country, browser and referring site to web log entries. An invalid entry is kept, with its error."""

import argparse

from pyspark.sql import DataFrame, SparkSession

import sparkwasm

FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_1 like Mac OS X) Version/17.1 Mobile/15E148 Safari/604.1"

# These addresses are reserved for documentation, so a real database has no country for them.
ENTRIES = [
    ("192.0.2.7", "https://shop.example/cart?item=3", "https://news.bbc.co.uk/story", FIREFOX),
    ("2001:db8::1", "https://shop.example/a/../café", None, IPHONE),
    ("203.0.113.9", "not a URL", "https://ada.github.io/", "curl/8.5.0"),
]


def run_example(spark: SparkSession, user_agents: str, geoip: str) -> DataFrame:
    sparkwasm.register(spark, "builtin:web", files={"user_agents": user_agents, "geoip": geoip})
    logs = spark.createDataFrame(ENTRIES, "ip string, url string, referrer string, agent string")
    return spark.sql(
        """
        SELECT ip, location.country, agent.browser, agent.os, site, url.value.path, url.error
        FROM (
            SELECT ip, try_geoip(ip) AS location, user_agent(agent) AS agent,
                   registered_domain(referrer) AS site, url_parts_result(url) AS url
            FROM {logs}
        )
        """,
        logs=logs,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("user_agents", help="uap-core's regexes.yaml")
    parser.add_argument("geoip", help="an .mmdb file in MaxMind's City or Country layout")
    options = parser.parse_args()
    spark = sparkwasm.configure(SparkSession.builder).getOrCreate()
    run_example(spark, options.user_agents, options.geoip).show(truncate=False)
