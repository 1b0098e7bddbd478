"""Starts server processes on loopback, and always stops them."""

import contextlib
import os
import signal
import socket
import subprocess
import time
import urllib.request

HOST = "127.0.0.1"

#: Long enough that only a hang exceeds it, even on a loaded machine.
TIMEOUT_SECONDS = 600


class Process:
    def __init__(self, popen, log_path):
        self.popen = popen
        self._log_path = log_path

    def read_log(self):
        return self._log_path.read_text(errors="replace")

    def wait_until(self, is_ready):
        """`is_ready` may raise OSError while the server is not listening yet."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while self.popen.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError):
                if is_ready():
                    return
            time.sleep(0.1)
        raise AssertionError(f"{self._log_path.stem} did not become ready:\n{self.read_log()[-4000:]}")


@contextlib.contextmanager
def start_process(command, log_path, environment=None):
    """Runs `command` in the directory of `log_path`. On exit, kills its process group, including its children."""
    with log_path.open("wb") as output:
        popen = subprocess.Popen(
            [str(part) for part in command],
            cwd=log_path.parent,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        yield Process(popen, log_path)
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(popen.pid, signal.SIGKILL)
        popen.wait()


def find_free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def send_http_request(url, body=None):
    """Sends a GET, or a PUT if there is a `body`. Ignores proxy settings."""
    request = urllib.request.Request(url, body, {"Content-Type": "application/octet-stream"} if body else {})
    request.method = "PUT" if body else "GET"
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
        request, timeout=TIMEOUT_SECONDS
    ) as response:
        return response.read()
