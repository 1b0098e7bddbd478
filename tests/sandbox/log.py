import time

from support.sessions import read_executor_log


def wait_for_log(substring, log_offset, count=1):
    """Waits until the executor log after `log_offset` contains `substring` `count` times, and returns that part.

    Spark's worker copies the executor's stderr to the log asynchronously.
    """
    deadline = time.monotonic() + 60
    while (log := read_executor_log()[log_offset:]).count(substring) < count:
        assert time.monotonic() < deadline, f"the executor did not log {substring!r}"
        time.sleep(0.02)
    return log
