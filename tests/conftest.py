import os
from pathlib import Path

import pytest
from hypothesis import settings

import prescreen

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("PRESCREEN_DATA")
    if not folder:
        pytest.skip("PRESCREEN_DATA is not set")
    return Path(folder).absolute()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Where pip has no CPU build of torch, whatever names a network skips."""
    try:
        return (yield)
    except prescreen.InputError as error:
        if all("needs torch" in problem.cause for problem in error.problems):
            pytest.skip("torch is not installed")
        raise
