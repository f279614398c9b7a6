"""Runs the tasks that are not yet stored, on the cores that the run is given."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import joblib

from prescreen.pipeline.context import Context
from prescreen.runner.plan import Plan
from prescreen.runner.progress import Reporter, progress_bar
from prescreen.runner.task import Task
from prescreen.runner.work import Result, do_task
from prescreen.store import Store


def execute(plan: Plan, work: Path, jobs: int, *, show: bool) -> dict[str, Result]:
    """Every task's result, by key. `work` keeps finished tasks for the next run."""
    finished, results = Store(work / "tasks"), {}
    tasks = {task.key: task for task in plan.tasks}
    for key in tasks:
        with suppress(KeyError):
            results[key] = finished.get(key) | {"reused": True}
    waiting = [task for key, task in tasks.items() if key not in results]
    with progress_bar(len(tasks), len(results), work / "progress", show=show) as advance:
        for key, result in _run(plan, waiting, work, jobs):
            results[key] = result
            advance()
    return results


def prune(plan: Plan, work: Path) -> None:
    """Forget what this study no longer needs."""
    wanted = {task.key for task in plan.tasks} | {task.world for task in plan.tasks}
    for path in [*work.glob("tasks/*"), *work.glob("shared/*")]:
        if path.name not in wanted:
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _run(plan: Plan, tasks: Sequence[Task], work: Path, jobs: int) -> Iterator[tuple[str, Result]]:
    def call(task: Task, threads: int) -> tuple[object, ...]:
        shared, reporter = Store(work / "shared" / task.world), Reporter(work / "progress")
        context = Context(plan.registry, shared, 0, threads, task.sensitivity, reporter)
        return task, plan.data.cohorts[task.outcome], context, Store(work / "tasks")

    # The final fits are the largest, and a long task is best started early.
    together = sorted((t for t in tasks if not t.all_cores), key=lambda t: not t.split.is_final)
    workers = min(jobs, len(together))
    if workers:
        pool = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
        yield from pool(joblib.delayed(do_task)(*call(t, jobs // workers)) for t in together)
    for task in tasks:
        if task.all_cores:
            yield do_task(*call(task, jobs))  # type: ignore[arg-type]
