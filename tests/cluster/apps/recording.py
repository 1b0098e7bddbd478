"""Reads an application's inputs and records its results, as JSON files in its working directory."""

import json
import re
import traceback
import urllib.request
from pathlib import Path
from types import SimpleNamespace

EXECUTOR_PID = "int(split(reflect('org.apache.spark.util.Utils', 'getProcessName'), '@')[0])"

inputs = SimpleNamespace(**json.loads(Path("inputs.json").read_text()))


def record_step(step):
    """Runs `step` immediately, and records its return value or traceback under its name."""
    try:
        outcome = {"value": step()}
    except Exception:
        lines = traceback.format_exc().splitlines()
        outcome = {"failure": "\n".join(line for line in lines if not re.match(r"\s+at ", line))[:6000]}
    with Path("results.jsonl").open("a") as results:
        print(json.dumps({"name": step.__name__, **outcome}), file=results)


def collect_distinct(frame):
    return sorted({row[0] for row in frame.collect()})


def collect_versions(spark, function="get_version"):
    return collect_distinct(spark.range(0, 4, 1, 2).selectExpr(f"{function}(id)"))


def get_error_message(action):
    try:
        action()
    except Exception as error:
        return str(error)
    raise AssertionError("`action` raised no exception")


def fetch_rest_api(ui_url):
    """Returns the application's data from the Spark UI's REST API, keyed by resource."""

    def fetch_resource(resource):
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"{ui_url}/api/v1/{resource}"
        ) as response:
            return json.load(response)

    application_id = fetch_resource("applications")[0]["id"]
    resources = ["environment", "jobs", "stages?details=true", "allexecutors", "sql?length=1000"]
    return {
        resource.split("?")[0]: fetch_resource(f"applications/{application_id}/{resource}") for resource in resources
    }
