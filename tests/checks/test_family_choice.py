"""Which families of checks run, and on which random numbers."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from rlbounds.checks import suite
from rlbounds.checks.result import Result, Verdict
from rlbounds.checks.stage import Setup
from rlbounds.checks.work import Work


@pytest.fixture
def draws(monkeypatch):
    families = {name: (name.upper(), name) for name in ("aa", "bb", "cc")}
    for name in families:
        monkeypatch.setitem(sys.modules, name, SimpleNamespace(stages=lambda setup: setup.rng.random()))
    monkeypatch.setattr(suite, "FAMILIES", families)
    return lambda only: suite.built_in_stages(Setup(None, None, 1, None, np.random.default_rng(0)), only)


def test_each_family_keeps_its_own_stream_whichever_others_run(draws):
    every = draws(None)
    assert list(every) == ["AA", "BB", "CC"]
    assert len(set(every.values())) == 3
    assert draws(["cc", "bb", "aa"]) == every
    assert draws("cc") == {"CC": every["CC"]}


@pytest.mark.parametrize("only", [[], 5, "dd", ["aa", "bb", "cc", "dd"]])
def test_an_empty_or_unknown_choice_is_refused(draws, only):
    with pytest.raises(ValueError, match="some of aa, bb, cc"):
        draws(only)


def test_the_checks_of_users_work_load_nothing_for_trials():
    script = "import sys, rlbounds.checks.suite; assert not {'pandas', 'joblib'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_features_add_the_checks_of_the_fixed_point(monkeypatch):
    always, with_features = (Result(name=name, verdict=Verdict.HOLDS, reason="") for name in "ab")
    monkeypatch.setattr(suite, "_CHECKS", [lambda *_: [always]])
    monkeypatch.setattr(suite.deterministic, "check_fixed_point", lambda *_: [with_features])
    for projection, names in [(None, ["a"]), (object(), ["a", "b"])]:
        found = suite.check_work(None, Work("mine", np.zeros(1)), projection)
        assert [(row.subject, row.name) for row in found.results] == [("mine", name) for name in names]
