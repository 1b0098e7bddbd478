"""One application on two executors, with its modules in S3 and HDFS."""

import json

import pytest

from cluster import storage
from cluster.processes import send_http_request
from cluster.standalone import create_observability_settings, read_event_log

VERSION_1, VERSION_2 = "version #1", "version #2"


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    with (
        storage.start_s3(tmp_path_factory.mktemp("s3")) as s3,
        storage.start_hdfs(tmp_path_factory.mktemp("hdfs")) as hdfs,
    ):
        s3.wait_until_ready()
        hdfs.wait_until_ready()
        yield s3, hdfs


@pytest.fixture(scope="module")
def app_results(cluster, stores, versions, secrets, build_guest, tmp_path_factory):
    s3, hdfs = stores
    send_http_request(f"{s3.filer_url}/copied/versioned.wasm", versions.get_bytes(3))
    send_http_request(f"{s3.filer_url}/table.txt", secrets.path.read_bytes())
    directory = tmp_path_factory.mktemp("configured")
    inputs = {
        "v1_path": versions.write_file(1),
        "v2_path": versions.write_file(2),
        "probe": build_guest("probe"),
        "key": secrets.key,
    }
    inputs |= {"s3": s3.uri, "s3_settings": s3.settings, "hdfs": hdfs.uri}
    options = ["--driver-class-path", f"{storage.download_hadoop_jars('s3a')}/*"]
    return cluster.submit(
        "configured", directory, inputs, options, {**create_observability_settings(directory), "spark.cores.max": 2}
    )


def test_executors_run_a_module_that_they_cannot_read(app_results):
    assert "S3AFileSystem not found" in app_results["executor_reading_s3"]
    assert app_results["by_statement_from_s3"] == app_results["by_class_name_from_s3"] == ["version #3"]


@pytest.mark.parametrize("store", ["s3", "hdfs"])
def test_upload_replaces_a_module_and_leaves_nothing_else(app_results, versions, store):
    expected = [
        [versions.get_sha256(version), versions.get_sha256(version), f"version #{version}"] for version in (1, 2)
    ]
    assert app_results[f"uploads_to_{store}"] == {"versions": expected, "names": ["versioned.wasm"]}


@pytest.mark.usefixtures("app_results")
def test_the_store_itself_has_the_uploaded_bytes(stores, versions):
    assert send_http_request(f"{stores[0].filer_url}/uploads/versioned.wasm") == versions.get_bytes(2)


def test_a_missing_module_is_named(app_results, stores):
    for message, store in zip(app_results["missing_modules"], stores, strict=True):
        assert f"cannot read {store.uri}/absent.wasm: there is no such file" in message


def test_new_executors_get_the_planned_version_of_an_overwritten_module(app_results):
    job = app_results["executors_killed_mid_job"]
    assert [(row, version) for row, _, version in job["rows"]] == [(row, VERSION_1) for row in range(6)]
    assert len(job["killed_pids"]) == 2
    assert [executor in job["killed_pids"] for _, executor, _ in job["rows"]] == [True] * 2 + [False] * 4
    assert job["later_versions"] == [VERSION_2]


def test_config_and_files_reach_the_executors(app_results, secrets):
    assert app_results["with_secrets"]["results"] == [secrets.checksum + row for row in range(4)]


#: Each output, with a substring that proves that it was captured.
MARKER_BY_OUTPUT = {
    "plans": "checksum[versioned@",
    "errors": "was rejected",
    "descriptions": "SHA-256",
    "settings": "sparkwasm.Extensions",
    "REST API": "checksum[versioned@",
    "event log": "checksum[versioned@",
    "driver log": "was rejected",
    "executor logs": "was rejected",
}


@pytest.mark.parametrize("output_name", MARKER_BY_OUTPUT)
def test_config_and_file_contents_are_never_exposed(app_results, cluster, secrets, output_name):
    logs = {
        "event log": read_event_log(app_results.directory),
        "driver log": app_results.log,
        "executor logs": cluster.read_executor_logs(),
    }
    text = {**app_results["with_secrets"], **logs, "REST API": json.dumps(app_results["rest_api_responses"])}[
        output_name
    ]
    assert [
        substring for substring in (MARKER_BY_OUTPUT[output_name], secrets.key, secrets.table) if substring in text
    ] == [MARKER_BY_OUTPUT[output_name]]


def test_the_ui_shows_each_functions_metrics(app_results):
    assert app_results["non_null_counts"] == [900, 990]
    metrics_by_function = {}
    for stage in app_results["rest_api_responses"]["stages"]:
        for update in stage["accumulatorUpdates"]:
            function, separator, rest = update["name"].partition(" [probe@")
            if separator:
                metrics_by_function.setdefault(function, {})[rest.partition("] ")[2]] = int(update["value"])
    for function, (null_count, panic_count) in {"try_quotient": (100, 0), "try_panicking_quotient": (10, 10)}.items():
        metrics = metrics_by_function[function]
        assert (metrics["rows"], metrics["errors turned to NULL"], metrics["panics"]) == (1000, null_count, panic_count)
        assert metrics["time in wasm (µs)"] > 0
        assert metrics["peak memory (KiB)"] >= 64
