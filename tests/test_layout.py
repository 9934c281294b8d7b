"""The shape of the project: which way imports point, and what is public."""

import ast
import importlib
import importlib.util
import re
import tomllib
from pathlib import Path

import pytest
from packaging.version import Version

ROOT = Path(__file__).parents[1]
# A part may import only those before it.
PLUMBING = ["_notes", "_packaged", "_ownership", "_output", "_notebooks"]
LIBRARY = [
    "_core",
    "_table",
    "distances",
    "cluster",
    "metrics",
    "_describe",
    "datasets",
    "paper",
    "plots",
    "course",
]
APPLICATION = ["_reading", "segments", "cli", "__main__"]
ORDER = [*PLUMBING, *LIBRARY, *APPLICATION]
PUBLIC_MODULES = [
    "",
    ".course",
    ".distances",
    ".metrics",
    ".paper",
    ".paper.textbook",
    ".plots",
    ".plots.paper",
]
STUB = ast.parse((ROOT / "clusterlib/__init__.pyi").read_text("utf-8"))
HOMES = {alias.name: node.module for node in STUB.body for alias in node.names}


def imported_parts(source, package):
    for node in ast.walk(ast.parse(source)):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{base}.{alias.name}" for alias in node.names]
        for top, part, *_ in (f"{name}.".split(".") for name in names):
            if top == "clusterlib":
                yield HOMES.get(part) or part


def test_every_spelling_of_an_import_is_seen():
    source = "import clusterlib.cli, os\nfrom .. import plots, KMeans\ndef f(): from ..paper import save"
    assert set(imported_parts(source, "clusterlib._core")) == {"cli", "plots", "cluster", "paper"}


def test_imports_point_one_way():
    for path in set(ROOT.glob("clusterlib/**/*.py")) - {ROOT / "clusterlib/__init__.py"}:
        parts = path.relative_to(ROOT).with_suffix("").parts
        allowed = ORDER[: ORDER.index(parts[1]) + 1]
        assert set(imported_parts(path.read_text("utf-8"), ".".join(parts[:-1]))) <= set(allowed), path


@pytest.mark.parametrize("module", PUBLIC_MODULES)
def test_the_reference_has_every_public_name(module):
    public = importlib.import_module(f"clusterlib{module}")
    code = " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs/reference.md").read_text("utf-8")))
    assert all(hasattr(public, name) for name in public.__all__)
    assert set(public.__all__) - set(re.findall(r"\w+", code)) == set()


@pytest.mark.parametrize("module", PUBLIC_MODULES)
def test_every_public_name_has_an_example(module):
    public = importlib.import_module(f"clusterlib{module}")
    callables = [name for name in public.__all__ if callable(getattr(public, name))]
    assert [name for name in callables if ">>>" not in (getattr(public, name).__doc__ or "")] == []


def test_the_lowest_versions_tested_are_the_ones_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    locked = dict(line.split("==") for line in (ROOT / ".ci/lowest.lock").read_text("utf-8").split())
    conda = (ROOT / "environment.yml").read_text("utf-8")
    for line in [*project["dependencies"], *(line for line in extras if ">=" in line)]:
        name, bound = re.fullmatch(r"([\w-]+)(?:\[.*])?>=(.*)", line).groups()
        assert Version(locked[name]) == Version(bound), name
        if line in project["dependencies"]:
            assert re.search(rf"- {name.replace('-', '[-_]')}(-base)?>={bound}\n", conda), name


def test_links_between_pages_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "data/README.md"]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8").lower())
                assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], (
                    page.name,
                    anchor,
                )
