"""``rlbounds check`` beside release 0.2.0, on its first run and on later ones. It needs the git history."""

import os
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from zipfile import ZipFile

from timing import duration, header, row

ROOT, RELEASE = Path(__file__).parents[1], "277b25a"
MODELS = ["gym:FrozenLake8x8-v1"]
FIRST_RUNS, LATER_RUNS = 3, 3


def seconds(source, model, folder):
    command = [sys.executable, "-m", "rlbounds", "check", model, "--gamma", "0.95"]
    environment = os.environ | {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": str(folder / "compiled")}
    began = perf_counter()
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return perf_counter() - began


def medians(sources, model):
    """For the first runs and for the later ones. The sources take turns, in case the machine drifts."""
    first, later = [], []
    for _ in range(FIRST_RUNS):
        with TemporaryDirectory() as one, TemporaryDirectory() as other:
            for times in first, *[later] * LATER_RUNS:
                times.append([*map(seconds, sources, [model] * 2, map(Path, (one, other)))])
    return [[*map(median, zip(*times, strict=True))] for times in (first, later)]


with TemporaryDirectory() as released:
    archive = ["git", "archive", "--format=zip", RELEASE, "rlbounds"]
    ZipFile(BytesIO(subprocess.check_output(archive, cwd=ROOT))).extractall(released)
    for source in released, ROOT / "rlbounds":  # as pip does when it installs
        subprocess.run([sys.executable, "-m", "compileall", "-q", source], check=True)
    header("model", "run", "now", "0.2.0", "share")
    for model in sys.argv[1:] or MODELS:
        for run, (now, then) in zip(("first", "later"), medians([ROOT, released], model), strict=True):
            row(model.removeprefix("gym:"), run, duration(now), duration(then), f"{now / then:.2f}")
