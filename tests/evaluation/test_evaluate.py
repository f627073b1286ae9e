import json

import pytest
import toy

from simp_core import Simplifier
from simp_core.languages.registry import get_language

SOURCES = [
    "The tenant purchased a residence.",
    "Nurses required additional assistance.",
    "It commenced prior to dawn.",
]
OUTPUTS = ["The tenant bought a residence.", "Nurses required more help.", "It commenced before dawn."]
REFERENCES = [
    ["The tenant bought a home.", "Nurses needed additional help.", "It commenced before dawn."],
    ["The tenant got a residence.", "Nurses required more help.", "It began prior to dawn."],
]
JAPANESE = (
    ["彼は大きな住宅を購入した。", "会議は来週に延期された。"],
    ["彼は大きな家を買った。", "会議は来週になった。"],
)


@pytest.fixture
def evaluate(simp, tmp_path):
    """Writes lists as files of lines, and bytes as they are. Gives the JSON, or the error."""

    def write(name, content):
        if isinstance(content, bytes):
            (tmp_path / name).write_bytes(content)
            return tmp_path / name
        return toy.write_lines(tmp_path / name, content)

    def call(*flags, sources=SOURCES, references=REFERENCES, outputs=(OUTPUTS,)):
        files = ["--source", write("source", sources), "--references"]
        files += [write(f"ref{index}", lines) for index, lines in enumerate(references)]
        files += [
            part for index, lines in enumerate(outputs) for part in ("--output", write(f"out{index}", lines))
        ]
        code, out, error = simp("evaluate", *files, "--json", *flags)
        assert code in (0, 2)
        return error if code else json.loads(out)

    return call


def test_every_score_has_a_signature_an_interval_and_a_paired_test(evaluate):
    result = evaluate(outputs=[OUTPUTS, SOURCES])
    good, copy = result["systems"]
    assert result["sari"] == good["sari"] > copy["sari"]
    assert (copy["copied"], good["copied"]) == (100, 0)
    keys = set(good) - {"name", "intervals"}
    assert (
        keys
        == set(result["signatures"])
        == set(good["intervals"])
        == {d["metric"] for d in result["differences"]}
    )
    assert result["signatures"]["sari"].startswith("sari:corpus|refs:2|case:lower|tok:13a")
    assert result["differences"][0]["difference"] == pytest.approx(copy["sari"] - good["sari"])


@pytest.mark.parametrize(
    "save",
    [
        lambda lines: "\r\n".join(lines).encode("utf-8-sig"),
        lambda lines: "\r".join(lines).encode(),
        lambda lines: ("\n".join(lines) + "\n\n").encode("utf-16"),
    ],
)
def test_line_ends_and_byte_order_marks_change_nothing(evaluate, save):
    assert (
        evaluate(sources=save(SOURCES), references=map(save, REFERENCES), outputs=[save(OUTPUTS)])
        == evaluate()
    )


def test_only_line_ends_end_a_line(evaluate):
    assert evaluate(outputs=[[OUTPUTS[0].replace(" ", "\u2028"), *OUTPUTS[1:]]])["sari"] == evaluate()["sari"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"outputs": [OUTPUTS[:2]]}, "out0 has 2 lines, but"),
        ({"references": [REFERENCES[0], REFERENCES[1] * 2]}, "ref1 has 6 lines, but"),
        ({"references": list(zip(*REFERENCES, strict=True))}, "transposed"),
        ({"references": list(zip(*REFERENCES, OUTPUTS, strict=True))}, "transposed"),
        ({"references": [list(map("\t".join, zip(*REFERENCES, strict=True)))]}, "ref0: has several columns"),
        ({"references": [["a", "", "c"]]}, "ref0, line 2: is empty"),
        ({"outputs": [OUTPUTS[1:] + OUTPUTS[:1]]}, "out0: its lines are not in the order"),
        ({"outputs": [b""]}, "out0 has 0 lines"),
        ({"outputs": [["", "", ""]]}, "every line is empty"),
        ({"outputs": [b"\xef\xbb\xbfa\ncaf\xc3\xa9\x81\xff\x81\nc"]}, "out0, line 2: not UTF-8"),
        ({"sources": b""}, "source: is empty"),
        ({"sources": ["会议推迟到下周。"] * 3}, "is not Japanese"),
        ({"references": []}, "--references"),
        ({"outputs": []}, "give --output files, or --model"),
    ],
)
def test_files_that_would_give_a_wrong_score_are_refused_with_the_cause(evaluate, files, message):
    assert message in evaluate(**files)


