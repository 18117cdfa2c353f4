"""Runs elephantTracks and etrace, and reads a trace back with names in place of ids."""

import re
from collections import namedtuple
from pathlib import Path

from harness import BUILD, agent, command

ETRACE = BUILD / "elephantTracks/etrace"
CANONICAL = "outputFile=t:showFields=T:whichRecs=-RC"
WITH_USES = "outputFile=t:showFields=T:whichRecs=-C"

Made = namedtuple("Made", "letter id size type site length thread")
Store = namedtuple("Store", "letter old holder target field thread")
Call = namedtuple("Call", "letter method receiver thread")
Death = namedtuple("Death", "letter id thread")


def tracer(options=WITH_USES):
    return agent("elephantTracks", options)


def trace(jdk, *args, options=WITH_USES, **kwargs):
    """Traces a program into t.trace, which must be whole and pass the check."""
    # JDK 8's -Xcheck:jni searches all the agent's weak references at each use of one.
    unchecked = ["-XX:-CheckJNICalls"] if jdk.version == 8 else []
    result = jdk.run(tracer(options), *unchecked, *args, **kwargs)
    assert result.stderr.endswith("Elephant Tracks Completed.\n"), result.stderr
    command(ETRACE, "check", "t.trace")
    return result


def totals(result):
    """The closing summary, as in {"late deaths": 3}."""
    found = re.findall(r"(?:: |, )(\d+) ([a-z ]+)(?=,|$)", result.stderr, re.M)
    return {name: int(number) for number, name in found}


class Trace:
    """t.trace. `types` maps the ids of the objects so far to their descriptors."""

    def __init__(self):
        names = Path("t.names").read_text("utf-8")
        found = re.findall(r"^N 0x(\S+) \S+ (\S+) (\S+)", names, re.M)
        self.methods = {id: f"{owner}.{name}" for id, owner, name in found}
        self.fields = dict(re.findall(r"^F . 0x(\S+) (\S+)", names, re.M))
        self.types = {"0": None}

    def __iter__(self):
        with open("t.trace", encoding="utf-8") as lines:
            for line in lines:
                letter = line[0]
                if letter in "RC":
                    continue
                columns = line.split()
                if letter in "METXH":
                    yield Call(letter, self.methods[columns[1]], columns[2], columns[-1])
                elif letter == "U":
                    yield Store(*columns)
                elif letter == "D":
                    yield Death(*columns)
                else:
                    self.types[columns[1]] = columns[3]
                    yield Made(*columns)
