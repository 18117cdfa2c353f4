"""What a lesson's README lists under "JVMTI used" stands in that lesson's own source."""

import re

import pytest
from harness import AGENTS, ROOT, build_jdk

SECTION = re.compile(r"^## JVMTI used\n(.*?)(?=^## |\Z)", re.M | re.S)
COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.S)
HEADER = (build_jdk().home / "include/jvmti.h").read_text()
FUNCTIONS = {"GetEnv", *re.findall(r"jvmtiError \(JNICALL \*(\w+)\)", HEADER)}
# The headers of JDK 11 and 17 lack the last two.
EVENTS = {*re.findall(r"jvmtiEvent(\w+) \1;", HEADER), "VirtualThreadStart", "VirtualThreadEnd"}


def is_used(name, source):
    code = COMMENT_OR_STRING.sub("", source)
    if name in FUNCTIONS:
        return bool(re.search(rf"\)\s*->{name}\(", code))
    constants = [word.replace("_", "") for word in re.findall(r"_EVENT_(\w+)", code)]
    return name in EVENTS and (name.upper() in constants or bool(re.search(rf"\.{name} =", code)))


def section(name):
    return SECTION.search((ROOT / name / "README.md").read_text())


@pytest.mark.parametrize("name", [name for name in AGENTS if AGENTS[name] != "tool"])
@pytest.mark.quick
def test_a_lesson_makes_the_calls_that_it_lists(name):
    listed = re.findall(r"`([^`]+)`", section(name)[1])
    source = "".join(path.read_text() for path in (ROOT / name).rglob("*.c"))
    assert listed and [item for item in listed if not is_used(item, source)] == []


@pytest.mark.quick
def test_a_mention_is_not_a_use():
    source = '/* (*env)->GetTag(o) */ f("(*env)->SetTag(o)"); (*env)->GetPhase(p); x.VMInit = f;'
    source += "(*jni)->FindClass(c); enable(JVMTI_EVENT_THREAD_END);"
    names = ["GetTag", "SetTag", "GetPhase", "VMInit", "VMDeath", "FindClass", "ThreadEnd"]
    assert [name for name in names if is_used(name, source)] == ["GetPhase", "VMInit", "ThreadEnd"]
