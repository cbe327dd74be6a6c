"""What goes into a wheel."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_package_is_listed():
    """They are listed by hand, since the grammars and templates lie outside the source folder."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(file.parent.relative_to(ROOT / "engine").parts) for file in ROOT.glob("engine/**/*.py")}
    assert set(listed) == found | {"whyrank.grammars", "whyrank.templates"}
