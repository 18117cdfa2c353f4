"""The table of facts has all that each JDK's jvmti.h has, and says the same."""

import re
import sys

import pytest
from harness import ROOT

sys.path.append(str(ROOT / "jvmtiCheck/facts"))

from table import read_parameters, read_table  # noqa: E402

pytestmark = [pytest.mark.quick, pytest.mark.every_jdk]

TABLE = read_table(ROOT / "jvmtiCheck/facts/facts.txt")


def header(jdk):
    return re.sub(r"\s+", " ", (jdk.home / "include/jvmti.h").read_text())


def types(parameters):
    return [parameter.type.replace(" ", "") for parameter in parameters]


def entries(kind):
    return {entry.number: entry for entry in TABLE if entry.kind == kind}


def test_every_function(jdk):
    declared = re.findall(r"(\d+) :[^*]*\*/ jvmtiError \(JNICALL \*(\w+)\) \((.*?)\);", header(jdk))
    assert len(declared) == header(jdk).count("jvmtiError (JNICALL *") - 1  # jvmtiExtensionFunction
    ours = {
        number: (entry.name, types(entry.parameters))
        for number, entry in entries("function").items()
        if int(entry.facts.get("since", [8])[0]) <= jdk.version
    }
    assert ours == {int(n): (name, types(read_parameters(p)[1:])) for n, name, p in declared}


def test_every_event(jdk):
    declared = dict(re.findall(r"\(JNICALL \*jvmtiEvent(\w+)\) \((.*?)\);", header(jdk)))
    numbered = re.findall(r"(\d+) :[^*]*\*/ jvmtiEvent(?!Reserved)(\w+) \w+;", header(jdk))
    assert len(numbered) == len(declared) > 30
    for number, name in numbered:
        entry = entries("event")[int(number)]
        assert entry.name == name
        assert types(entry.parameters) == types(read_parameters(declared[name])[1:])


def test_capabilities_exist_and_every_returned_pointer_is_allocated(newest_jdk):
    known = {*re.findall(r"int (can_\w+) :", header(newest_jdk)), "can_support_virtual_threads"}
    assert {name for entry in TABLE for name in entry.facts.get("needs", [])} <= known
    for entry in entries("function").values():
        allocated = {re.match(r"\w+", block)[0] for block in entry.facts.get("allocates", [])}
        returned = {p.name for p in entry.parameters if re.search(r"(?<!void) \*\*", p.type)}
        assert returned - allocated <= {"prefixes"}, entry.name  # which the agent passes in


def test_agent_util_names_every_error(jdk):
    source = (ROOT / "agent_util/jvm/checks.c").read_text()
    for name, number in re.findall(r"JVMTI_ERROR_(?!MAX)(\w+) = (\d+)", header(jdk)):
        assert f"NAMED({name})" in source or f'[{number}] = "JVMTI_ERROR_{name}"' in source
