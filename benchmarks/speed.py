"""Times the free search against CTranslate2, and the default system against an earlier release.

Each engine gets a new process and one thread, and times are CPU times. Needs Linux and $SIMP_DATA.
$SIMP_RELEASE is a folder with the release's source, and $SIMP_BENCH_SENTENCES sets the size of the samples.
"""

import gzip
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import peers

SENTENCES = int(os.environ.get("SIMP_BENCH_SENTENCES", "359"))
BEAM_SIZES = (1, 4, 8)
# CTranslate2 is run with batches of so many rows, and the faster counts.
PEER_ROWS = (32, 128)
STARTS = 3
AVX2_ALONE = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+f16c,+fma",
    "ATEN_CPU_CAPABILITY": "avx2",
    "CT2_FORCE_CPU_ISA": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
# These load what a long run loads sooner or later, such as the word lists of other languages.
WARM_UP = (
    "The committee subsequently reconvened.",
    "Reconvened subcommittees deliberated.",
    "They didn't purchase an additional automobile in 2020, and they obtained an adequate one.",
)
_in_the_model: list[float] = []


class Timing(NamedTuple):
    """`in_the_model` is the part of the `seconds` that a GPU would take over. `megabytes` is the peak
    resident size, and `unshared` leaves out the mapped files, which the workers of a node share."""

    seconds: float
    in_the_model: float
    megabytes: int
    unshared: int
    outputs: list[str]

    @property
    def rate(self) -> float:
        return len(self.outputs) / self.seconds

    @property
    def serial_milliseconds(self) -> float:
        return 1000 * (self.seconds - self.in_the_model) / len(self.outputs)


def simp(release: str | None = None, **options: Any) -> peers.Engine:
    if release:
        sys.path.insert(0, release)
    import inflect  # noqa: F401  A long run imports it sooner or later, which takes seconds once.

    from simp_core import Simplifier

    if not release:
        _time_the_model()
    simplifier = Simplifier.load(**options)
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(True)
    return lambda sentences: [result.text or "" for result in simplifier.simplify(sentences)]


def _time_the_model() -> None:
    from simp_core.search.cpu import run

    def timed(function: Callable[..., Any]) -> Any:
        def call(*arguments: Any) -> Any:
            started = time.process_time()
            result = function(*arguments)
            _in_the_model.append(time.process_time() - started)
            return result

        return call

    for owner, name in (run, "score_targets"), (run.Int8Steps, "__init__"), (run.Int8Steps, "advance"):
        setattr(owner, name, timed(getattr(owner, name)))


def _run(
    load: Callable[[], peers.Engine],
    sentences: Sequence[str],
    before: Sequence[str],
    variables: dict[str, str],
) -> Timing:
    os.environ.update(variables)
    engine = load()
    engine(before)
    _in_the_model.clear()
    started = time.process_time()
    outputs = engine(sentences)
    seconds = time.process_time() - started
    status = Path("/proc/self/status").read_text()
    peak, mapped = (int(status.split(key)[1].split()[0]) // 1000 for key in ("VmHWM:", "RssFile:"))
    return Timing(seconds, sum(_in_the_model), peak, peak - mapped, outputs)


def measure(
    load: Callable[[], peers.Engine],
    sentences: Sequence[str],
    before: Sequence[str] = WARM_UP,
    variables: Mapping[str, str] = {},
) -> Timing:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_run, load, sentences, before, {**ONE_THREAD, **variables}).result()


