"""`simp sweep` for `ray job submit`, with the same arguments and exit codes."""

import sys

from simp_core.cli.main import run

if __name__ == "__main__":
    sys.exit(run(["sweep", *sys.argv[1:]]))
