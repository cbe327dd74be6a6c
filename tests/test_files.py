"""Files are written as a shell would write them, whole or not at all."""

import io
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from whyrank.errors import WhyrankError
from whyrank.files import read_bytes, replacing
from whyrank.tables.writing import workbook


def rank(siting, *more, stdout):
    command = [sys.executable, "-m", "whyrank", "rank", siting / "declared.yaml", *more]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)


def test_standard_output_by_name_is_appended_to(siting):
    (log := siting / "log.txt").write_text("earlier\n")
    with log.open("a") as file:
        assert rank(siting, "-o", "/dev/stdout", stdout=file).returncode == 0
    assert log.read_text().startswith("earlier\n")
    assert "Kiln Farm" in log.read_text()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_a_full_disk_is_an_error(siting):
    with Path("/dev/full").open("w") as full:
        done = rank(siting, stdout=full)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot be written" in done.stderr


def test_a_read_only_file_stays(tmp_path):
    (path := tmp_path / "kept.txt").write_text("kept")
    path.chmod(0o444)
    with pytest.raises(WhyrankError, match="read-only"), replacing(path):
        pass
    assert path.read_text() == "kept"


def test_a_looping_link_is_an_error(tmp_path):
    (link := tmp_path / "loop").symlink_to("loop")
    with pytest.raises(WhyrankError, match="symbolic links"), replacing(link):
        pass
    with pytest.raises(WhyrankError, match="symbolic links"):
        read_bytes(link)
    assert link.is_symlink()


def test_sigterm_leaves_no_draft(tmp_path):
    script = """
import pathlib, signal
from whyrank.files import locked, replacing
with locked(path := pathlib.Path("out.txt")), locked(path), replacing(path):
    signal.raise_signal(signal.SIGTERM)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_in_a_workbook_text_stays_text():
    texts = ["=1+1", "{=A1}", "007", "mailto:a", "<r><t>x</t></r>", "5-8"]
    others = [0.1, np.int64(2), True, None, np.nan, -3]
    data = workbook({"=name": texts, "other": others})
    names, figures = openpyxl.load_workbook(io.BytesIO(data)).active.columns
    assert [(cell.value, cell.data_type) for cell in names] == [(text, "s") for text in ["=name", *texts]]
    assert [cell.value for cell in figures] == ["other", 0.1, 2, True, None, None, -3]
    assert data == workbook({"=name": texts, "other": others})
    with pytest.raises(WhyrankError, match="Write them as CSV"):
        workbook({"name": ["x" * 40_000]})


def test_a_ranking_as_a_workbook(run, siting):
    run("rank", siting / "declared.yaml", "-o", siting / "ranking.xlsx")
    header, *rows = openpyxl.load_workbook(siting / "ranking.xlsx").active.values
    assert (len(rows), rows[0][header.index("name")]) == (25, "North Airfield")
