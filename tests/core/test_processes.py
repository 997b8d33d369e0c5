"""Helpers really take part, never change a result, and leave nothing behind."""

import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from math import inf
from pathlib import Path

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import cwm_cli as cwm
from cwm_cli.core import processes
from cwm_cli.core.design import Design
from cwm_cli.core.engine import Engine
from cwm_cli.core.parallel import _one_blas_thread, cores, numerics
from cwm_cli.core.processes import expect_work, hands, map_processes
from cwm_cli.core.rows import Rows
from cwm_cli.core.starts import start
from cwm_cli.core.structure import InputType, Structure


def eventually(holds, patience=60):
    deadline = time.monotonic() + patience
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def hire(jobs=2):
    expect_work(jobs, inf)
    eventually(lambda: hands(jobs, inf) == jobs)


def large_rows(family="gaussian", count=300_000):
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, (count, 2))
    if family == "binomial":
        trials = rng.integers(1, 9, count)
        return Rows(x, 1.0 * rng.binomial(trials, 0.5 + np.tanh(x[:, 0]) / 3), 1.0 * trials)
    return Rows(x, np.tanh(x[:, 0]) + 0.25 * rng.normal(size=count))


def pass_bytes(engine):
    with numerics():
        state = start(Engine(engine.design, engine.rows.sample(500)), 0, np.random.default_rng(0))
        objective, moments, local = engine.expect(state)
        sums = objective, moments, *local, engine.log_likelihoods([state])
    return [np.asarray(each).tobytes() for each in sums]


def large_engine(jobs, family="gaussian"):
    rows = large_rows(family)
    return Engine(Design.of(Structure((InputType(),) * 2, 8, family=family), rows), rows, jobs)


def test_a_helper_and_this_process_both_work_and_the_order_is_kept():
    hire()
    tasks, _, workers = zip(
        *map_processes(lambda task: (task, time.sleep(0.05), os.getpid()), range(6), 2, inf),
        strict=True,
    )
    assert tasks == tuple(range(6))
    assert len({*workers}) == len({*workers, os.getpid()}) == 2


def test_many_cores_hire_no_more_helpers_than_the_work_repays(monkeypatch):
    monkeypatch.setattr(processes, "_helpers", [])
    expect_work(64, 0.01)
    assert not processes._helpers
    assert list(map_processes(abs, [-1, -2], 64, inf)) == [1, 2]
    assert len(processes._helpers) == 1


def test_work_within_a_task_does_not_wait_for_a_busy_helper(tmp_path):
    flag, here = tmp_path / "flag", os.getpid()

    def work(_):
        if os.getpid() == here:
            assert list(map_processes(abs, [-1, -2], 2, 0.1)) == [1, 2]
            flag.touch()
        for _ in range(300):
            time.sleep(0 if flag.exists() else 0.1)
        return flag.exists()

    hire()
    assert all(list(map_processes(work, range(2), 2, inf)))


def test_little_work_stays_here():
    hire()
    assert set(map_processes(lambda _: os.getpid(), range(4), 2, 1e-4)) == {os.getpid()}


def test_the_task_of_a_killed_helper_is_done_here_and_another_is_hired():
    here = os.getpid()

    def work(task):
        return task if os.getpid() == here else os.kill(os.getpid(), signal.SIGKILL)

    hire()
    assert list(map_processes(work, range(4), 2, inf)) == [0, 1, 2, 3]
    hire()
    assert next(map_processes(lambda _: os.getpid(), range(2), 2, inf)) != here


def test_an_error_is_raised_as_without_helpers():
    hire()
    with pytest.raises(ZeroDivisionError):
        list(map_processes(lambda task: 1 / task, [0, 1], 2, inf))


def test_an_interruption_stops_a_busy_helper():
    def work(task):
        if task:
            raise KeyboardInterrupt
        time.sleep(600)

    hire()
    helper = next(iter(list(map_processes(lambda _: os.getpid(), range(2), 2, inf))))
    with pytest.raises(KeyboardInterrupt):
        list(map_processes(work, range(2), 2, inf))
    with pytest.raises(ProcessLookupError):
        os.kill(helper, 0)


