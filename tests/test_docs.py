import re
import runpy
from pathlib import Path

import core
from core.config import Config

ROOT = Path(__file__).parents[1]


def test_the_model_table_is_the_catalogues():
    script = runpy.run_path(str(ROOT / "docs/make_models.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run docs/make_models.py"


def test_every_setting_and_public_name_is_documented():
    hosting, python = ((ROOT / f"docs/{n}.md").read_text("utf-8") for n in ("hosting", "python"))
    assert all(f"WORDBENCH_{name.upper()}" in hosting for name in Config.model_fields)
    assert all(name in python for name in core.__all__)


def test_links_lead_to_files():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
