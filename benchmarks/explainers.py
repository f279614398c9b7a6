"""Times model-agnostic SHAP and LIME against their libraries, at equal error.

    python benchmarks/explainers.py PATH/TO/osmi/survey.csv

The models are those of studies/osmi-explanations.yaml. The libraries explain one row at a time and
call the same pipeline, with one column a question. Our budget is raised until our error against a
long reference run is no larger than the library's. Times are CPU seconds on one thread.
"""

import sys
import tempfile
import time
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import shap
from lime.lime_tabular import LimeTabularExplainer
from speeds import record
from threadpoolctl import threadpool_limits

from prescreen.api import plan_study
from prescreen.running.protocols import setting_of
from prescreen.testing import make_context

STUDY = Path(__file__).parents[1] / "studies" / "osmi-explanations.yaml"
SHAP_MODELS, LIME_MODELS = ("knn", "naive_bayes"), ("logistic", "knn", "random_forest")
SHAP_ROWS, LIME_ROWS, LIME_CHECKED, BACKGROUND = 8, 50, 8, 100
NO_ANSWER = -1


def timed(call):
    started = time.process_time()
    return call(), time.process_time() - started


def error(values, reference):
    """The root mean square error, as a share of the reference's."""
    return np.linalg.norm(values[: len(reference)] - reference) / np.linalg.norm(reference)


def table(rows):
    return np.nan_to_num(rows.codes, nan=NO_ANSWER)


def risk_of(model):
    return lambda codes: model.risk(np.where(codes == NO_ANSWER, np.nan, codes))


def ours(name, model, rows, context, seed=0, **options):
    """The values, and the seconds for each row, examples included."""
    explainer = context.component("explainer", {"use": name, "with": options})
    found, seconds = timed(lambda: explainer.explain(model, rows, replace(context, seed=seed)))
    return found.values.to_numpy(), seconds / (len(found.values) + len(found.examples))


def compare(title, theirs, seconds, reference, runs):
    target, result = error(theirs, reference), "no budget reached that error"
    for budget, (values, own) in runs:
        if (reached := error(values, reference)) <= target:
            result = f"ours ({budget:>6,}) {own * 1e3:5.1f} ms, error {reached:5.1%}"
            result += f" | {seconds / own:4.1f} times as fast"
            record(f"{title}, one row", title.split()[0].lower(), seconds, own)
            break
    print(f"{title:<30} library {seconds * 1e3:6.1f} ms a row, error {target:5.1%} | {result}")


def bench_shap(name, model, training, held_out, context):
    background = training.take(np.random.default_rng(0).permutation(len(training))[:BACKGROUND])
    rows = held_out.take(slice(SHAP_ROWS)).held_out_from(background)
    risk, data = risk_of(model), table(rows)

    def run(evaluations, seed=0):
        return ours("shap", model, rows, context, seed, method="agnostic", evaluations=evaluations)

    reference, _ = run(120_000, seed=1)
    runs = [(budget, run(budget)) for budget in (2500, 5000, 7500, 10_000, 15_000, 25_000)]
    masker = shap.maskers.Independent(table(background), max_samples=BACKGROUND)
    permutation = shap.PermutationExplainer(risk, masker, seed=0)
    kernel = shap.KernelExplainer(risk, table(background))
    # 500 coalitions are the default of the explainer that the library picks for these models.
    libraries = {
        "permutation": lambda row: permutation(row[None], max_evals=500, silent=True).values[0],
        "kernel": lambda row: kernel.shap_values(row, nsamples=500, l1_reg=0, silent=True),
    }
    permutation(data[:1], max_evals=50, silent=True)  # compiles its helpers
    for kind, explain in libraries.items():
        values, seconds = timed(lambda explain=explain: np.array([explain(row) for row in data]))
        compare(
            f"SHAP of {name}, against its {kind} explainer",
            values,
            seconds / len(data),
            reference,
            runs,
        )


def bench_lime(name, model, training, held_out, context):
    rows, risk = held_out.take(slice(LIME_ROWS)).held_out_from(training), risk_of(model)
    categories = [n for n, question in enumerate(rows.questions) if not question.is_number]
    library = LimeTabularExplainer(
        table(training), categorical_features=categories, feature_selection="none", random_state=0
    )

    def both(codes):
        found = risk(codes)
        return np.column_stack([1 - found, found])

    def explain(samples):
        data = table(rows)[:LIME_CHECKED]
        found = [library.explain_instance(row, both, num_samples=samples) for row in data]
        return np.array([[weight for _, weight in sorted(e.local_exp[1])] for e in found])

    reference = explain(60_000)
    values, seconds = timed(lambda: explain(5000))
    budgets = (5000, 6000, 7500, 10_000, 15_000)
    runs = ((budget, ours("lime", model, rows, context, samples=budget)) for budget in budgets)
    compare(f"LIME of {name}", values, seconds / LIME_CHECKED, reference, runs)


def main(path):
    plan = plan_study(STUDY, path)
    with tempfile.TemporaryDirectory() as folder:
        context, tasks = make_context(folder), {task.model.name: task for task in plan.tasks}
        for bench, names in ((bench_shap, SHAP_MODELS), (bench_lime, LIME_MODELS)):
            for name in names:
                setting = setting_of(tasks[name], plan.data.cohorts["treatment"], context)
                model = context.fit(setting.model, setting.training)
                bench(name, model, setting.training, setting.held_out["holdout"][0], context)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    np.random.seed(0)  # noqa: NPY002 (the kernel explainer takes no seed)
    with threadpool_limits(1):
        main(sys.argv[1])
