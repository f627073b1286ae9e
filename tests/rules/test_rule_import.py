import gzip
import io
import json
import tarfile

import pytest
import toy

from simp_core import SimpError
from simp_core.languages.en.inflection import article_for
from simp_core.rules.importing import import_rules, read_rules
from simp_core.rules.matching import match_rules
from simp_core.rules.table import Rule, RuleTable

PPDB = (
    "4.5\t0.75\t[NN]\trecipient\twinner\n"
    "2.0\t0.875\t[NN]\trecipient\thost\n"
    "4.0\t0.5\t[VP]\tis unable to\tca n't\n"
    "4.0\t0.875\t[VBD]\tcommenced\tstart\n"
    '4.0\t0.75\t[X]\t" moreover , when\t" also , when\n'
)


def archive(content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, data in [("ppdb/README", b"About"), ("ppdb/._rules", b"\0"), ("ppdb/rules", content)]:
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def imported(folder, content, name="rules", **thresholds):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    table, _ = import_rules(str(folder / name), **thresholds)
    return [table[index] for index in range(len(table))]


@pytest.mark.parametrize(("name", "pack"), [("a", bytes), ("a.gz", gzip.compress), ("a.tgz", archive)])
def test_simple_ppdb_is_read_without_rules_whose_forms_clash(tmp_path, name, pack):
    assert imported(tmp_path, pack(PPDB.encode()), name) == [
        Rule("recipient", "winner", 0.75, 0, "NN"),
        Rule("recipient", "host", 0.875, 0, "NN"),
        Rule("is unable to", "can't", 0.5, 0, "VP"),
        Rule('" moreover , when', '" also, when', 0.75),
    ]


def test_the_command_applies_both_thresholds_and_counts_what_it_dropped(simp, tmp_path):
    (tmp_path / "a").write_text(PPDB)
    flags = ["--min-weight", 0.6, "--min-paraphrase-score", 3, "--json"]
    counts = json.loads(simp("rules", "import", tmp_path / "a", "--output", tmp_path / "b", *flags)[1])
    assert [counts[key] for key in ("read", "low_score", "forms_clash", "rules")] == [5, 2, 1, 2]
    assert read_rules(str(tmp_path / "b"))[0].simple == "winner"


def test_simple_ppdb_plus_points_from_the_harder_phrase(tmp_path):
    assert imported(tmp_path, "buy\tpurchase\t-0.5\t4.1\nassist\thelp\t1.25\t3\n") == [
        Rule("purchase", "buy", 0.5),
        Rule("assist", "help", 1),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "café au lait,white coffee\nprior to,before\n",
        "Café au lait\tWhite coffee\r\n\r\n prior  to \tbefore".encode("utf-16"),
        'Our words;\r\n;\r\nSimple;Hard\r\nwhite coffee;"café au lait"\r\nbefore;prior to\r\n'.encode(
            "cp1252"
        ),
    ],
)
def test_a_list_is_read_as_people_save_it(tmp_path, content):
    assert imported(tmp_path, content) == [
        Rule("café au lait", "white coffee", 1),
        Rule("prior to", "before", 1),
        Rule("café au laits", "white coffees", 1, category="NNS"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PPDB + "4.0\t0.5\t[NN]\tword\n", "line 6: expected 5 filled cells"),
        (PPDB + "\n4.0\thigh\t[NN]\ta\tb\n", "line 7: could not convert"),
        (PPDB + "4.0\tnan\t[NN]\ta\tb\n", "line 6: the score nan"),
        ("assist,help\nobtain,\n", "line 2: expected a hard phrase"),
        ("assist,help,aid\n", "line 1: expected a hard phrase"),
        ("", "no rule is left"),
    ],
)
def test_a_bad_line_is_named(tmp_path, content, message):
    with pytest.raises(SimpError, match=message):
        imported(tmp_path, content)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("She requested it.", ["requested -> asked for"]),
        ("She requests it.", ["requests -> asks for"]),
        ("The requests came.", []),
        ("Two automobiles are purchasing it.", ["automobiles -> cars", "purchasing -> buying"]),
    ],
)
def test_a_list_applies_in_every_form_that_fits(tmp_path, sentence, expected):
    table = read_rules(toy.write_lines(tmp_path / "a", ["request,ask for", "automobile,car", "purchase,buy"]))
    assert sorted(str(found.rule) for found in match_rules(table, sentence)) == expected


def test_a_rule_keeps_to_its_category_and_counts_once():
    table = RuleTable.of(
        [
            Rule("permit", "pass", 0.9, 0, "NN"),
            Rule("permit", "let", 0.8, 0, "VB"),
            Rule("permit", "pass", 0.7, 0, "NN"),
        ]
    )
    found = match_rules(table, "They permit the permit.")
    assert [(candidate.rule.simple, candidate.places) for candidate in found] == [
        ("pass", (3,)),
        ("let", (1,)),
    ]


def test_the_article_follows_the_sound():
    words = ["car", "old car", "hour", "union", "unusual", "user", "urn", "European", "one-off"]
    assert " ".join(map(article_for, words)) == "a an an a an a an a a"


def test_real_simple_ppdb_rules_are_read(data):
    table, counts = import_rules(str(data / "rules/simple-ppdb-subset.tsv"))
    assert counts["read"] == 39_747
    assert len(table) > 39_000
    assert "serious breach" in [found.rule.simple for found in match_rules(table, "A serious infringement.")]


def test_show_gives_what_the_memory_holds_for_a_word(simp, fluent_model):
    rules = json.loads(simp("rules", "show", "Purchased", "--model", fluent_model, "--json")[1])["rules"]
    [rule] = [rule for rule in rules if rule["hard"] == "purchased"]
    assert (rule["simple"], rule["reads_as"][0]) == ("bought", "bought")
    assert rule["entries"] >= 1
    assert "purchased -> bought" in simp("rules", "show", "purchased", "--model", fluent_model)[1]
    assert "no rule for 'purchase'" in simp("rules", "show", "purchase", "--model", fluent_model)[1]


@pytest.mark.parametrize(
    "saved",
    [
        " 4.5 \t 0.75\t[NN]\t caf\u00e9s \t shops \n",
        "4.5\t0.75\t[NN]\tcafe\u0301s\tshops\t\t\r\n",
        '"4.5"\t"0.75"\t"[NN]"\t"caf\u00e9s"\t"shops"\n',
    ],
)
def test_a_published_file_saved_from_a_spreadsheet_gives_the_same_rules(tmp_path, saved):
    (tmp_path / "rules").write_text(saved, "utf-8")
    table = import_rules(str(tmp_path / "rules"))[0]
    assert [table[i][:3] for i in range(len(table))] == [("caf\u00e9s", "shops", 0.75)]
