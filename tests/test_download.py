import csv
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import whyrank

SCRIPT = Path(__file__).parents[1] / "examples" / "download.py"


def lines(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def test_the_cars_examples_are_twelve_real_cars_and_pseudo_cars_with_the_declared_scores(
    examples, public_data
):
    data = examples / "cars" / "data"
    assert (data / "cars.csv").read_bytes() == (public_data / "CarsFramling.csv").read_bytes()
    known, real = lines(data / "examples.csv"), {car["Car model"] for car in lines(data / "cars.csv")}
    assert [car["Car model"] in real for car in known] == [True] * 12 + [False] * 26
    assert (known[0]["Car model"], known[0]["Rating"]) == ("SAAB 900 S 2.0-16", "55.89")
    assert [float(car["Rating"]) for car in known[12:14]] == [100, 0]
    declared = whyrank.load(examples / "cars" / "declared.yaml").score(data / "examples.csv")
    assert [float(car["Rating"]) for car in known] == pytest.approx(declared, abs=0.005)


def test_the_learned_cars_score_as_the_declared_ones(examples):
    cars = examples / "cars"
    declared, learned = (
        whyrank.load(cars / f"{name}.yaml").score(cars / "data" / "cars.csv")
        for name in ("declared", "learned")
    )
    assert ((learned - declared) ** 2).mean() ** 0.5 < 2.5


def test_the_mushrooms_agree_with_their_published_counts(examples):
    mushrooms = lines(examples / "mushrooms" / "data" / "mushrooms.csv")
    assert Counter(m["class"] for m in mushrooms) == {"edible": 4208, "poisonous": 3916}
    assert sum(m["stalk_root"] == "unknown" for m in mushrooms) == 2480
    missed = [m for m in mushrooms if m["class"] == "poisonous" and m["odor"] in ("almond", "anise", "none")]
    assert (len(missed), sum(m["spore_print_color"] != "green" for m in missed)) == (120, 48)  # Duch's rules


@pytest.mark.parametrize(("content", "message"), [(b"p,x\n", "its SHA-256 is"), (None, "cannot be read")])
def test_a_wrong_or_missing_table_is_refused_and_nothing_is_written(public_data, tmp_path, content, message):
    shutil.copy(public_data / "CarsFramling.csv", tmp_path)
    if content:
        (tmp_path / "agaricus-lepiota.data").write_bytes(content)
    command = [sys.executable, SCRIPT, "--from", tmp_path, "--to", tmp_path / "out"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert f"agaricus-lepiota.data: {message}" in done.stderr
    assert not (tmp_path / "out").exists()
