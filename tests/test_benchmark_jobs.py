"""No public function or command is left out of `benchmarks/interfaces.py`."""

import inspect
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import rlbounds as rb
from rlbounds.cli.app import app


def public_functions(module):
    for name in module.__all__:
        member = getattr(module, name)
        if inspect.ismodule(member) and hasattr(member, "__all__"):
            yield from public_functions(member)
        elif inspect.isfunction(member) or isinstance(member, rb.Bound):
            yield member


def test_every_public_function_and_command_has_a_job(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    calls = {job.call for _, job in import_module("interfaces").chosen([""])}
    commands = {f"rlbounds {command.name}" for command in app.registered_commands}
    assert commands <= calls
    timed = [
        attrgetter(call)(rb)
        for call in calls - commands
        if "." not in call or call.rpartition(".")[0].islower()
    ]
    assert sorted({f.__name__ for f in public_functions(rb) if f not in timed}) == []
