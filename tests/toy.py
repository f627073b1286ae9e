"""A toy language, and a tiny T5 that can spell it."""

import contextlib
import itertools
import random
import string

SUBJECTS = ["The tenant", "A nurse", "The old council", "My neighbour", "The new teacher", "Our team"]
VERBS = {"purchased": "bought", "required": "needed", "obtained": "got", "constructed": "built"}
OBJECTS = {"an automobile": "a car", "a residence": "a home", "a table": "a table", "the boat": "the boat"}
ENDINGS = [".", " last year.", " in the spring, near the river."]
PAIRS = [
    (f"{subject} {verb} {thing}{ending}", f"{subject} {VERBS[verb]} {OBJECTS[thing]}{ending}")
    for subject, verb, thing, ending in itertools.product(SUBJECTS, VERBS, OBJECTS, ENDINGS)
]
SENTENCES = [source for source, _ in random.Random(0).sample(PAIRS, 12)]


def write_backbone(folder, **config):
    import tokenizers
    import torch
    import transformers

    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    tokenizer.decoder = tokenizers.decoders.Metaspace()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=200,
        special_tokens=["<pad>", "</s>", "<unk>"],
        initial_alphabet=list(string.ascii_letters + string.digits + ".,()\"'"),
        show_progress=False,
    )
    tokenizer.train_from_iterator(itertools.chain(*PAIRS), trainer)
    torch.manual_seed(0)
    sizes = {"vocab_size": 200, "d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4}
    config = {
        "feed_forward_proj": "gated-gelu",
        "tie_word_embeddings": False,
        "decoder_start_token_id": 0,
    } | config
    transformers.T5ForConditionalGeneration(transformers.T5Config(**sizes, **config)).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return str(folder)


def write_training_data(folder, backbone):
    """Writes pairs, rules and a tune set, and gives a recipe for them."""
    from simp_core.rules.mining import mine_rules

    (folder / "pairs.tsv").write_text("".join(f"{source}\t{target}\n" for source, target in PAIRS))
    mine_rules(PAIRS).write(str(folder / "rules.parquet"))
    sources, targets = zip(*PAIRS[::41], strict=True)
    return {
        "output": str(folder / "run"),
        "pairs": [str(folder / "pairs.tsv")],
        "rules": str(folder / "rules.parquet"),
        "validation": {
            "source": write_lines(folder / "tune.source", sources),
            "references": [write_lines(folder / "tune.target", targets)],
        },
        "model": {
            "backbone": {"name": backbone, "adapter_rank": 8},
            "memory": {"layer": 2},
            "shortlist": 128,
        },
        "steps": 4,
        "batch_size": 6,
        "learning_rate": 0.01,
        "warmup_steps": 2,
        "checkpoint_every": 2,
    }


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return str(path)


class Substituter:
    """A rewriter that applies the toy language's rules, and remembers what it was given."""

    def __init__(self):
        self.seen = []

    def rewrite(self, sentences):
        from simp_core.results import Result, Status, passed_through
        from simp_core.rules.edits import find_edits
        from simp_core.rules.matching import match_rules
        from simp_core.rules.table import Rule, RuleTable

        self.seen += sentences
        rules = RuleTable.of(Rule(hard, simple, 1) for hard, simple in VERBS.items())
        results = []
        for sentence in sentences:
            text = sentence
            for hard, simple in (VERBS | OBJECTS).items():
                text = text.replace(hard, simple)
            edits = find_edits(sentence, text, match_rules(rules, sentence))
            result = Result(text, Status.SIMPLIFIED if edits else Status.UNCHANGED, edits)
            results.append(passed_through(sentence, Status.UNSAFE) if "unsafe" in sentence else result)
        return results


class StoppedError(Exception):
    pass


class InProcess(contextlib.ExitStack):
    """A scheduler without Ray, which may stop after some shards."""

    def __init__(self, stop_after=None):
        super().__init__()
        self.stop_after = stop_after

    def map(self, function, items):
        return [function(item) for item in items]

    def simplify(self, decoder, work, tasks):
        from simp_core.corpus.worker import Worker

        worker = Worker(work, decoder.load())
        yield from map(worker.run, tasks[: self.stop_after])
        if self.stop_after is not None:
            raise StoppedError


def decoder(make_rewriter=Substituter, level="medium", markup=None):
    from simp_core.corpus.setup import Setup
    from simp_core.pipeline.texts import Layout

    description = {"model": "toy", "language": "en", "settings": {"level": level, "beam_size": 1}}
    fingerprints = {"model": "toy", "settings": level} | ({"markup": markup} if markup else {})
    return Setup(description, fingerprints, lambda: make_rewriter, Layout(markup))


def run_job(source, output, shard_rows=None, stop_after=None, level="medium", rewriter=None, **request):
    """A corpus run without Ray, with a Substituter for the model. Gives its summary and what it decoded."""
    from simp_core.corpus.job import Job, Request

    markup = request.pop("markup", None)
    job = Job(Request(str(source), str(output), shard_rows=shard_rows, **request))
    rewriter, summary = rewriter or Substituter(), None
    with contextlib.suppress(StoppedError):
        summary = job.run(decoder(lambda: rewriter, level, markup), InProcess(stop_after))
    return summary, rewriter.seen


def numbered(numbers):
    """Sentences that all differ."""
    return [f"Tenant {number} purchased an automobile." for number in numbers]


def contents(folder):
    from simp_core.io import storage

    return {file.name: storage.read_bytes(file.path) for file in storage.list_files(str(folder))}


def trainer(recipe):
    from simp_core.training.start import first_model
    from simp_core.training.trainer import Trainer

    return Trainer(recipe, first_model(recipe))


def score(model, source, hypothesis):
    """A hypothesis's mean log-probability, in one pass: no cache is reused and no beam is moved."""
    import torch

    tokens = [*hypothesis.tokens, *[model.backbone.end_token] * hypothesis.ended]
    run = model.start([source])
    scores = run.advance(torch.tensor([[model.backbone.start_token, *tokens[:-1]]])).log_probabilities[0]
    return scores.gather(1, run.shortlist.columns(torch.tensor([tokens])).T).mean().item()


JA_SUBJECTS = ["彼", "彼女", "先生", "母", "兄", "友達"]
JA_THINGS = {"書籍": "本", "自動車": "車", "住宅": "家", "花": "花", "時計": "時計"}
JA_VERBS = {"購入した": "買った", "目撃した": "見た", "作った": "作った"}
JA_PAIRS = [
    (f"{subject}は{time}{thing}を{verb}。", f"{subject}は{time}{JA_THINGS[thing]}を{JA_VERBS[verb]}。")
    for subject, time, thing, verb in itertools.product(
        JA_SUBJECTS, ["", "さっき", "店で"], JA_THINGS, JA_VERBS
    )
]


def write_japanese_data(folder):
    """Writes pairs, rules, a vocabulary and a tune set, and gives the keys of a recipe that name them."""
    from simp_core.languages.registry import get_language
    from simp_core.lexicon.vocabulary import Vocabulary
    from simp_core.rules.mining import mine_rules

    mine_rules(JA_PAIRS).write(str(folder / "rules.parquet"))
    Vocabulary.derive(JA_PAIRS, get_language("ja"), 100).write(str(folder / "core.txt"))
    sources, targets = zip(*JA_PAIRS[::23], strict=True)
    return {
        "output": str(folder / "run"),
        "pairs": write_lines(folder / "pairs.tsv", map("\t".join, JA_PAIRS)),
        "rules": str(folder / "rules.parquet"),
        "vocabulary": str(folder / "core.txt"),
        "validation": {
            "source": write_lines(folder / "tune.source", sources),
            "references": [write_lines(folder / "tune.target", targets)],
        },
    }
