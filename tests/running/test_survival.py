"""Runs that are cut short, on this machine and on a real Dask cluster."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

import prescreen
from helpers import CASE, cli, fit_all, survey
from prescreen.storage.store import Store
from running.mortal import Mortal


def with_plugin(folder, version="1.0"):
    """An environment in which the mortal model is installed."""
    (info := folder / f"mortal-{version}.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: mortal\nVersion: {version}\n")
    (info / "entry_points.txt").write_text("[prescreen]\nmortal = mortal\n")
    shutil.copy(Path(__file__).with_name("mortal.py"), folder)
    return os.environ | {"PYTHONPATH": str(folder)}


@pytest.fixture
def study(tmp_path):
    def written(**options):
        (tmp_path / "fuse").mkdir()
        survey().to_csv(tmp_path / "survey.csv", index=False)
        model = {"use": "mortal", "with": {"fuse": str(tmp_path / "fuse"), **options}}
        spec = {**CASE, "data": "survey.csv", "models": [model]}
        (tmp_path / "study.yaml").write_text(json.dumps(spec))
        return tmp_path / "study.yaml"

    return written


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    survey().to_csv(folder / "survey.csv", index=False)
    return fit_all({"models": ["mortal"]}, folder / "survey.csv", folder, [Mortal])[2].predictions()


def command(*args, env):
    line = [sys.executable, "-m", "prescreen", *map(str, args)]
    # A background job inherits an ignored Ctrl-C.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.run(line, env=env, capture_output=True, text=True, preexec_fn=heed)


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_the_same_command_resumes(study, tmp_path, expected, sent, status):
    arguments, env = ("run", study(signal=sent.value), "--jobs", 1), with_plugin(tmp_path / "site")
    assert command(*arguments, env=env).returncode == status
    assert command(*arguments, env=env).returncode == 0
    run = prescreen.load_run(tmp_path / "runs/study")
    assert run.info["tasks"] == {"fitted": 4, "reused": 2}
    assert run.predictions.equals(expected)


def test_a_workers_death_costs_nothing_and_a_deadly_model_is_named(study, tmp_path, expected):
    run = prescreen.run(study(), plugins=[Mortal], jobs=2)
    assert (tmp_path / "fuse/burnt").exists()
    assert run.predictions.equals(expected)
    deadly = {
        "models": [
            {"use": "mortal", "with": {"fuse": str(tmp_path / "fuse"), "always": True}},
            "lda",
        ],
        "validation.holdout": 0.3,
    }
    run = prescreen.run(tmp_path / "study.yaml", plugins=[Mortal], jobs=2, overrides=deadly)
    assert set(run.metrics["model"]) == {"lda"}
    assert run.failures[0].startswith("mortal for case, the final fit: Its worker died")


def test_a_full_disk_or_a_failed_rerun_leaves_the_last_report(study, tmp_path, monkeypatch):
    def run(models):
        return cli("run", tmp_path / "study.yaml", "--jobs", 1, "--set", f"models={models}")

    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    study()
    assert run("[lda]").exit_code == 0
    report = (tmp_path / "runs/study/report.html").read_bytes()
    failed = run("[{use: logistic, with: {penalty: l1, solver: lbfgs}}]")
    assert (failed.exit_code, "nothing was replaced" in failed.output) == (1, True)
    for owner, method in ((Store, "put_bytes"), (Path, "write_bytes")):
        with monkeypatch.context() as patch:
            patch.setattr(owner, method, full)
            result = run("[lda, knn]" if owner is Store else "[lda]")
        assert (result.exit_code, "No space left" in result.output) == (1, True)
    assert (tmp_path / "runs/study/report.html").read_bytes() == report
    assert run("[lda, knn]").exit_code == 0
    assert prescreen.load_run(tmp_path / "runs/study").info["tasks"] == {"fitted": 6, "reused": 6}


@pytest.fixture
def cluster(tmp_path):
    """A scheduler on this machine, and a way to start workers."""
    distributed = pytest.importorskip("distributed")
    workers = []
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as scheduler, scheduler.get_client() as client:

        def start(*envs):
            line = [
                sys.executable,
                "-m",
                "distributed.cli.dask_worker",
                scheduler.scheduler_address,
            ]
            line += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
            line += [f"--local-directory={tmp_path / 'dask'}"]
            alive = sum(worker.poll() is None for worker in workers)
            workers.extend(subprocess.Popen(line, env=e, stderr=subprocess.DEVNULL) for e in envs)
            client.wait_for_workers(alive + len(envs), timeout=120)
            return scheduler.scheduler_address, workers

        yield start
        for worker in workers:
            worker.kill()
            worker.wait()


def test_a_cluster_gives_the_same_results_though_a_worker_dies(study, tmp_path, cluster, expected):
    env, spec = with_plugin(tmp_path / "site"), study()
    address, workers = cluster(env, env)
    result = command("run", spec, "--cluster", address, env=env)
    assert result.returncode == 0, result.stderr
    assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]
    assert prescreen.load_run(tmp_path / "runs/study").predictions.equals(expected)

    cluster(os.environ, with_plugin(tmp_path / "other", "2.0"))
    result = command("run", spec, "--cluster", address, "--out", tmp_path / "again", env=env)
    assert result.returncode == 2
    assert "lacks the model mortal" in result.stderr
    assert "has 2.0+" in result.stderr
    assert not list(tmp_path.glob("again/.prescreen/tasks/*"))


def test_a_scheduler_that_dies_gives_a_remedy(study, tmp_path):
    pytest.importorskip("distributed")
    env, contact = with_plugin(tmp_path / "site"), tmp_path / "scheduler.json"

    def start(role, *options):
        line = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--host=127.0.0.1", *options]
        line += ["--no-dashboard", f"--scheduler-file={contact}"]
        return subprocess.Popen(line, env=env, stderr=subprocess.DEVNULL, cwd=tmp_path)

    scheduler = start("scheduler", "--port=0", "--dashboard-address=127.0.0.1:0")
    worker = start("worker", "--nthreads=1", "--no-nanny")
    try:
        until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        result = command("run", study(victim=scheduler.pid), "--cluster", address, env=env)
    finally:
        for process in (scheduler, worker):
            process.kill()
            process.wait()
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result.stderr
    assert "stopped answering" in result.stderr


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_workers_end_when_their_parent_is_killed(study, tmp_path):
    psutil = pytest.importorskip("psutil")
    line = [sys.executable, "-m", "prescreen", "run", study(pause=600), "--jobs=2"]
    parent = subprocess.Popen(line, env=with_plugin(tmp_path / "site"), stderr=subprocess.DEVNULL)
    until(lambda: len(list((tmp_path / "fuse").iterdir())) == 2)
    workers = psutil.Process(parent.pid).children()
    parent.kill()
    parent.wait()

    def ended(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    assert len(workers) >= 2
    until(lambda: all(map(ended, workers)))
