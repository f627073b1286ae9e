"""Times SARI on generated sentences with 10 references. Usage: sari_speed.py SIZE..."""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import wordfreq

WORDS = wordfreq.top_n_list("en", 20_000)


def rewrite(words: list[str], generator: random.Random) -> str:
    return " ".join(word if generator.random() < 0.8 else generator.choice(WORDS) for word in words) + "."


def main(size: int) -> None:
    generator = random.Random(0)
    sentences = [generator.choices(WORDS, k=generator.randint(10, 30)) for _ in range(size)]
    with tempfile.TemporaryDirectory() as folder:
        source, output, *references = paths = [f"{folder}/{index}" for index in range(12)]
        for path in paths:
            Path(path).write_text(
                "\n".join(rewrite(words, generator) for words in sentences), encoding="utf-8"
            )
        command = ["evaluate", "--source", source, "--output", output, "--references", *references]
        started = time.monotonic()
        subprocess.run(
            [sys.executable, "-m", "simp_core", *command, "--metrics", "sari"],
            check=True,
            capture_output=True,
        )
    print(f"{size:,} sentences: {time.monotonic() - started:.1f} s")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        main(int(argument))
