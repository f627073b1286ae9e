"""A corpus run without its scheduler: what is left to do, and how one shard is done."""

from collections import Counter
from dataclasses import dataclass

import pyarrow as pa

from simp_core import storage
from simp_core.corpus.columns import add_results
from simp_core.corpus.inputs import Corpus
from simp_core.corpus.output import Output
from simp_core.corpus.shards import Counts, Shard, digest, plan_shards, read_shard, write_shard
from simp_core.errors import JobError
from simp_core.model import folder as model_folder
from simp_core.options import Options
from simp_core.results import Rewriter
from simp_core.search.rewriter import DECODING_VERSION
from simp_core.simplifier import simplify_texts


@dataclass(frozen=True)
class ShardWork:
    """All that a worker needs besides the model."""

    column: str
    schema: pa.Schema
    output: str

    def run(self, shard: Shard, rewriter: Rewriter) -> Counts:
        table = read_shard(shard, self.schema)
        results, sentences, decoded = simplify_texts(rewriter, table[self.column].to_pylist())
        counts = Counts(
            len(table), sentences, decoded, dict(Counter(result.status.value for result in results))
        )
        write_shard(storage.join(self.output, shard.name), add_results(table, results), counts)
        return counts


class Job:
    """Call `begin`, `record` the result of `work` on each of the `pending` shards, then `finish`."""

    def __init__(
        self, corpus: Corpus, output: Output, options: Options, shard_rows: int | None = None
    ) -> None:
        folder = model_folder.find_model(options.model)
        beam_size = options.beam_size or model_folder.read_description(folder).beam_size
        settings = {"column": corpus.column, "level": options.level, "beam_size": beam_size}
        fingerprints = {
            "schema": digest(corpus.schema.serialize().to_pybytes().hex()),
            "model": model_folder.fingerprint(folder),
            "settings": digest(settings, DECODING_VERSION),
        }
        self._shards = plan_shards(corpus, shard_rows, digest(fingerprints))
        self._run = {
            "input": corpus.path,
            "model": options.model,
            "language": model_folder.read_description(folder).language,
            "settings": settings,
            "fingerprints": {"input": digest(corpus.files), **fingerprints},
        }
        self._output = output
        finished = output.finished(self._shards)
        self.pending = [shard for shard in self._shards if shard.name not in finished]
        self.counts = sum(finished.values(), Counts())
        self.rows = corpus.rows
        self.work = ShardWork(corpus.column, corpus.schema, output.path)

    def begin(self) -> None:
        self._output.begin(self._run, self._shards)

    def record(self, counts: Counts) -> None:
        self.counts += counts

    def finish(self) -> None:
        if self.counts.rows != self.rows:
            raise JobError(f"{self.counts.rows} of {self.rows} rows were written; run the same command again")
        self._output.finish(self.counts)
