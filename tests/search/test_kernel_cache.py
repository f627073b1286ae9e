import os
import subprocess
import sys

import toy

PROGRAM = (
    "import numpy as np; from simp_core.search.cpu.kernels import normalise; "
    "print(round(normalise(np.full((1, 8), 3, 'f'), np.full(8, 2, 'f'), 0.0).sum()))"
)


def test_another_cpu_leaves_the_cached_kernels_of_the_first_as_they_are(tmp_path):
    def run(**target):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), **target}
        assert subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment).strip() == b"16"
        return toy.contents(tmp_path)

    first, both = run(), run(NUMBA_CPU_NAME="generic")
    assert first
    assert first.items() < both.items()
