"""The credits that the model's sources require."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

from uv import find_uv_bin

ROOT = Path(__file__).parents[2]


def test_the_wheel_credits_every_source_of_the_model(tmp_path):
    build = [find_uv_bin(), "build", "--wheel", "--python", sys.executable, "--out-dir", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    (metadata,) = (each for each in zipfile.Path(wheel).iterdir() if each.suffix == ".dist-info")
    notice = (metadata / "licenses/NOTICE").read_text("utf-8")
    recipe = (ROOT / "irseg/training/sources.py").read_text("utf-8")
    sources = re.findall(r'"([\w-]+)==([\d.]+)"', recipe)
    assert sources
    for name, version in sources:
        assert f"{name} {version}" in notice
    assert "Permission is hereby granted, free of charge" in notice
    assert "of the Unicode data files and any associated documentation" in notice
    assert "TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION" in notice
