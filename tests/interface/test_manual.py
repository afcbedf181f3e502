"""The manual's examples run, its links lead somewhere, and its references are complete."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
import typer

from tests import needs
from tests.locate.needs import model
from tests.surveys import command
from wildprint import Project
from wildprint.cli import app
from wildprint.pipeline.catalog.decisions import ACTIONS
from wildprint.schemas.settings import Settings

DOCS = needs.ROOT / "docs"
PAGES = sorted([*needs.ROOT.glob("*.md"), *DOCS.rglob("*.md"), *needs.ROOT.glob("deploy/*.md")])


def fenced(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return Project.demo(tmp_path_factory.mktemp("manual") / "wildprint-demo")


@pytest.fixture
def beside_the_demo(demo, tmp_path):
    shutil.copytree(demo.path.parent, tmp_path / "wildprint-demo")
    return tmp_path


def test_the_python_examples_run(beside_the_demo):
    examples = "\n".join(fenced(DOCS / "reference" / "python.md", "python"))
    result = subprocess.run([sys.executable, "-c", examples], cwd=beside_the_demo, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert all(shown in result.stdout for shown in ("Asha", "Saltlick", "an unknown animal in"))


def test_the_survey_guide_runs(beside_the_demo):
    model()
    for line in "".join(fenced(DOCS / "guides" / "first-survey.md", "sh")).splitlines():
        result = command(*shlex.split(line)[1:], cwd=beside_the_demo)
        assert result.returncode == 0, f"{line}: {result.stderr}"
    assert "Asha" in result.stdout
    assert any((beside_the_demo / "tigers-secr").iterdir())


def test_every_option_in_the_examples_exists():
    commands = typer.main.get_command(app).commands
    lines = [line for page in PAGES for block in fenced(page, "(?:sh|text)") for line in block.splitlines()]
    calls = [found for line in lines if (found := re.match(r"wildprint ([a-z-]+)(.*?)(?: -- |#|$)", line))]
    assert len(calls) > 10
    for call in calls:
        options = {name for parameter in commands[call[1]].params for name in parameter.opts}
        assert set(re.findall(r"(?<= )--[a-z-]+", call[2])) <= options, call[0]


def test_the_references_are_complete(demo):
    commands, settings, views = (
        (DOCS / "reference" / f"{name}.md").read_text() for name in ("commands", "settings", "views")
    )
    assert [name for name in (*typer.main.get_command(app).commands, *ACTIONS) if f"`{name} " not in commands] == []
    assert [name for name in Settings.model_fields if f"| `{name}` |" not in settings] == []
    documented = {
        row.split("`")[1]: re.findall("`(.+?)`", row)[1:] for row in views.splitlines() if row.startswith("| `")
    }
    assert documented == {row["view"]: row["columns"].split(", ") for row in demo.sql().to_pylist()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(needs.ROOT)))
def test_links_lead_somewhere(page):
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)(.+?)\)", page.read_text())):
        linked = page.parent / (target or page.name)
        assert linked.exists()
        if anchor:
            headings = re.findall("^#+ (.+)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
