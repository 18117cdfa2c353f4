"""No circle of includes in the product."""

import graphlib
import re

import pytest
from harness import ROOT

pytestmark = pytest.mark.quick

PUBLIC = [
    f"agent_util/{p}" for p in ("include", "instrument", "instrument/classfile", "allocations")
]
FILES = [
    path
    for directory in ROOT.iterdir()
    if directory.is_dir() and not re.match(r"\.|build|debian|obj-|tests", directory.name)
    for path in directory.rglob("*.[ch]")
]


def includes(path):
    for name in re.findall(r'^#include "(.*)"', path.read_text(), re.M):
        places = [(ROOT / directory / name).resolve() for directory in [*path.parents, *PUBLIC]]
        header = next((place for place in places if place in FILES), None)
        assert header, f"{path} includes {name}, which is nowhere"
        yield header


def source_of(path):
    """The source file of a header's name, or None. agent_text.h has output/text.c."""
    if path.match("agent_util/include/*"):
        pattern = f"agent_util/*/{path.stem.removeprefix('agent_')}.c"
        return next((source for source in FILES if source.match(pattern)), None)
    return path.with_suffix(".c") if path.with_suffix(".c") in FILES else None


def test_no_header_leads_back_to_itself():
    graphlib.TopologicalSorter({path: list(includes(path)) for path in FILES}).prepare()


def test_no_source_uses_one_that_uses_it():
    """As when a.c includes b.h, and b.c includes a.h. A CycleError names the files."""
    uses = {}
    for path in FILES:
        if source := source_of(path):
            uses.setdefault(source, set()).update({*map(source_of, includes(path))} - {source})
    assert ROOT / "hprof/output/records.c" in uses[ROOT / "hprof/output/output.c"]
    graphlib.TopologicalSorter(uses).prepare()
