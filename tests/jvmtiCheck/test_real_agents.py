"""jvmtiCheck on whole agents: the JDK's own, ours, and ours with a fault planted in them."""

import re
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest
from checking import CHECKER, HERE, JDK_HEADERS, checked_libraries, found
from harness import AGENTS, BUILD, ON_SAMPLE, PATIENCE, ROOT, agent, build_jdk, command, library

# What jdwp loses in the session below, on one JDK or another: the arguments and the signature of a
# method that the debugger invokes, the list of threads at each suspension,
# and the names of unloaded classes.
JDWP_LEAKS = {"Allocate", "GetMethodName", "GetAllThreads", "GetClassSignature"}
UNCHECKED_JNI = "-XX:-CheckJNICalls"  # -Xcheck:jni warns of the JDK's own agents


def sample(name):
    return "-cp", BUILD / name / "sample.jar", "Sample"


@pytest.mark.every_jdk
def test_jdwp_in_a_debugging_session(jdk):
    jdwp = "-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0"
    line = jdk.java(UNCHECKED_JNI, CHECKER, jdwp, "Mistaken")
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as jvm:
        try:
            port = jvm.stdout.readline().split()[-1]
            session = command(build_jdk().tool("java"), HERE / "Debug.java", port).stdout
            assert jvm.communicate(timeout=PATIENCE)[0].startswith("total 12\n")
        finally:
            jvm.kill()
    assert "round 3 squared is 9\n" in session
    for event in "Breakpoint", "Exception", "ModificationWatchpoint", "Step":
        assert f"{event}Event=3" in session
    assert checked_libraries() == ["libjdwp.so"]
    assert {(f["kind"], f["name"]) for f in found()} <= {("leak", name) for name in JDWP_LEAKS}


@pytest.mark.every_jdk
def test_instrument_with_a_java_agent(jdk):
    with ZipFile("agent.jar", "w") as jar:
        manifest = "Premain-Class: Mistaken\nCan-Retransform-Classes: true\n"
        jar.writestr("META-INF/MANIFEST.MF", manifest)
    output = jdk.run(UNCHECKED_JNI, CHECKER, "-javaagent:agent.jar", "Mistaken")
    assert output.stdout.startswith("transformed 2\n")
    assert checked_libraries() == ["libinstrument.so"] and found() == []


@pytest.mark.parametrize("options", ["heap=all,cpu=samples,monitor=y", "cpu=times"])
def test_the_hprof_of_jdk_8(jdk8, options):
    """Its Agent_OnUnload destroys raw monitors, which the dead phase does not allow."""
    jdk8.run(UNCHECKED_JNI, CHECKER, f"-agentlib:hprof={options}", "Mistaken")
    assert checked_libraries() == ["libhprof.so"]
    assert [(f["kind"], f["name"]) for f in found()] == [("phase", "DestroyRawMonitor")]


@pytest.mark.parametrize("name", [name for name in AGENTS if name != "jvmtiCheck"])
@pytest.mark.jdks(8)
def test_each_of_ours_is_clean_on_the_oldest_jdk(jdk, name):
    """From JDK 21 on, the harness puts jvmtiCheck into every test."""
    shutil.copytree(ROOT / name, name)
    expected, options = ON_SAMPLE[name]
    jdk.run(CHECKER, agent(name, options), *sample(name))
    assert expected in Path("report.txt").read_text()
    assert checked_libraries() == [library(name).name] and found() == []


# The agent, the text to replace, the fault, the kind and name of the finding, and the text that
# stands on the line to which the finding must lead.
PLANTED = [
    (
        "compiledMethodLoad",
        "agent_release(jvmti, parts[i]);",
        "agent_release(jvmti, i == 0 ? NULL : parts[i]);",
        ("leak", "GetClassSignature", "GetClassSignature("),
    ),
    (
        "gctest",
        "    pause_began = now;",
        "    AGENT_OK((*jvmti)->GetFrameCount(jvmti, NULL, &(jint){0}));\n    pause_began = now;",
        ("callback", "GetFrameCount", "GetFrameCount("),
    ),
    (
        "heapViewer",
        "    agent_release(jvmti, classes);",
        "    agent_release(jvmti, classes);\n    (*jvmti)->Deallocate(jvmti, (void *)classes);",
        ("bad-free", "Deallocate", "(void *)classes"),
    ),
    (
        "threadViewer",
        ".can_get_thread_cpu_time = 1,",
        "",
        ("capability", "GetThreadCpuTime", "GetThreadCpuTime("),
    ),
    (
        "waiters",
        ".MonitorWaited = on_waited,",
        "",
        ("no-callback", "MonitorWaited", "agent_set_events(jvmti, JVMTI_ENABLE"),
    ),
]


@pytest.mark.parametrize("name, right, wrong, expected", PLANTED, ids=[row[0] for row in PLANTED])
def test_a_planted_fault_is_found_at_its_line(newest_jdk, name, right, wrong, expected):
    """The agent is optimized, as in our own build."""
    main = shutil.copytree(ROOT / name, Path(name)) / f"{name}.c"
    assert main.read_text().count(right) == 1
    main.write_text(main.read_text().replace(right, wrong))
    classfile = "agent_util/instrument/classfile"  # threadViewer reads bytecode
    util = [f"-I{ROOT}/{classfile}", BUILD / classfile / "libagent_classfile.a"]
    util += [f"-I{ROOT}/agent_util/include", BUILD / "agent_util/libagent_util.a", "-lz"]
    flags = [
        "-g",
        "-O2",
        "-fno-optimize-sibling-calls",
        "-shared",
        "-fPIC",
        "-D_GNU_SOURCE",
        *JDK_HEADERS,
    ]
    command("cc", *flags, *Path(name).glob("*.c"), *util, "-o", "libplanted.so")
    newest_jdk.run(CHECKER, "-agentpath:./libplanted.so=file=out", *sample(name), clean=False)

    (finding,) = found()
    places = re.findall(
        r"\((\w+\.c):(\d+)\)", " ".join([finding["caller"], *finding["called_from"]])
    )
    file, line = next(place for place in places if Path(name, place[0]).exists())
    text = Path(name, file).read_text().splitlines()[int(line) - 1]
    assert (finding["kind"], finding["name"]) == expected[:2] and expected[2] in text
