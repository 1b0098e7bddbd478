"""A real S3 server and a real HDFS."""

import contextlib
import json
from pathlib import Path
from types import SimpleNamespace

from cluster import downloads
from cluster.processes import HOST, find_free_ports, send_http_request, start_process
from support.sessions import FAST_START_JVM_OPTIONS, SPARK_HOME

ACCESS_KEY, SECRET_KEY = "test-access-key", "test-secret-key"


def download_hadoop_jars(profile):
    version = next(SPARK_HOME.glob("jars/hadoop-client-api-*")).stem.split("-")[-1]
    return downloads.download_jars(profile, {"hadoop.version": version})


@contextlib.contextmanager
def start_s3(directory):
    """Serves the bucket `udfs`. `filer_url` is its address in SeaweedFS's filer API, which bypasses Hadoop."""
    names = [f"{server}.port{suffix}" for server in ("master", "volume", "filer", "s3") for suffix in ("", ".grpc")]
    ports = dict(zip(names, find_free_ports(len(names)), strict=True))
    credentials = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
    identity = {"name": "tests", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}
    (directory / "s3.json").write_text(json.dumps({"identities": [identity]}))
    command = [
        downloads.install_seaweedfs(),
        "server",
        "-dir=.",
        f"-ip={HOST}",
        f"-ip.bind={HOST}",
        "-master.telemetry=false",
    ]
    command += [
        "-master.volumeSizeLimitMB=16",
        "-volume.max=32",
        "-volume.minFreeSpace=0",
        "-filer.localSocket=filer.sock",
    ]
    command += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock"]
    filer_url = f"http://{HOST}:{ports['filer.port']}/buckets/udfs"
    endpoint = f"http://{HOST}:{ports['s3.port']}"
    with start_process(
        [*command, *(f"-{name}={port}" for name, port in ports.items())], directory / "seaweedfs.log"
    ) as server:

        def wait_until_ready():
            server.wait_until(
                lambda: (
                    send_http_request(f"{filer_url}/ready", b"yes")
                    and send_http_request(f"{endpoint}/status") is not None
                )
            )

        settings = {
            "fs.s3a.access.key": ACCESS_KEY,
            "fs.s3a.secret.key": SECRET_KEY,
            "fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "fs.s3a.endpoint": endpoint,
            "fs.s3a.endpoint.region": "us-east-1",
            "fs.s3a.path.style.access": "true",
            "fs.s3a.connection.ssl.enabled": "false",
        }
        yield SimpleNamespace(
            uri="s3a://udfs", filer_url=filer_url, settings=settings, wait_until_ready=wait_until_ready
        )


@contextlib.contextmanager
def start_hdfs(directory):
    (port,) = find_free_ports(1)
    class_path = f"{SPARK_HOME}/jars/*:{download_hadoop_jars('hdfs')}/*"
    command = [
        "java",
        *FAST_START_JVM_OPTIONS.split(),
        "-cp",
        class_path,
        Path(__file__).with_name("MiniHdfs.java"),
        port,
    ]
    with start_process(command, directory / "hdfs.log") as server:
        yield SimpleNamespace(
            uri=f"hdfs://{HOST}:{port}/udfs",
            wait_until_ready=lambda: server.wait_until(lambda: "HDFS is up" in server.read_log()),
        )
