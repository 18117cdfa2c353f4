"""The probes that are left out, or joined, change no death."""

import re
from pathlib import Path

import pytest
from harness import build_jdk, command
from traces import CANONICAL, WITH_USES, Trace, trace, tracer

# As in test_elephantTracks.py. The Nodes are counted from the end of the previous method.
ON_PAPER = [
    "M:merged step D2 step E:merged D1",
    "M:own step E:own D1",
    "M:afterCall step D1 step E:afterCall",
    "M:afterInitialiser step D1 step E:afterInitialiser",
    "M:inLoop step step D1 step E:inLoop",
    "M:reassigned step D1 D2 step E:reassigned",
    "M:replacedOnStack step D1 D2 step E:replacedOnStack",
    "M:inHandler H:inHandler D1 step E:inHandler",
    "M:arguments D1 D2 D3 D4 step E:arguments",
]


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("classes")
    source = Path(__file__).with_name("LastUses.java")
    command(build_jdk().tool("javac"), "--release", "8", "-d", directory, source)
    return directory


def stories():
    found, numbers, count = [], {}, 0
    for event in Trace():
        if event.letter == "N" and event.type == "LLastUses$Node;":
            numbers[event.id] = count = count + 1
        elif event.letter == "D" and event.id in numbers:
            found[-1] += f" D{numbers[event.id]}"
        elif event.letter in "MEH" and re.match(r"LastUses.*\.(?!main)[a-z]", event.method):
            name = event.method.split(".")[1]
            if event.letter == "M" and name != "step":
                found.append("")
                count = 0
            found[-1] += f" {event.letter}:{name}"
    return [story.strip().replace("M:step E:step", "step") for story in found]


@pytest.mark.parametrize("options", [CANONICAL, WITH_USES])
def test_last_uses_keep_their_probes(newest_jdk, classes, options):
    trace(newest_jdk, "-cp", classes, "LastUses", options=options)
    assert stories() == ON_PAPER


def test_local_0_need_not_stay_the_receiver(newest_jdk, classes):
    """javac never writes to it, so `merged` is patched to begin with `this = other`."""
    for path in classes.glob("*.class"):
        data = path.read_bytes()
        if "Node" in path.name:
            choice = b"\x1c\x99\x00\x07\x2b\xa7\x00\x04\x2a"  # iload_2 ifeq aload_1 goto aload_0
            assert data.count(choice) == 1
            data = data.replace(choice, b"\x1c\x99\x00\x07\x2b\x4b\x00\x00\x2a")
            data = data[:6] + bytes([0, 49]) + data[8:]  # which needs no stack map
        Path(path.name).write_bytes(data)
    trace(newest_jdk, "-cp", ".", "LastUses", options=CANONICAL)
    assert stories() == ON_PAPER


def test_ticks_that_are_not_written_still_place_the_deaths(newest_jdk, classes):
    def lives(records):
        options = f"outputFile=t:whichRecs={records}"
        newest_jdk.run(tracer(options), "-cp", classes, "LastUses")
        lines = Path("t.trace").read_text().splitlines()
        nodes = [line.split()[1] for line in lines if " LLastUses$Node; " in line]
        events = (line.split()[:2] for line in lines if line[0] in "ND")
        return [(letter, nodes.index(id)) for letter, id in events if id in nodes]

    expected = lives("NDMEH")
    assert len(expected) == 2 * 15
    assert lives("ND") == expected
