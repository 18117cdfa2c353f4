"""Each example is compiled against the headers of the JDK that runs it, as its reader would."""

import re

import pytest
from harness import BUILD, ROOT, command

JAR = BUILD / "course/examples/sample.jar"
OLDEST = {"modules": 9, "virtualThreads": 21}
# Regular expressions, each for whole lines that must follow one another.
EXPECTED = {
    "steps": ["".join(f"step at {bci}\n" for bci in (0, 1, 2, 9, 10)) + r"\Z"],
    "calls": [
        r"\A(enter factorial: 2 slots\n){3}exit with 1\nexit with 2\nexit with 6\n"
        "enter fail: 1 slots\nexit by an exception\nenter follow: 0 slots, native\n"
    ],
    "framePops": [r"\Aframe 4 ends by an exception\nframe 2 ends by a return\n"],
    "earlyReturn": ["1 2 3.0 4.0 five null null\n"],
    "popFrame": ["balance 200\n"],
    "setLocals": ["10 20 30.0 40.0 true\n"],
    "suspend": ["holds a monitor, taken at depth 0\n", "moved by 0\ninterrupted true\nstopped\n"],
    "classLoading": [
        "loaded LPlugin;\nprepared LPlugin;\n",
        "the loader knows LPlugin;\n",
        ".* Plugin (from|source:) .*sample.jar",
    ],
    "classInfo": [
        r"version 52.0\n\d+ constants\nfield inner is the programmer's\n"
        r"field this\$0 is the compiler's\nno source map\n"
    ],
    "nativeBinding": ["price 50, weight 7\n"],
    "jniTable": ["42 calls of NewIntArray\n"],
    "modules": [
        r"\d\d+ modules\nreads false, exports false, opens false, uses false\n"
        "reads true, exports true, opens true, uses true\n"
    ],
    "properties": ["colour was red\n", "colour is green\n"],
    "threadGroups": ["  main: 1 threads\n    kitchen: 1 threads\n      oven: 2 threads\n"],
    "extensionEvents": ["com.sun.hotspot.events.ClassUnload\n", "a class was unloaded\n"],
    "virtualThreads": [r"suspended\nresumed\n1 started, [1-9]\d* mounts, [01] ended\n"],
    "timers": [
        "GetTime counts elapsed time\n",
        "GetThreadCpuTime counts user and system time\n",
        r"true\na sleep took ([2-9]\d\d|\d{4,}) ms, and \d\d? ms of CPU time\n",
    ],
    "rawMonitors": ["interrupted true\nsum 5050\n"],
}


def test_each_example_is_here_and_in_the_readme():
    names = {path.stem for path in ROOT.glob("course/examples/*.c")} - {"parts"}
    listed = re.findall(r"^\| \[(\w+)\]", (ROOT / "course/examples/README.md").read_text(), re.M)
    assert names == set(EXPECTED) == set(listed)


def run(name, jdk, headers_jdk):
    headers = [f"-isystem{headers_jdk.home}/include{more}" for more in ("", "/linux")]
    source = ROOT / f"course/examples/{name}.c"
    command("cc", "-shared", "-fPIC", "-Wall", "-Werror", *headers, source, "-o", "example.so")
    class_path = "." if name == "classLoading" else JAR
    flags = [f"-agentpath:./example.so={JAR}", "-Dcolour=red", "-cp", class_path]
    return jdk.run(*flags, name[0].upper() + name[1:]).stdout


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.every_jdk
def test_example(jdk, name):
    if jdk.version < OLDEST.get(name, 8):
        pytest.skip(f"needs JDK {OLDEST[name]}")
    output = run(name, jdk, jdk)
    for pattern in EXPECTED[name]:
        assert re.search(f"^{pattern}", output, re.M), output
    if name == "framePops":
        assert ("frame 1 ends" in output) == (jdk.version < 25)
    if name == "classInfo":
        listing = command(jdk.tool("javap"), "-v", "-cp", JAR, "ClassInfo$Inner").stdout
        count = len(re.findall(r"^ +#\d+ = ", listing, re.M))
        assert f"\n{count} constants\n" in output and " = Long " in listing


@pytest.mark.every_jdk
def test_newer_headers_than_the_jvm(jdk, newest_jdk):
    assert ("frame 1 ends" in run("framePops", jdk, newest_jdk)) == (jdk.version < 25)
