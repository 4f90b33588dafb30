"""Each public call at three sizes, a factor of ten apart, to show how its cost grows.

Arguments keep only the jobs whose module or call contains one of them.
"""

import sys
from importlib import import_module
from pkgutil import iter_modules

import jobs
from timing import best_time, duration, header, row


def chosen(words):
    for part in iter_modules(jobs.__path__):
        for job in getattr(import_module(f"jobs.{part.name}"), "JOBS", ()):
            if any(word in f"{part.name} {job.call}" for word in words):
                yield job


if __name__ == "__main__":
    header("call", "size", "at a tenth", "time", "at ten times", "growth", "the job needs")
    for job in chosen(sys.argv[1:] or [""]):
        sizes = job.size // 10, job.size, job.size * 10
        times = [best_time(job.prepare(size), seconds=0.05, repeats=1)[0] for size in sizes]
        growth = (f"{ratio:,.1f}×" for ratio in (times[2] / times[1], 10**job.power))
        row(f"`{job.call}`", f"{job.size:,} {job.scaled}", *map(duration, times), *growth)