@pytest.mark.parametrize(("jobs", "family"), [(2, "gaussian"), (3, "binomial")])
def test_a_shared_pass_does_not_change_a_bit_and_leaves_no_file(jobs, family, monkeypatch):
    received, receive = [], processes._Round._receive

    def spy(self, helper, outcome, sent):
        received.append(sent.exception())
        receive(self, helper, outcome, sent)

    monkeypatch.setattr(processes._Round, "_receive", spy)
    hire(jobs)
    engine = large_engine(jobs, family)
    assert pass_bytes(engine) == pass_bytes(large_engine(1, family))
    assert set(received) == {None}
    path = Path(engine.chunks._copy)
    copy = path.stat()
    assert copy.st_mode & 0o077 == 0
    del engine
    eventually(lambda: not (path.exists() and os.path.samestat(path.stat(), copy)))


def test_without_room_for_a_copy_the_pass_is_done_alone(monkeypatch, tmp_path):
    hire()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert pass_bytes(large_engine(2)) == pass_bytes(large_engine(1))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the copy has a name")
def test_a_killed_fit_leaves_no_copy_of_its_rows_and_no_helper(tmp_path):
    script = (
        "import numpy as np, cwm_cli as cwm; x = np.random.default_rng(0).random(10**6);"
        "cwm.fit(x, np.sin(9 * x) + x[::-1], clusters=8, iterations=10**5, jobs=2)"
    )
    options = {"env": os.environ | {"TMPDIR": str(tmp_path)}, "stderr": subprocess.DEVNULL}
    with psutil.Popen([sys.executable, "-c", script], **options) as fit:
        try:
            links = Path(f"/proc/{fit.pid}/fd")
            eventually(lambda: any("/cwm-" in os.path.realpath(link) for link in links.iterdir()))
            helpers = fit.children()
        finally:
            fit.kill()
    eventually(lambda: not any(map(is_alive, helpers)))
    assert not list(tmp_path.glob("cwm-*"))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_ctrl_c_while_a_helper_starts_is_quiet():
    script = (
        "import os, signal, time; from cwm_cli.core.processes import *;"
        "signal.signal(signal.SIGINT, lambda *_: None); expect_work(2, 9)\n"
        "while hands(2, 9) < 2: os.killpg(0, signal.SIGINT); time.sleep(0.02)\n"
        "print(os.getpid() != next(map_processes(lambda _: os.getpid(), [0, 1], 2, 9)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, start_new_session=True, timeout=120
    )
    assert (done.stdout.strip(), done.stderr) == (b"True", b"")


def test_a_worker_that_hired_helpers_exits_with_its_pool():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        worker = psutil.Process(pool.submit(os.getpid).result())
        pool.submit(expect_work, 2, inf).result()
        eventually(lambda: pool.submit(hands, 2, inf).result() == 2)
        pool.shutdown(wait=False)
        eventually(lambda: not is_alive(worker), patience=processes._IDLE_SECONDS / 2)


def test_jobs_also_limits_a_models_predictions(monkeypatch, tmp_path):
    monkeypatch.setattr(processes, "_helpers", [])
    rows = large_rows(count=60_000)
    model = cwm.fit(rows.x[:500], rows.y[:500], clusters=8, jobs=1)
    cwm.save(model, tmp_path / "model.json")
    for limited in model, cwm.load(tmp_path / "model.json", jobs=1):
        limited.predict(rows.x).crps(rows.y)
    assert not processes._helpers


def test_overlapping_users_keep_one_blas_thread_and_restore_the_callers():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]}

    with threadpool_limits(2):
        usual = threads()
        with ExitStack() as later_user:
            with numerics():
                later_user.enter_context(_one_blas_thread)
            assert threads() <= {1}
        assert threads() == usual


def test_shared_predictions_are_the_same():
    rows = large_rows(count=60_000)
    model = cwm.fit(rows.x[:500], rows.y[:500], clusters=8, jobs=1)

    def results(jobs):
        prediction = replace(model, jobs=jobs).predict(rows.x)
        arrays = prediction.crps(rows.y), prediction.quantile(0.1), prediction.sample(2)
        return [array.tobytes() for array in arrays]

    hire()
    assert results(2) == results(1)


def test_a_worker_of_another_pool_keeps_to_one_core():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(cores) == 1
        pool.apply(expect_work, (2, inf))
        time.sleep(1)
        assert pool.apply(hands, (2, inf)) == 1
