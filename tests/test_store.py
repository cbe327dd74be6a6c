"""Saved models."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import whyrank
from builders import linear, unscored

DATA, EXAMPLES = Path(__file__).parent / "data", Path(__file__).parents[1] / "examples"


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (members | change(members)).items():
            archive.writestr(name, data)


@pytest.mark.parametrize("name", ["siting/french.yaml", "siting/learned.yaml", "loans/model.yaml"])
def test_every_command_gives_the_same_from_a_saved_model(name, run, tmp_path):
    source = Path(shutil.copytree((EXAMPLES / name).parent, tmp_path / "source")) / Path(name).name
    model, saved = whyrank.load(source), tmp_path / "saved.whyrank"
    a, b = list(model.listed.names)[:2]
    commands = [
        ["rank"],
        ["explain", a],
        ["compare", a, b],
        ["improve", a, "--beat", b],
        ["report", "--top", 1],
    ]
    commands += [["similar", a], ["suggest"], ["train"]] if model.spec.learning else []
    commands += [["inspect"]] if "loans" in name else []
    run("train", source, "-o", saved)
    expected = [run(command, source, *rest, "--format", "json").stdout for command, *rest in commands]
    prose = run("explain", source, a).stdout
    shutil.rmtree(source.parent)
    assert [run(command, saved, *rest, "--format", "json").stdout for command, *rest in commands] == expected
    assert run("explain", saved, a).stdout == prose
    run("check", saved)


def test_templates_are_saved_and_the_bytes_repeat(put, load, tmp_path):
    template = put("own/report.j2", "It scores {{ score_text }}.")
    model = load(linear([1], "templates: own"))
    for name in "ab":
        model.save(tmp_path / f"{name}.whyrank")
    template.unlink()
    assert (tmp_path / "a.whyrank").read_bytes() == (tmp_path / "b.whyrank").read_bytes()
    assert str(whyrank.load(tmp_path / "a.whyrank").explain({"c0": 0.25})) == "It scores 25."


@pytest.mark.parametrize("name", ["inka", "value-units", "declared"])
def test_a_sample_of_format_1_still_opens(name):
    """Never save these samples again: they stand for the files that users already have."""
    model = whyrank.load(DATA / f"format-1-{name}.whyrank")
    expected = json.loads((DATA / "format-1-scores.json").read_text())[name]
    assert model.score()[: len(expected)] == pytest.approx(expected, abs=1e-9)
    assert model.listed.names[0] in model.report(2).render()


def test_damage_is_an_error_or_changes_nothing(tmp_path):
    whole, path = (DATA / "format-1-inka.whyrank").read_bytes(), tmp_path / "damaged.whyrank"
    scores, random, refused = (
        whyrank.load(DATA / "format-1-inka.whyrank").score(),
        np.random.default_rng(0),
        0,
    )
    for trial, at in enumerate(random.integers(len(whole), size=200)):
        path.write_bytes(
            whole[:at] + (bytes([whole[at] ^ 1 << trial % 8]) + whole[at + 1 :] if trial % 4 else b"")
        )
        try:
            assert np.array_equal(whyrank.load(path).score(), scores)
        except whyrank.WhyrankError as error:
            refused += "damaged.whyrank" in str(error)
    assert refused > 150


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            lambda m: {"model.json": m["model.json"].replace(b'"format": 1', b'"format": 2')},
            "a newer whyrank",
        ),
        (lambda m: {"networks/0/widths.npy": m["examples/lines.npy"]}, "damaged"),
        (lambda m: {"model.json": m["model.json"].replace(b'"economy"', b'"zz"', 1)}, "damaged"),
        (lambda m: {"networks/0/widths.npy": m["networks/0/widths.npy"].replace(b"<f8", b"|O8")}, "damaged"),
        (lambda m: {"model.json": b" " * 100_000_001}, "larger than the limit"),
    ],
)
def test_refusals(change, words, tmp_path):
    rewritten(path := Path(shutil.copy(DATA / "format-1-inka.whyrank", tmp_path)), change)
    with pytest.raises(whyrank.WhyrankError, match=words):
        whyrank.load(path)


def test_an_outside_predictor_is_not_saved(load, tmp_path):
    with pytest.raises(whyrank.WhyrankError, match="not an outside predictor"):
        load(unscored(1), predictor=lambda x: x["c0"]).save(tmp_path / "a.whyrank")
