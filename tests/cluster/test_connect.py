"""A real Spark Connect server on the cluster, and a client with no JVM."""

import json
import socket

import pytest

from cluster.processes import HOST, TIMEOUT_SECONDS, find_free_ports, start_process
from cluster.standalone import build_environment, create_observability_settings, read_event_log, run_python

VERSION_1, VERSION_2 = "version #1", "version #2"


@pytest.fixture(scope="module")
def server_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("connect_server")


@pytest.fixture(scope="module")
def client_results(cluster, jar, versions, secrets, server_directory, tmp_path_factory):
    (port,) = find_free_ports(1)
    settings = {
        **create_observability_settings(server_directory),
        "spark.sql.extensions": "sparkwasm.Extensions",
        "spark.connect.grpc.binding.address": HOST,
        "spark.connect.grpc.binding.port": port,
    }
    options = ["--jars", jar, "--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    inputs = {
        "v1_path": versions.write_file(1),
        "v2_path": versions.write_file(2),
        "key": secrets.key,
        "table": secrets.path,
    }
    inputs |= {"remote": f"sc://{HOST}:{port}", "ui": f"http://{HOST}:{settings['spark.ui.port']}"}
    inputs["storage_uri"] = (server_directory / "udfs/versioned.wasm").as_uri()
    with start_process(
        cluster.build_submit_command(options, settings), server_directory / "server.log", build_environment()
    ) as server:
        server.wait_until(lambda: socket.create_connection((HOST, port)).close() is None)
        results = run_python("connect_client", tmp_path_factory.mktemp("connect_client"), inputs)
        # A graceful shutdown flushes the event log.
        server.popen.terminate()
        server.popen.wait(TIMEOUT_SECONDS)
    return results


def test_a_module_on_the_clients_disk(client_results, versions):
    assert client_results["from_the_clients_disk"] == [versions.get_sha256(1), VERSION_1, VERSION_1]


def test_a_module_uploaded_to_storage(client_results, versions, server_directory):
    assert client_results["from_storage"] == [versions.get_sha256(2), versions.get_sha256(2), VERSION_2]
    assert (server_directory / "udfs/versioned.wasm").read_bytes() == versions.get_bytes(2)


def test_functions_lists_the_registered_functions(client_results, versions, server_directory):
    assert client_results["initial_function_list"] == []
    assert client_results["function_entry"] == {
        "name": "get_version",
        "kind": "scalar",
        "signatures": ["get_version(_row BIGINT) -> STRING"],
        "module": "versioned",
        "source": f"file:{server_directory}/udfs/versioned.wasm",
        "sha256": versions.get_sha256(2),
    }


def test_a_column_keeps_its_version(client_results):
    assert client_results["swap_module"] == [VERSION_1, VERSION_2]


def test_two_clients_use_different_versions(client_results):
    assert client_results["in_two_sessions"] == [VERSION_1, VERSION_2]


def test_aggregates_table_functions_and_literals(client_results):
    assert client_results["all_function_kinds"] == [pytest.approx(4), "a", "b", 7]


def test_the_statement_and_class_names(client_results):
    assert client_results["by_statement_and_class_name"] == [VERSION_2, VERSION_2]


def test_files_come_from_the_client_or_from_storage(client_results, secrets):
    assert client_results["with_secrets"]["results"] == [secrets.checksum] * 4


def test_rejections_reach_the_client(client_results, versions):
    rejections = client_results["rejections"]
    assert f"its SHA-256 is {versions.get_sha256(1)}" in rejections["hash"]
    assert "upload to a URI" in rejections["plain destination"]
    assert "start the server with it" in rejections["attach"]


def test_requests_leave_no_temporary_view(client_results):
    assert client_results["remaining_views"] == []


@pytest.mark.parametrize("output_name", ["errors", "REST API", "event log", "server log"])
def test_config_and_file_contents_are_never_exposed(client_results, server_directory, secrets, output_name):
    text = {
        "errors": client_results["with_secrets"]["errors"] + client_results["rejections"]["hash"],
        "REST API": json.dumps(client_results["rest_api_responses"]),
        "event log": read_event_log(server_directory),
        "server log": (server_directory / "server.log").read_text(),
    }[output_name]
    assert [substring for substring in ("client_module@", secrets.key, secrets.table) if substring in text] == [
        "client_module@"
    ]


def test_a_client_that_is_newer_than_its_server_is_told_so(client_results):
    for message in client_results["protocol_mismatches"]:
        assert "sparkwasm is newer than the" in message
        assert "upgrade the server's jar" in message


def test_a_failed_query_raises_the_class_of_its_kind_and_pysparks_own(client_results):
    assert {"PanicError", "SparkRuntimeException"} <= set(client_results["error_classes"])


def test_a_column_of_another_session_fails_with_the_name_of_its_function(client_results):
    assert "this session does not have the version of `square`" in client_results["column_in_another_session"]
