"""The native extension inside a Python process: threads, signals, forks and imports."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

#: A `damerau_distance` call on `LONG_STRINGS` would take an hour.
PRELUDE = """
import os, signal, sys, threading, time
import pyarrow as pa
import sparkwasm

LONG_STRINGS = "ab" * 10**6, "cd" * 10**6
"""


def run_script(script):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=120).stdout.split()


def test_threads_share_a_module(local_examples):
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda n: local_examples.sum_numbers(pa.array(range(5000)), n).to_pylist(), range(16))
    assert list(results) == [list(range(n, 5000 + n)) for n in range(16)]


def test_other_threads_run_during_a_call_and_ctrl_c_ends_it():
    script = """
        text = sparkwasm.load("builtin:text", timeout="1h")
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            text.damerau_distance(pa.array([LONG_STRINGS[0]] * 2), LONG_STRINGS[1])
        except KeyboardInterrupt:
            print("interrupted", text.edit_distance("a", "b"))

        threading.Thread(target=text.damerau_distance, args=LONG_STRINGS, daemon=True).start()
        time.sleep(0.3)
        print("awake", flush=True)
        os._exit(0)
    """
    assert run_script(script) == ["interrupted", "1", "awake"]


def test_a_forked_child_calls_compiles_and_repeat_string_out_without_pyspark():
    script = """
        text = sparkwasm.load("builtin:text", timeout="300ms")
        text.edit_distance("a", "b")
        if os.fork() == 0:
            print(text.edit_distance("kitten", "sitting"), sparkwasm.load("builtin:examples").cube(2))
            try:
                text.damerau_distance(*LONG_STRINGS)
            except sparkwasm.Error as error:
                print("timeout" in str(error), flush=True)
            os._exit(0)
        os.wait()
        print("pyspark" in sys.modules or "py4j" in sys.modules)
    """
    assert run_script(script) == ["3", "8", "True", "False"]


def test_forked_children_have_their_own_random_numbers(build_guest):
    script = f"""
        module = sparkwasm.load({build_guest("dependent")!r})
        module.random_numbers()
        for _ in range(2):
            if os.fork() == 0:
                print(*module.random_numbers(), flush=True)
                os._exit(0)
            os.wait()
        print(*module.random_numbers())
    """
    assert len(set(run_script(script))) == 9


def test_a_trap_is_an_error_whichever_signal_handlers_are_installed(build_guest):
    script = f"""
        import faulthandler
        module = sparkwasm.load({build_guest("fault_injection")!r})
        reset_handlers = lambda: [signal.signal(it, signal.SIG_DFL) for it in (signal.SIGSEGV, signal.SIGILL)]
        for replace_handlers in (faulthandler.enable, faulthandler.disable, reset_handlers):
            replace_handlers()
            for fault in ("recursion", "recursion with locals", "abort", "wild read"):
                try:
                    module.inject_fault(fault, 1)
                except sparkwasm.TrapError:
                    print("trapped")
    """
    assert run_script(script) == ["trapped"] * 12


@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss has another unit elsewhere")
def test_a_table_function_takes_at_most_twice_the_memory_of_its_result():
    script = """
        import resource
        get_peak_bytes = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10
        examples, texts = sparkwasm.load("builtin:examples"), pa.repeat("one two", 2_000_000)
        examples.words(texts[:10])
        initial_bytes = get_peak_bytes()
        result = examples.words(texts)
        print(len(result.flatten()), get_peak_bytes() - initial_bytes <= 2 * result.nbytes)
    """
    assert run_script(script) == ["4000000", "True"]