def compare_free_search(data: Path, folder: str) -> None:
    from simp_core.evaluation.testset import TestSet
    from simp_core.metrics.sari import sari
    from simp_core.search.cpu.instructions import SUPPORTED, VNNI

    paths = [str(path) for path in data.glob("asset/asset.test.simp.*")]
    test = TestSet.read(str(data / "asset/asset.test.orig"), paths)
    sources, references = test.sources[:SENTENCES], test.references[:SENTENCES]

    def score(timing: Timing) -> str:
        return f"{sari(sources, timing.outputs, references).scores()['sari']:.2f}"

    peers.convert(folder)
    native = "AVX-512 VNNI" if VNNI else "AVX2" if SUPPORTED else "no AVX2"
    instruction_sets: dict[str, dict[str, str]] = {native: {}}
    if VNNI:
        instruction_sets["AVX2"] = AVX2_ALONE
    for variables in instruction_sets.values():
        # This fills the caches of kernels and weights, whose making would count as peak memory.
        measure(partial(simp, min_confidence=0), WARM_UP, variables=variables)
    loads = {size: partial(simp, beam_size=size, min_confidence=0) for size in BEAM_SIZES}
    plain = {size: measure(loads[size], sources, variables={"NUMBA_CPU_NAME": "generic"}) for size in loads}
    print(f"Free search on {len(sources)} ASSET sentences. Each pair is simp, and then CTranslate2.")
    print(
        "| Instructions | Beam | Sentences/s | Ratio | Peak MB | Unshared | SARI | In float32 | Serial ms |",
        flush=True,
    )
    for beam_size, load in loads.items():
        batch_sizes = [max(1, rows // beam_size) for rows in PEER_ROWS]
        for name, variables in instruction_sets.items():
            ours = measure(load, sources, variables=variables)
            peer, batch_size = min(
                (
                    measure(partial(peers.ctranslate, folder, beam_size, size), sources, WARM_UP, variables),
                    size,
                )
                for size in batch_sizes
            )
            batch_sizes = [batch_size]
            print(
                f"| {name} | {beam_size} | {ours.rate:.1f}, {peer.rate:.1f} | {ours.rate / peer.rate:.2f} "
                f"| {ours.megabytes}, {peer.megabytes} | {ours.unshared}, {peer.unshared} "
                f"| {score(ours)}, {score(peer)} | {score(plain[beam_size])} "
                f"| {ours.serial_milliseconds:.1f} |",
                flush=True,
            )


def prose(data: Path, count: int) -> list[str]:
    """Gives a seeded sample of the sentences of every English source."""
    from simp_core.languages.tokens import rough_sentences

    generator, sentences = random.Random(0), set()
    for path in sorted(data.glob("prose/en-*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            lines = [line for row in file for line in json.loads(row)["text"].splitlines()]
        whole = [own for line in lines for own in rough_sentences(line) if own.endswith(".") and " " in own]
        sentences.update(generator.sample(whole, min(count, len(whole))))
    return generator.sample(sorted(sentences), min(count, len(sentences)))


def start_up(source: str | None) -> float:
    """Gives the CPU time of `simp text`, from start to exit."""
    command = [sys.executable, "-m", "simp_core", "text", "The course commences in May."]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, cwd=source, env=os.environ | ONE_THREAD, check=True, capture_output=True)
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def compare_defaults(data: Path, release: str | None) -> None:
    sample = prose(data, 2 * SENTENCES)
    before, sentences = [*WARM_UP, *sample[::2]], sample[1::2]
    sources = {"now": None} | ({"release": release} if release else {})
    starts = [{name: start_up(source) for name, source in sources.items()} for _ in range(STARTS)]
    print(f"The default system on {len(sentences)} sentences of prose.")
    print("| Version | Sentences/s | Peak MB | simp text, s |")
    timings = {}
    for name, source in sources.items():
        timing = timings[name] = measure(partial(simp, source), sentences, before)
        seconds = statistics.median(own[name] for own in starts)
        print(f"| {name} | {timing.rate:.1f} | {timing.megabytes} | {seconds:.2f} |", flush=True)
    alone = measure(_one_by_one, sentences)
    same = sum(map(str.__eq__, alone.outputs, timings["now"].outputs))
    print(f"Serial Python: {timings['now'].serial_milliseconds:.1f} ms a sentence.")
    print(f"The same alone as in a batch: {same} of {len(sentences)}, at {1000 / alone.rate:.0f} ms each.")
    if not release:
        print("Set $SIMP_RELEASE to compare with a release.")


def _one_by_one() -> peers.Engine:
    engine = simp()
    return lambda sentences: [engine([sentence])[0] for sentence in sentences]


def main(data: Path) -> None:
    release = os.environ.get("SIMP_RELEASE")
    if release and not Path(release, "simp_core").is_dir():
        sys.exit(f"$SIMP_RELEASE is {release}, which holds no simp_core")
    with tempfile.TemporaryDirectory() as converted:
        compare_free_search(data, converted)
    compare_defaults(data, release)


if __name__ == "__main__":
    main(Path(os.environ["SIMP_DATA"]))
