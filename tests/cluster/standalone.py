"""A standalone cluster, and applications that record results for tests to assert on."""

import contextlib
import json
import os
import sys
from pathlib import Path

import pytest

from cluster.processes import HOST, TIMEOUT_SECONDS, find_free_ports, send_http_request, start_process
from support import ROOT
from support.sessions import FAST_START_JVM_OPTIONS, IS_SPARK_3, SPARK_HOME

APPS = Path(__file__).parent / "apps"

SETTINGS = {
    "spark.cores.max": 1,
    "spark.driver.extraJavaOptions": FAST_START_JVM_OPTIONS,
    "spark.driver.host": HOST,
    "spark.executor.extraJavaOptions": FAST_START_JVM_OPTIONS,
    "spark.executor.memory": "600m",
    "spark.scheduler.maxRegisteredResourcesWaitingTime": f"{TIMEOUT_SECONDS}s",
    "spark.scheduler.minRegisteredResourcesRatio": 1,
    "spark.sql.shuffle.partitions": 2,
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


def build_environment(**overrides):
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(ROOT / "tests"), os.environ.get("PYTHONPATH", "")]),
        "SPARK_DAEMON_JAVA_OPTS": f"{FAST_START_JVM_OPTIONS} -Dspark.master.rest.enabled=false",
        "SPARK_HOME": str(SPARK_HOME),
        "SPARK_LAUNCHER_OPTS": FAST_START_JVM_OPTIONS,
        "SPARK_SCALA_VERSION": "2.12" if IS_SPARK_3 else "2.13",
        **overrides,
    }


def create_observability_settings(directory):
    """Returns settings that enable every output in which Spark shows a query: event log, INFO log and UI."""
    (directory / "events").mkdir()
    return {
        "spark.eventLog.compress": "false",
        "spark.eventLog.dir": directory / "events",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.rolling.enabled": "false",
        "spark.log.level": "INFO",
        "spark.ui.enabled": "true",
        "spark.ui.port": find_free_ports(1)[0],
    }


def read_event_log(directory):
    return "".join(log.read_text() for log in (directory / "events").glob("app-*"))


class AppResults:
    """The results that an application recorded. A failed step fails only the tests that read it."""

    def __init__(self, directory, log):
        self.directory, self.log = directory, log
        results_path = directory / "results.jsonl"
        lines = results_path.read_text().splitlines() if results_path.exists() else []
        self._steps = {step["name"]: step for step in map(json.loads, lines)}

    def __getitem__(self, name):
        step = self._steps.get(name, {"failure": f"the application ended before `{name}`:\n{self.log[-4000:]}"})
        if "failure" in step:
            pytest.fail(step["failure"], pytrace=False)
        return step["value"]


def run_app(launcher, app, directory, inputs, **variables):
    """`inputs` is passed in a file, because Spark's UI shows an application's arguments."""
    (directory / "inputs.json").write_text(json.dumps(inputs, default=str))
    with start_process(
        [*launcher, APPS / f"{app}.py"], directory / f"{app}.log", build_environment(**variables)
    ) as process:
        process.popen.wait(TIMEOUT_SECONDS)
        return AppResults(directory, process.read_log())


def run_python(app, directory, inputs, **variables):
    return run_app([sys.executable], app, directory, inputs, **variables)


class Cluster:
    def __init__(self, url, directory):
        self.url = url
        self._directory = directory

    def build_submit_command(self, options=(), settings=None):
        pairs = {**SETTINGS, **(settings or {})}.items()
        confs = [part for key, value in pairs for part in ("--conf", f"{key}={value}")]
        return [SPARK_HOME / "bin/spark-submit", "--master", self.url, "--deploy-mode", "client", *confs, *options]

    def submit(self, app, directory, inputs, options=(), settings=None):
        return run_app(self.build_submit_command(options, settings), app, directory, inputs)

    def read_executor_logs(self):
        return "".join(log.read_text(errors="replace") for log in self._directory.glob("worker-*/app-*/*/std*"))


@contextlib.contextmanager
def start_cluster(directory):
    """A master and two workers of one core each."""
    port, *ui_ports = find_free_ports(4)
    url = f"spark://{HOST}:{port}"

    def start_daemon(name, role, ui_port, *arguments):
        command = [SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{role}", "--host", HOST]
        return start_process(
            [*command, "--webui-port", ui_port, *arguments], directory / f"{name}.log", build_environment()
        )

    with contextlib.ExitStack() as stack:
        master = stack.enter_context(start_daemon("master", "master.Master", ui_ports[0], "--port", port))
        master.wait_until(lambda: send_http_request(f"http://{HOST}:{ui_ports[0]}/json/"))
        for number in (1, 2):
            resources = ["--cores", 1, "--memory", "1g", "--work-dir", directory / f"worker-{number}"]
            stack.enter_context(start_daemon(f"worker-{number}", "worker.Worker", ui_ports[number], *resources, url))
        master.wait_until(
            lambda: json.loads(send_http_request(f"http://{HOST}:{ui_ports[0]}/json/"))["aliveworkers"] == 2
        )
        yield Cluster(url, directory)
