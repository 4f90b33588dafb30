"""The command uses other cores, and its answer does not depend on them."""

import os
import subprocess
import sys
from collections import Counter
from textwrap import dedent

import pytest

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="it forks only on several cores"
)
MODEL = "riverswim"
LOGGED = """
    import mmap, os, time
    from rlbounds.cli import main
    from rlbounds.report.running import Findings
    parent, run, began = os.getpid(), Findings.run, mmap.mmap(-1, 1)
    def logged(self, experiment, *arguments, **options):
        os.write(2, f"{os.getpid() == parent} {id(experiment)}\\n".encode())
        began[0] |= os.getpid() != parent
        for _ in range(600 * (os.environ["NUMBA_NUM_THREADS"] > "1")):  # let a fork take some work
            began[0] or time.sleep(0.1)
        FAULT
        run(self, experiment, *arguments, **options)
    Findings.run = logged
    main()
"""


def python(script, *arguments, cores=2, folder=None):
    command = [sys.executable, "-c", dedent(script), *arguments]
    environment = os.environ | {"NUMBA_NUM_THREADS": str(cores)}
    return subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True, check=False)


def check(folder, *options, fault="pass", cores=2):
    """What it printed and saved, and the runs of experiments as (in the first process, which one)."""
    done = python(LOGGED.replace("FAULT", fault), "check", MODEL, *options, cores=cores, folder=folder)
    saved = {file.name: file.read_bytes() for file in folder.glob("*/*")}
    runs = [line.split() for line in done.stderr.splitlines() if line.startswith(("True", "False"))]
    return (done.returncode, done.stdout, saved), runs


def test_one_core_and_two_give_the_same_bytes_and_nothing_runs_twice(tmp_path_factory):
    (alone, serial), (together, runs) = (check(tmp_path_factory.mktemp("run"), cores=n) for n in (1, 2))
    assert together == alone
    assert (alone[0], set(alone[2])) == (0, {"report.html", "results.csv"})
    assert {first for first, _ in serial} == {"True"}
    assert "False" in {first for first, _ in runs}
    assert list(Counter(which for _, which in runs).values()) == [1] * len(serial)


def test_the_work_of_a_killed_fork_is_done_again(tmp_path_factory):
    options = "--only", "dp", "--only", "gradient"
    whole, _ = check(tmp_path_factory.mktemp("run"), *options)
    fault = "os.getpid() == parent or os.kill(os.getpid(), 9)"
    mended, runs = check(tmp_path_factory.mktemp("run"), *options, fault=fault)
    assert "False" in {first for first, _ in runs}
    assert mended == whole


def test_a_fault_in_a_fork_gets_its_exit_code_and_saves_nothing(tmp_path):
    assert check(tmp_path, "--only", "dp", "--only", "gradient", fault="{}[0]")[0] == (3, "", {})


def test_a_killed_command_leaves_no_fork_that_holds_its_output(tmp_path):
    fault = "os.kill(parent, 9) or time.sleep(60) or open('late', 'x')"
    assert check(tmp_path, "--only", "dp", "--only", "gradient", fault=fault)[0] == (-9, "", {})
    assert not (tmp_path / "late").exists()


def test_a_thread_limit_that_is_no_number_is_no_violation():
    assert python("from rlbounds.cli import main; main()", "check", "--help", cores="auto").returncode == 0


def test_the_library_never_forks():
    script = """
        import os, rlbounds as rb
        os.register_at_fork(before=lambda: print("fork"))
        print("</html>" in rb.check(rb.problems.riverswim(), only=["dp", "gradient"], rng=0).to_html())
    """
    assert python(script).stdout == "True\n"


def test_what_is_compiled_ahead_is_what_the_experiments_call():
    script = """
        import gc, numba, rlbounds as rb
        from rlbounds.experiments.ahead import compile_ahead
        compile_ahead()
        kernels = [x for x in gc.get_objects() if isinstance(x, numba.core.registry.CPUDispatcher)]
        ahead = [x for x in kernels if x.signatures and x.__name__ in ("advance", "_draw_model", "_learn")]
        rb.check(rb.from_gymnasium("FrozenLake-v1", gamma=0.9), only=["generative", "linear"], rng=0)
        print(len(ahead) >= 3, {len(x.signatures) for x in ahead})
    """
    assert python(script).stdout == "True {1}\n"
