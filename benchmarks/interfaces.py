"""Each public call at three sizes, a factor of ten apart, to show how its cost grows.

Arguments keep only the jobs whose module or call contains one of them.
"""

import gc
import sys
from importlib import import_module
from itertools import groupby
from pkgutil import iter_modules

import jobs
from timing import best_time, duration, header, row


def chosen(words):
    """Jobs, each with its module."""
    for part in iter_modules(jobs.__path__):
        module = import_module(f"jobs.{part.name}")
        for job in getattr(module, "JOBS", ()):
            if any(word in f"{part.name} {job.call}" for word in words):
                yield module, job


def seconds(job, size):
    run = job.prepare(size)
    gc.collect()
    gc.freeze()  # or a call would pay for the collector's walks over what earlier jobs loaded
    return best_time(run, seconds=0.03, repeats=1)[0]


def measured(job):
    if job.size is None:
        return job.scaled, "", duration(seconds(job, None)), "", "", ""
    times = [seconds(job, size) for size in (job.size // 10, job.size, job.size * 10)]
    growth = f"{times[2] / times[1]:,.1f}", f"{10**job.power:,.0f}"
    return f"{job.size:,} {job.scaled}", *map(duration, times), *growth


if __name__ == "__main__":
    for module, found in groupby(chosen(sys.argv[1:] or [""]), lambda pair: pair[0]):
        print(f"\n## {module.__name__.removeprefix('jobs.').capitalize()}\n")
        header("call", "size", "a tenth", "time", "ten times", "growth", "needed")
        for _, job in found:
            row(f"`{job.call}`", *measured(job))
