"""Times simp, CTranslate2 and transformers on two cores, in turns, on ASSET's test set. Needs $SIMP_DATA."""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import peers
import torch

from simp_core import Simplifier
from simp_core.evaluation.testset import TestSet
from simp_core.metrics.sari import sari
from simp_core.model.folder import read_model

BEAM_SIZES, ROUNDS = (1, 4, 8), 2
# CTranslate2's batch sizes and threads for a batch. The fastest on a sample is taken.
LAYOUTS = [(8, 1), (16, 1), (32, 1), (64, 1), (32, 2)]
_engines: list[peers.Engine] = []


class System(NamedTuple):
    """It takes every `stride`-th sentence."""

    name: str
    load: Callable[[], peers.Engine]
    processes: int
    stride: int = 1


class Timing(NamedTuple):
    seconds: float
    megabytes: int
    outputs: list[str]


def simp(beam_size: int | None) -> peers.Engine:
    simplifier = Simplifier.load(beam_size=beam_size)
    return lambda sentences: [result.text or "" for result in simplifier.simplify(sentences)]


def warm_up(load: Callable[[], peers.Engine]) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    _engines.append(load())
    # A sentence of rare words loads the word lists of other languages.
    _engines[0](["The committee subsequently reconvened.", "Reconvened subcommittees deliberated."])


def work(sentences: Sequence[str]) -> tuple[list[str], int]:
    outputs = _engines[0](sentences)
    return outputs, int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1000


def measure(system: System, sources: Sequence[str]) -> Timing:
    count, sources = system.processes, sources[:: system.stride]
    with ExitStack() as stack:
        pools = [stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"))) for _ in range(count)]
        for loading in [pool.submit(warm_up, system.load) for pool in pools]:
            loading.result()
        started = time.perf_counter()
        running = [pool.submit(work, sources[index::count]) for index, pool in enumerate(pools)]
        shares, memory = zip(*(future.result() for future in running), strict=True)
        seconds = time.perf_counter() - started
    return Timing(seconds, sum(memory), [shares[i % count][i // count] for i in range(len(sources))])


def best_ctranslate(folder: str, beam_size: int, sources: Sequence[str]) -> System:
    def seconds(system: System) -> float:
        engine, started = system.load(), time.perf_counter()
        engine(sources[:128])
        return time.perf_counter() - started

    layouts = [own for own in LAYOUTS if 16 <= own[0] * beam_size <= 256]
    loads = {own: partial(peers.ctranslate, folder, beam_size, *own) for own in layouts}
    return min((System(f"CTranslate2 {own}", load, 1) for own, load in loads.items()), key=seconds)


def main(data: Path, folder: str) -> None:
    references = [str(path) for path in data.glob("asset/asset.test.simp.*")]
    test = TestSet.read(str(data / "asset/asset.test.orig"), references)
    encode = read_model("en").assemble().tokenizer.encode
    peers.convert(folder)
    print("| Beam | System | Sentences/s | Tokens/s | Peak MB | SARI |")
    for beam_size in BEAM_SIZES:
        systems = [
            System("simp", partial(simp, beam_size), 2),
            best_ctranslate(folder, beam_size, test.sources),
            System("transformers", partial(peers.generate, beam_size, 8), 2, stride=6),
        ]
        rounds = [[measure(system, test.sources) for system in systems] for _ in range(ROUNDS)]
        for system, timings in zip(systems, zip(*rounds, strict=True), strict=True):
            seconds, megabytes, outputs = min(timings)
            tokens = sum(len(encode(output)) + 1 for output in outputs)
            score = sari(test.sources[:: system.stride], outputs, test.references[:: system.stride]).scores()
            figures = (
                f"{len(outputs) / seconds:.1f} | {tokens / seconds:.0f} | {megabytes} | {score['sari']:.1f}"
            )
            print(f"| {beam_size} | {system.name} | {figures} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as converted:
        main(Path(os.environ["SIMP_DATA"]), converted)
