"""The product has no circle of includes or of calls, and the library offers what agents share."""

import graphlib
import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
from harness import AGENTS, BUILD, ROOT, command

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
    directories = [*path.parents, *PUBLIC]
    if ROOT / "attach" in path.parents:  # the other end of the library's own files
        directories.append("agent_util")
    for name in re.findall(r'^#include "(.*)"', path.read_text(), re.M):
        places = [(ROOT / directory / name).resolve() for directory in directories]
        header = next((place for place in places if place in FILES), None)
        assert header, f"{path} includes {name}, which is nowhere"
        yield header


def test_no_header_leads_back_to_itself():
    graphlib.TopologicalSorter({path: list(includes(path)) for path in FILES}).prepare()


@pytest.fixture(scope="module")
def symbols():
    """For each source of the build: the names that it defines, and those that it uses."""
    found = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source = (BUILD / entry["file"]).resolve()
        if source in FILES and not re.match("course|bench", str(source.relative_to(ROOT))):
            lines = command("nm", "-gP", BUILD / entry["output"]).stdout.splitlines()
            kinds = dict(line.split()[:2] for line in lines)
            used = {name for name in kinds if kinds[name] == "U"}
            found[source.relative_to(ROOT)] = set(kinds) - used, used
    return found


def test_no_files_call_each_other_in_a_circle(symbols):
    """A CycleError names the files."""
    homes = {(s.parts[0], name): s for s, (defined, _) in symbols.items() for name in defined}
    calls = {
        source: {homes.get((source.parts[0], name)) for name in used}
        for source, (_, used) in symbols.items()
    }
    assert Path("hprof/output/records.c") in calls[Path("hprof/output/output.c")]
    graphlib.TopologicalSorter(calls).prepare()


def test_every_function_of_the_interface_has_a_user(symbols):
    """An agent, or else an example that the docs show, or an agent that was released."""
    users = defaultdict(set)
    for source, (_, used) in symbols.items():
        for name in used:
            users[name].add(source.parts[0])
    examples = [*ROOT.glob("course/*/*.c"), *ROOT.glob("tests/packaging/released/*/*.c")]
    shown = "".join(path.read_text() for path in examples)
    headers = "".join(path.read_text() for path in ROOT.glob("agent_util/include/*.h"))
    defined = {
        name for source in symbols if source.parts[0] == "agent_util" for name in symbols[source][0]
    }
    offered = defined & set(re.findall(r"\b(agent_\w+)\(", headers))
    assert "agent_load" in offered
    unused = {name for name in offered if not users[name] & set(AGENTS) and name not in shown}
    assert unused == set()


def test_every_top_level_folder_is_an_agent_or_in_the_layout():
    others = {"agent_util", "attach", "bench", "course", "debian", "docs", "scripts", "tests"}
    folders = {path.name for path in ROOT.iterdir() if path.is_dir()}
    assert {name for name in folders if not re.match(r"\.|build|obj-", name)} == {*AGENTS, *others}
