"""Cutting a sweep into blocks, and deciding where they run. Timing decides only that, never a result."""

from collections import deque
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile

from ..numerics.threads import cores
from .blocks import Block, Finished, Trial, run_block
from .grid import Settings

BLOCK_SECONDS = 0.25
LARGEST_BLOCK = 50_000
WORTH_WORKERS_SECONDS = 4.0
"""Workers take a second or two to start and to import, so less work than this stays in the process."""
_EVIDENCE_SECONDS, _LAST_WAIT_SECONDS = 0.5, 2.0
_WARM_UP_SECONDS = 10.0  # a first trial may spend this long on imports and compiling


@dataclass
class Schedule:
    trial: Trial
    points: list[Settings]
    origin: int
    block_size: int | None
    curves: bool
    spans: list[Block]
    """The trials to run, in order."""
    remaining: int = field(init=False)
    """How many of them are not yet handed out."""
    _sizes: dict[int, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.remaining = sum(stop - start for _, start, stop in self.spans)
        self._waiting = deque(self.spans)

    def run(self, workers: int | None) -> Generator[Finished, None, None]:
        """The remaining blocks, in order."""
        if workers is None:  # a cluster's backend asks for all its workers by default
            from joblib.parallel import get_active_backend

            backend, configured = get_active_backend()
            workers = configured or (-1 if backend.default_n_jobs == -1 else None)
        if workers in (None, 1):
            yield from self._here(may_leave=workers is None and cores() > 1)
        if self.remaining:
            yield from self._on_workers(workers or cores())

    def _here(self, *, may_leave: bool) -> Iterator[Finished]:
        spent = None
        for block in self._blocks(1):
            finished = run_block(self.trial, self.points[block.point], self.origin, block, self.curves)
            yield self._learn(finished)
            spent = max(finished.seconds - _WARM_UP_SECONDS, 0) if spent is None else spent + finished.seconds
            ahead = self.remaining * finished.seconds / (block.stop - block.start)
            if may_leave and spent > _EVIDENCE_SECONDS and ahead > WORTH_WORKERS_SECONDS:
                return

    def _on_workers(self, workers: int) -> Generator[Finished, None, None]:
        from joblib import Parallel, delayed, effective_n_jobs

        # Without max_nbytes=None, large arrays would reach workers read-only, and trials could tell.
        parallel = Parallel(workers, return_as="generator", batch_size=1, max_nbytes=None)
        wanted = True
        results = parallel(
            delayed(run_block)(self.trial, self.points[block.point], self.origin, block, self.curves)
            for block in takewhile(lambda _: wanted, self._blocks(effective_n_jobs(workers)))
        )
        try:
            for finished in results:
                yield self._learn(finished)
        except GeneratorExit:
            # Quick blocks may finish: killing workers just as loky hands one out crashes its thread.
            wanted, parallel.timeout = False, _LAST_WAIT_SECONDS
            with suppress(Exception):  # the caller has an error of its own
                deque(results, maxlen=0)

    def _blocks(self, workers: int) -> Iterator[Block]:
        while self.remaining:
            point, start, end = self._waiting.popleft()
            share = -(-self.remaining // workers)
            size = self.block_size or min(self._sizes.get(point, 1), share)
            stop = min(start + size, end)
            if stop < end:
                self._waiting.appendleft(Block(point, stop, end))
            self.remaining -= stop - start
            yield Block(point, start, stop)

    def _learn(self, finished: Finished) -> Finished:
        """Each point is paced by itself, since its trials may cost far more than its neighbour's."""
        point, start, stop = finished.block
        fitting = (stop - start) * BLOCK_SECONDS / max(finished.seconds, 1e-9)
        self._sizes[point] = max(1, int(min(fitting, 64 * (stop - start), LARGEST_BLOCK)))
        return finished
