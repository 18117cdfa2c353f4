"""Every agent on every JDK, over a real program for which the JDK makes classes as it runs."""

import pytest
from harness import AGENTS, BUILD, CLASSES, JARS, agent, command

pytestmark = pytest.mark.every_jdk

# Rhino calls Java by reflection, and implements an interface with a proxy. The JDK generates an
# accessor at about the 16th call of a method, and a class at the 128th of a method handle.
SCRIPT = """
var list = new java.util.ArrayList(), sum = 0;
for (var i = 0; i < 20; i++) list.add(new java.lang.StringBuilder("x").length());
var bytes = new java.io.ByteArrayOutputStream(), out = new java.io.ObjectOutputStream(bytes);
out.writeObject(list);
out.close();
var copy = new java.io.ObjectInputStream(new java.io.ByteArrayInputStream(bytes.toByteArray()));
copy.readObject().forEach(function (one) { sum += Number(one); });
print(sum, Packages.Handles.count(200));
"""
RHINO = ["-cp", f"{JARS / 'js.jar'}:{CLASSES}", "org.mozilla.javascript.tools.shell.Main"]
PROGRAM = ["-Xmx256m", "-XX:TieredStopAtLevel=1", *RHINO, "-e", SCRIPT]
RESULT = "20 200\n"
NEEDED = {
    "fieldWatch": "field=java.util.ArrayList.size,reads",
    "logPoint": "at=java.lang.reflect.Method.invoke",
    "callWatch": "at=java.lang.reflect.Method.invoke;java.util.function.Consumer.accept,expand=1",
    "slowCalls": "at=java.lang.reflect.Method.invoke;java.util.function.Consumer.accept,slower=1us",
    "hotSwap": "dir=.,watch",
}
HPROF_MODES = ["heap=all,format=b", "cpu=samples,cpu=times,monitor=y", "cpu=old"]


@pytest.mark.parametrize("name", sorted(AGENTS.keys() - {"hprof", "elephantTracks"}))
def test_agent(jdk, name):
    file = "/dev/null" if name == "minst" else "out"  # minst writes 100 MB, a line at a time
    assert RESULT in jdk.run(agent(name, f"file={file},{NEEDED.get(name, '')}"), *PROGRAM).stdout


@pytest.mark.parametrize("mode", HPROF_MODES)
def test_hprof(jdk, mode):
    result = jdk.run(agent("hprof", f"file=out,{mode}"), *PROGRAM)
    assert result.stdout == RESULT and result.stderr.endswith(" done.\n")


def test_elephantTracks(jdk):
    tracer = agent("elephantTracks", "outputFile=t:showFields=T:whichRecs=-RC")
    # JDK 8's -Xcheck:jni searches all the agent's weak references at each use of one.
    result = jdk.run(tracer, *["-XX:-CheckJNICalls"] * (jdk.version == 8), *PROGRAM)
    assert result.stdout == RESULT and result.stderr.endswith("Elephant Tracks Completed.\n")
    command(BUILD / "elephantTracks/etrace", "check", "t.trace")
