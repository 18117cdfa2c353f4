"""Reads facts.txt, whose first lines describe it, and the functions of a JDK's jni.h."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

FACTS = ["phases", "needs", "callback-safe", "allocates", "slow", "since", "restricted", "takes"]


class Parameter(NamedTuple):
    type: str  # as in "const char *" or "jint "
    name: str

    def __str__(self) -> str:
        return self.type + self.name


@dataclass
class Entry:
    """A function or an event."""

    kind: str
    number: int
    name: str
    parameters: list[Parameter]
    is_variadic: bool
    facts: dict[str, list[str]]

    def of_type(self, wanted: str) -> str | None:
        """The name of the first parameter of that type."""
        return next((p.name for p in self.parameters if p.type.strip() == wanted), None)


@dataclass
class JniFunction:
    result: str
    name: str
    parameters: list[Parameter]  # those after the JNIEnv
    is_variadic: bool


def read_parameters(text: str) -> list[Parameter]:
    found = [re.fullmatch(r"\s*(.*[ *])(\w+)\s*", each) for each in text.split(",")]
    return [Parameter(match[1], match[2]) for match in found if match]


def read_table(path: Path) -> list[Entry]:
    text = re.sub(r"\n +", " ", re.sub(r"#.*", "", path.read_text("utf-8")))
    entries = []
    for line in filter(None, text.splitlines()):
        match = re.fullmatch(r"(function|event) (\d+) (\w+)\((.*)\)(.*)", line)
        if not match:
            raise SystemExit(f"{path}: cannot read the entry {line}")
        kind, number, name, parameters, rest = match.groups()
        facts = {words[0]: words[1:] for fact in rest.split(";") if (words := fact.split())}
        if unknown := facts.keys() - FACTS:
            raise SystemExit(f"{path}: {name} has the unknown fact {unknown.pop()}")
        is_variadic = parameters.endswith("...")
        entries.append(
            Entry(kind, int(number), name, read_parameters(parameters), is_variadic, facts)
        )
    return entries


def read_jni(path: Path) -> list[JniFunction]:
    text = re.sub(r"\s+", " ", re.sub(r"/\*.*?\*/", "", path.read_text("utf-8"), flags=re.S))
    members = text.split("struct JNINativeInterface_ {")[1].split("};")[0]
    found = re.findall(r"([\w *]+?) ?\(JNICALL \* ?(\w+)\) ?\((.*?)\);", members)
    return [
        JniFunction(result.strip(), name, read_parameters(rest)[1:], rest.endswith("..."))
        for result, name, rest in found
    ]
