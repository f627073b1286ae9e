"""Shows that actors map the bundled model instead of copying it. Usage: sharing.py. Needs Linux."""

import sys
import tempfile
from pathlib import Path

from processes import watch

from simp_core.search.engines import read_fastest


def main() -> None:
    size = sum(array.nbytes for array in read_fastest("en").arrays.values())
    print(f"weights and memory: {size / 1e6:.0f} MB")
    with tempfile.TemporaryDirectory() as folder:
        lines = (f"The committee reconvened in room {number}.\n" for number in range(800))
        Path(folder, "in.txt").write_text("".join(lines))
        for workers in ("1", "2"):
            paths = [f"{folder}/in.txt", f"{folder}/out-{workers}"]
            flags = ["--workers", workers, "--shard-rows", "10", "--json"]
            print(
                f"{workers} actors:", watch([sys.executable, "-m", "simp_core", "simplify", *paths, *flags])
            )


if __name__ == "__main__":
    main()
