"""How often the guard stops a sound cohort, and what is left of the leak from copied rows.

python benchmarks/guard.py
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

import prescreen
from prescreen.api import plan_study

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from synthetic import entered_twice, sound_cohort

SPEC = {"outcomes": {"case": {"column": "case", "positive": 1}}, "models": ["auto"]}


def alarms(seed):
    """Why a sound cohort was stopped, and how many of its people were taken for copies."""
    frame = sound_cohort(seed)
    try:
        plan = plan_study(SPEC, frame)
    except prescreen.DataError as error:
        return str(error), 0
    return "", len(frame) - plan.data.cohorts["case"].sample.counts["people"]


def auc_on_noise(seed):
    with tempfile.TemporaryDirectory() as folder:
        run = prescreen.run(SPEC, data=entered_twice(seed), out=folder, jobs=1, progress=False)
    return run.metrics.query("metric == 'auc'")["value"].item()


def main():
    found = [alarms(seed) for seed in range(1000, 1400)]
    print(f"Sound cohorts stopped: {sum(bool(why) for why, _ in found)} of {len(found)}")
    print(*(why for why, _ in found if why), sep="\n")
    print(f"Sound cohorts with rows taken for copies: {[lost for _, lost in found if lost]}")
    aucs = Parallel(-1)(delayed(auc_on_noise)(seed) for seed in range(1000, 1100))
    print(f"A fifth entered twice, no signal: mean AUC {np.mean(aucs):.3f} over {len(aucs)}")


if __name__ == "__main__":
    main()
