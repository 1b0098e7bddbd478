"""Cancels a query once the executor log shows that its guests are running."""

import time
from concurrent.futures import ThreadPoolExecutor

from sandbox.log import wait_for_log
from support.queries import assert_raises_with
from support.sessions import read_executor_log

#: A guest prints this before it enters an infinite loop.
LOOP_MARKER = "looping on"

#: Shared, because Py4J starts a driver JVM thread for each Python thread.
CANCELLATION_POOL = ThreadPoolExecutor(1)


def cancel_while_running(frame, task_count):
    """Runs `frame`, cancels it once `task_count` guests are looping, and returns the time of cancellation."""
    log_offset = len(read_executor_log())

    def cancel_jobs():
        try:
            wait_for_log(LOOP_MARKER, log_offset, count=task_count)
            return time.monotonic()
        finally:
            frame.sparkSession.sparkContext.cancelAllJobs()

    cancellation = CANCELLATION_POOL.submit(cancel_jobs)
    with assert_raises_with("cancelled"):
        frame.collect()
    return cancellation.result()
