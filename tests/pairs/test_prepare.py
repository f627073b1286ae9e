import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import toy

from simp_core import SimpError
from simp_core.io.storage import read_lines
from simp_core.languages.en.repair import repair_encoding, undo_tokenisation
from simp_core.pairs.files import Pair, read_aligned_pairs, read_pairs
from simp_core.pairs.leaks import HeldOut
from simp_core.pairs.prepare import prepare

HELD_OUT = "The harbour at Kiel was rebuilt after the great storm destroyed its northern wall."


@pytest.mark.parametrize(
    ("tokenised", "plain"),
    [
        ("He -LRB- her son -RRB- did n't say `` no '' .", 'He (her son) didn\'t say "no".'),
        ("Ann 's 1\\/2 cost $ 5 , or 3 % ; the boys ' did .", "Ann's 1/2 cost $5, or 3%; the boys' did."),
        ("It ran 1990 -- 1995 in '' Blue Sky '' . It ended .", 'It ran 1990–1995 in "Blue Sky". It ended.'),
        ('He is 6" tall and she is 5" tall (really).', 'He is 6" tall and she is 5" tall (really).'),
    ],
)
def test_penn_tokenisation_is_undone(tokenised, plain):
    assert undo_tokenisation(tokenised) == plain


@pytest.mark.parametrize(
    ("line", "repaired"),
    [
        ("a cafÃ© here", "a café here"),
        ("1994 â `` 95", "1994 – 95"),
        ("SÃ ren left", None),
        ("Łódź à pied", "Łódź à pied"),
    ],
)
def test_mojibake_is_repaired_or_given_up(line, repaired):
    assert repair_encoding(line) == repaired


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        (HELD_OUT.upper().replace(" ", " , "), True),
        (HELD_OUT.replace("destroyed", "broke"), True),
        (f"Ships came and went for many years without any trouble at all. {HELD_OUT} Trade grew.", True),
        ("The harbour at Kiel was rebuilt after.", True),
        ("The harbour at Riga was closed after the war.", False),
    ],
)
def test_near_copies_of_held_out_sentences_are_recognised(text, matches):
    assert HeldOut([HELD_OUT]).matches(text) == matches


def test_each_dropped_pair_is_counted_under_its_reason(simp, tmp_path):
    good = "The tenant purchased fifty-four chairs .\tThe tenant bought 54 chairs ."
    lines = [
        good,
        good,
        "The cafÃ© was extremely small.\tThe café was very small.",
        "Nothing follows.\t",
        "SÃ ren departed.\tSÃ ren left.",
        f"{HELD_OUT}\tThe harbour was rebuilt.",
        "It stays the same.\tIt stays the same.",
        "The tenant purchased chairs.\tVolcanoes erupt molten lava.",
        "The tenant purchased chairs.\tThe tenant bought 3 chairs.",
        "The tenant purchased chairs.\tThe tenant Okafor bought chairs.",
    ]
    code, out, _ = simp(
        "prepare", toy.write_lines(tmp_path / "raw.tsv", lines), "--output", tmp_path / "clean.parquet",
        "--held-out", toy.write_lines(tmp_path / "test.txt", [HELD_OUT]), "--json",
    )  # fmt: skip
    reasons = [
        "empty",
        "mojibake",
        "held_out",
        "duplicate",
        "unchanged",
        "misaligned",
        "adds_number",
        "adds_name",
    ]
    assert code == 0
    assert json.loads(out) == {
        "read": 10,
        "detokenised": 2,
        "repaired": 1,
        **dict.fromkeys(reasons, 1),
        "kept": 2,
    }
    assert read_pairs(str(tmp_path / "clean.parquet")) == [
        ("The tenant purchased fifty-four chairs.", "The tenant bought 54 chairs."),
        ("The café was extremely small.", "The café was very small."),
    ]


def test_every_input_form_gives_the_same_pairs(tmp_path):
    pairs = [Pair('"Stop," he commanded.', '"Stop," he said.'), Pair("A nurse departed.", "A nurse left.")]
    sources, targets = zip(*pairs, strict=True)
    pq.write_table(pa.table({"target": targets, "source": sources}), tmp_path / "p.parquet")
    plain = "".join(f"{source}\t{target}\t0.5\n" for source, target in pairs)
    (tmp_path / "p.tsv.gz").write_bytes(gzip.compress(plain.encode()))
    saved = 'Target\tSource\r\n"""Stop,"" he said."\t"""Stop,"" he commanded."\r\n\r\n'
    saved += "A nurse left.\tA nurse departed."
    (tmp_path / "excel.txt").write_bytes(saved.encode("utf-16"))
    for name in ("p.parquet", "p.tsv.gz", "excel.txt"):
        assert read_pairs(str(tmp_path / name)) == pairs
    files = toy.write_lines(tmp_path / "s", sources), [toy.write_lines(tmp_path / "t", targets)]
    assert read_aligned_pairs(*files) == pairs


def test_a_line_without_a_target_is_named(simp, tmp_path):
    raw = toy.write_lines(tmp_path / "raw.tsv", ["a b\ta c", "no tab here"])
    code, _, error = simp("prepare", raw, "--output", tmp_path / "out.parquet")
    assert code == 2
    assert "raw.tsv, line 2" in error


def test_the_known_leaks_of_the_wikipedia_pairs_are_removed(data):
    def letters(text):
        return "".join(filter(str.isalnum, text.lower()))

    test = read_lines(str(data / "turkcorpus/test.truecase.detok.orig"))
    spellings = set(map(letters, test))
    pairs = read_aligned_pairs(str(data / "wikipedia/train.src.gz"), [str(data / "wikipedia/train.dst.gz")])
    leaked = [pair for pair in pairs if spellings & {letters(side) for side in pair}]
    assert len(leaked) > 60
    prepared = prepare(leaked, test)
    assert prepared.dropped["held_out"] + prepared.dropped["mojibake"] == len(leaked)


def test_a_title_above_the_header_is_no_pair(tmp_path):
    (tmp_path / "a.tsv").write_text("Our pairs\nMay\t2020\nTarget\tSource\nWe got it.\tWe obtained it.\n")
    assert read_pairs(str(tmp_path / "a.tsv")) == [("We obtained it.", "We got it.")]


def test_titles_and_spaces_round_cells_are_no_part_of_pairs_without_a_header(tmp_path):
    lines = ["Our report\t", "\t", "\tMay", ' We obtained it. \t " We got it." ', "No target.\t "]
    pairs = read_pairs(toy.write_lines(tmp_path / "a.tsv", lines))
    assert pairs == [("We obtained it.", "We got it."), ("No target.", "")]


def test_an_empty_column_of_pairs_is_refused(tmp_path):
    with pytest.raises(SimpError, match="no line has both a source and a target"):
        read_pairs(toy.write_lines(tmp_path / "a.tsv", ["\tWe got it.", "\tWe left."]))
