"""The commands, each in a process of its own, so that start-up counts."""

import subprocess
import sys
from functools import partial

from .files import log_file, model_file
from .job import SCRATCH, Job


def command(line, file=None):
    """``{}`` in the line stands for the file of the job's size."""

    def prepare(size):
        words = [str(file(size)) if word == "{}" else word for word in line.split()]
        arguments = [sys.executable, "-m", "rlbounds", *words]
        return partial(subprocess.run, arguments, cwd=SCRATCH.name, check=True, capture_output=True)

    return prepare


npz, csv, log = partial(model_file, ".npz"), partial(model_file, ".csv"), partial(log_file, ".csv")
JOBS = [
    Job("rlbounds list", "", None, command("list")),
    Job("rlbounds bound", "", None, command("bound greedy_loss error=0.1 gamma=0.9")),
    Job(
        "rlbounds bound",
        "with a target",
        None,
        command("bound pac_consistent hypotheses=1000 delta=0.05 target=0.1"),
    ),
    Job("rlbounds solve", "states, .npz", 10_000, command("solve {}", npz)),
    Job(
        "rlbounds solve",
        "states, .csv, --out, --json",
        5000,
        command("solve {} --gamma 0.95 --out solved --json", csv),
    ),
    Job("rlbounds certify", "rows", 100_000, command("certify {} --gamma 0.95 --reward-range 0 1", log)),
    Job("rlbounds check", "states", 100, command("check {}", npz)),
]
