"""The contents of a run's folder."""

from __future__ import annotations

import json
import platform
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from prescreen.errors import RunError
from prescreen.evaluation.evaluate import Evaluation
from prescreen.evaluation.held import gather
from prescreen.evaluation.rival import rivals
from prescreen.filenames import FileNames
from prescreen.hashing import key_of
from prescreen.report.answer import answer
from prescreen.report.page import render
from prescreen.report.view import StudyView
from prescreen.results.card import manifest_of
from prescreen.runner.plan import Plan
from prescreen.runner.work import Result
from prescreen.saved.file import FORMAT_VERSION, with_manifest
from prescreen.spec.document import to_yaml
from prescreen.spreadsheet import to_csv


def run_files(
    plan: Plan, results: Mapping[str, Result], timings: dict[str, float]
) -> dict[str, bytes]:
    started = time.perf_counter()
    held = gather(plan.tasks, results) | rivals(plan)
    evaluation = Evaluation(plan.study, plan.data.cohorts, held)
    view = StudyView(plan, results, evaluation)
    if not evaluation.held:
        causes = {failure["cause"]: failure["task"] for failure in reversed(view.failures)}
        lines = [f"{task}: {cause}" for cause, task in causes.items()]
        raise RunError("\n".join([*lines[:20], "No model gave a result, so nothing was replaced."]))
    files = {
        "metrics.csv": to_csv(evaluation.metrics),
        "folds.csv": to_csv(evaluation.folds),
        "predictions.parquet": evaluation.predictions().to_parquet(index=False),
        "study.yaml": to_yaml(plan.study.model_dump()).encode(),
    }
    evaluated = time.perf_counter()
    files |= render(view)
    outcomes = _outcomes(view, files)
    timings |= {"evaluate": evaluated - started, "report": time.perf_counter() - evaluated}
    reused = sum("reused" in result for result in results.values())
    info = {
        "format_version": FORMAT_VERSION,
        "title": plan.study.title,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"python": platform.python_version(), **plan.versions},
        "data_hash": key_of([cohort.digest for cohort in plan.data.cohorts.values()]),
        "timings": {step: round(seconds, 3) for step, seconds in timings.items()},
        "tasks": {"fitted": len(results) - reused, "reused": reused},
        "outcomes": outcomes,
        "answers": {outcome.name: answer(outcome) for outcome in view.outcomes},
        "failures": view.failures,
        "files": sorted([*files, "run.json"]),
    }
    return files | {"run.json": json.dumps(info, indent=2, ensure_ascii=False).encode()}


def _outcomes(view: StudyView, files: dict[str, bytes]) -> dict[str, Any]:
    """Each outcome's entry in `run.json`. Its saved models are added to `files`."""
    folders, outcomes = FileNames(), {}
    for outcome in view.outcomes:
        cohort, folder, names, models = outcome.cohort, folders.new(outcome.name), FileNames(), {}
        for model in view.plan.study.models:
            for _, result in outcome.fits(model.name):
                if "model" in result:
                    models[model.name] = path = f"models/{folder}/{names.new(model.name)}.skops"
                    files[path] = with_manifest(
                        result["model"], manifest_of(outcome, model, result)
                    )
        external = {"external": cohort.external.counts} if cohort.external else {}
        counts = {**cohort.sample.counts, "predictors": list(cohort.predictors), **external}
        outcomes[outcome.name] = {**counts, "models": models}
    return outcomes
