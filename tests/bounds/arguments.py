"""Valid arguments for every built-in bound. Where a domain or a condition rules out the general choice, the
family's `examples.py` gives ARGUMENTS: for each bound's name, the arguments to use instead."""

import runpy
from pathlib import Path

EXAMPLES = {"gamma": 0.9, "delta": 0.05, "n": 1000, "period": 3, "initial_error": 9.5}
ARGUMENTS = {
    name: arguments
    for path in Path(__file__).parent.glob("*/examples.py")
    for name, arguments in runpy.run_path(path)["ARGUMENTS"].items()
}


def example(bound):
    def choose(i, domain):
        scalar = 7 if domain.count else 0.3 + i / 64
        return [scalar, 2 * scalar] if domain.vector else scalar

    general = {name: EXAMPLES.get(name, choose(i, x)) for i, (name, x) in enumerate(bound.parameters.items())}
    return general | ARGUMENTS.get(bound.name, {})