def test_as_many_references_as_sentences_is_not_taken_for_transposed(evaluate):
    assert evaluate(references=[*REFERENCES, OUTPUTS])["sari"] > 50


def test_an_empty_output_is_scored_as_deleting_everything_and_warned_of(evaluate):
    result = evaluate(outputs=[[*OUTPUTS[:2], ""]])
    assert result["keep"] < evaluate()["keep"]
    assert result["warnings"] == ["out0: 1 of 3 outputs are empty, and are scored as deleting everything"]


def test_japanese_gets_the_same_scores_segmented_or_not(evaluate):
    def scores(sources, targets, *flags):
        return evaluate(*flags, sources=sources, references=[targets], outputs=[[targets[0], sources[1]]])

    plain = scores(*JAPANESE)
    assert plain["language"] == "ja"
    assert 50 < plain["bleu"] < 100
    assert "fkgl" not in plain
    assert (
        scores(
            *([get_language("ja").segment(line) for line in side] for side in JAPANESE), "--language", "ja"
        )
        == plain
    )
    assert "is not English" in scores(*JAPANESE, "--language", "en")


def test_a_model_scores_like_a_file_of_its_outputs(evaluate, toy_model):
    sources, targets = map(list, zip(*toy.PAIRS[::50], strict=True))
    outputs = [result.text for result in Simplifier.load(toy_model).simplify(sources)]
    model, file = evaluate("--model", toy_model, sources=sources, references=[targets], outputs=[outputs])[
        "systems"
    ]
    assert model | {"name": "out0"} == file
    assert "rule_f1" in model


def test_several_models_are_compared_in_one_run_and_each_scores_as_it_does_alone(evaluate, tmp_path):
    folder = tmp_path / "other"
    folder.mkdir()
    (folder / "model.json").write_text(json.dumps({"format_version": 1, "system": "copy"}))
    glossary = ["--glossary", toy.write_lines(tmp_path / "glossary.csv", ["purchase,buy"])]
    result = evaluate("--model", "copy", "--model", folder, *glossary)
    first, second, file = result["systems"]
    assert [first["name"], second["name"], file["name"]] == ["simp copy", f"simp {folder}", "out0"]
    assert first == evaluate("--model", "copy", *glossary)["systems"][0] == second | {"name": "simp copy"}
    assert 0 < first["copied"] < 100
    assert sum(difference["metric"] == "sari" for difference in result["differences"]) == 3


def test_a_model_that_is_given_twice_is_refused(evaluate):
    assert "--model copy: is given twice" in evaluate("--model", "copy", "--model", "copy")


def test_a_model_is_run_with_the_markup_that_is_given(evaluate, tmp_path):
    sources = [*SOURCES[1:], "Type <code>they purchased it</code> here."]
    glossary = toy.write_lines(tmp_path / "glossary.csv", ["purchase,buy"])
    flags, files = ["--model", "copy", "--glossary", glossary], {"sources": sources, "references": [sources]}
    assert evaluate(*flags, "--markup", "html", **files, outputs=[])["copied"] == 100
    assert evaluate(*flags, "--markup", "text", **files, outputs=[])["copied"] < 100


@pytest.mark.parametrize("flag", ["--glossary", "--keep", "--approved", "--rules", "--vocabulary"])
def test_a_report_never_replaces_a_list(evaluate, tmp_path, flag):
    path = toy.write_lines(tmp_path / "list.csv", ["source,approved", "purchase,buy"])
    assert "is also an input" in evaluate("--model", "copy", flag, path, "--report", path)
    assert (tmp_path / "list.csv").read_text() == "source,approved\npurchase,buy\n"


def test_a_file_with_the_name_of_a_model_does_not_take_its_place(evaluate, tmp_path):
    path = toy.write_lines(tmp_path / "simp copy.txt", OUTPUTS)
    assert "rename the file" in evaluate("--model", "copy", "--output", path)
