import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pytest

from ucwm.errors import InputError, WorkerError
from ucwm.workers import LimitError, Limits, Pool, StoppedError, Template, map_in_workers

pytestmark = pytest.mark.slow

forks = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def slower_at_first(item):
    time.sleep(0.2 if item == 0 else 0)
    return item, os.getpid()


def troubled(item):
    if item == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if item == "hang":
        time.sleep(600)
    if item == "raise":
        raise InputError("no good")
    return item


def ids(state):
    """Of the process that built the state, and of this one."""
    return state, os.getpid()


def trouble(state, item):
    return bytearray(2**31) if item == "grow" else troubled(item)


def on_one_processor(state):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.nice(3)


def spin(state, seconds):
    start = time.process_time()
    while time.process_time() - start < seconds:
        pass


@forks
def test_a_patient_limit_leaves_out_the_wait_for_a_processor():
    rival = f"import os; os.sched_setaffinity(0, {{{min(os.sched_getaffinity(0))}}})\nwhile True: pass"
    with (
        Pool(int, 1, Limits(seconds=1, patient=True)) as pool,
        subprocess.Popen([sys.executable, "-c", rival]) as busy,
    ):
        try:
            pool.call(on_one_processor, seconds=30)
            start = time.monotonic()
            pool.call(spin, 0.5)
            assert time.monotonic() - start > 1
        finally:
            busy.kill()
        for endless in ((spin, 600), (trouble, "hang")):
            with pytest.raises(LimitError, match="1 second"):
                pool.call(*endless)


@pytest.fixture
def forking():
    template = Template(os.getpid)
    with Pool(template, 1, Limits(megabytes=512)) as pool:
        yield pool
    template.close()


@pytest.fixture(autouse=True)
def no_process_outlives_its_use():
    before = set(multiprocessing.active_children())
    yield
    assert set(multiprocessing.active_children()) <= before


@pytest.mark.quick
def test_results_keep_their_order_across_processes():
    items, processes = zip(*map_in_workers(slower_at_first, range(30), 2), strict=True)
    assert items == tuple(range(30))
    assert len(set(processes) - {os.getpid()}) == 2


def test_an_endless_input_is_read_only_a_little_ahead():
    numbers = itertools.count()
    results = map_in_workers(abs, numbers, 2)
    assert list(itertools.islice(results, 10)) == list(range(10))
    results.close()
    assert next(numbers) <= 14


@pytest.mark.parametrize(
    ("item", "error", "message"),
    [("die", WorkerError, "ended by signal 9"), ("raise", InputError, "no good")],
)
def test_a_failure_comes_in_its_turn_and_stops_busy_workers(item, error, message):
    results = map_in_workers(troubled, ["a", item, "hang"], 2)
    assert next(results) == "a"
    with pytest.raises(error, match=message):
        next(results)


def test_a_failing_input_loses_nothing_before_it():
    results = map_in_workers(abs, (1 // number for number in (1, -1, 0)), 2)
    assert [next(results), next(results)] == [1, 1]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_a_job_that_cannot_be_sent():
    with pytest.raises(WorkerError, match="picklable"):
        list(map_in_workers(lambda item: item, [1], 2))


def test_a_script_without_a_main_guard_is_told_so(write):
    script = "from ucwm.workers import map_in_workers\nlist(map_in_workers(abs, [1], 2))"
    done = subprocess.run([sys.executable, write({"a.py": script}) / "a.py"], capture_output=True, timeout=60)
    assert b'under `if __name__ == "__main__":`' in done.stderr.splitlines()[-1]


@forks
@pytest.mark.parametrize(
    ("item", "options", "error", "message"),
    [
        ("die", {}, WorkerError, "ended by signal 9"),
        ("grow", {}, LimitError, "memory limit of 512 MB"),
        ("hang", {"seconds": 0.2, "watch": lambda seconds: True}, LimitError, "time limit of 0.2 seconds"),
        ("hang", {"watch": lambda seconds: seconds < 0.2}, StoppedError, None),
    ],
)
def test_a_copy_is_replaced_without_building_its_state_again(forking, item, options, error, message):
    template, first = forking.call(ids)
    with pytest.raises(error, match=message):
        forking.call(trouble, item, **options)
    assert not os.path.exists(f"/proc/{first}")
    builder, second = forking.call(ids)
    assert (builder, second in (first, template)) == (template, False)


@forks
def test_copies_end_with_their_template_and_it_is_built_again(forking):
    template, _ = forking.call(ids)
    with pytest.raises(WorkerError, match="signal 9"):
        forking.call(trouble, "hang", seconds=60, watch=lambda _: not os.kill(template, signal.SIGKILL))
    assert forking.call(ids)[0] != template
