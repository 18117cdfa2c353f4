"""The code on the course's pages of reference works, with the commands that they give."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from course_fixtures import CHAPTERS
from harness import ROOT, build_jdk, command, library

HELLO = (CHAPTERS["hello"] / "lesson.c").read_text()


def blocks(page):
    return re.findall(r"^```c\n(.*?)^```", (ROOT / "course" / page).read_text(), re.M | re.S)


def hello_with(functions, statements, source=HELLO):
    """Builds the first lesson, with more functions and more to do at VMInit. Returns the flag."""
    head, start, rest = source.partition("static void JNICALL on_vm_init(")
    Path("agent.c").write_text(head + functions + start + rest.replace("{", "{" + statements, 1))
    include = build_jdk().home / "include"
    command("cc", "-shared", "-fPIC", f"-I{include}", f"-I{include}/linux", "agent.c", "-oagent.so")
    return "-agentpath:./agent.so"


@pytest.mark.quick
@pytest.mark.unchecked
def test_hello_names_an_error(jdk):
    agent = hello_with("", "", HELLO.replace(".can_generate_monitor_events = 1", "0"))
    result = jdk.run(agent, "-version", clean=False)
    assert result.stdout == "Hello, JVM\nGoodbye, JVM\n"
    assert "ERROR: JVMTI_ERROR_MUST_POSSESS_CAPABILITY\n" in result.stderr


def test_the_call_through_jni():
    call = 'print_object(jni, (*jni)->FindClass(jni, "java/util/Map$Entry"));'
    output = build_jdk().run(hello_with(*blocks("jni.md"), call), "-version").stdout
    assert "interface java.util.Map$Entry\n" in output


def test_a_jni_call_under_the_lock_hangs_and_the_cure_does_not():
    shared, wrong, right = blocks("jvmti.md")
    loop = """
        (*jvmti)->CreateRawMonitor(jvmti, "pauses", &lock);
        enable(jvmti, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH);
        while (__atomic_load_n(&pauses, __ATOMIC_SEQ_CST) < 2)
            (*jni)->DeleteLocalRef(jni, new_array_for_pauses(jvmti, jni));"""
    source = HELLO.replace(
        "_events = 1", "_events = 1, .can_generate_garbage_collection_events = 1"
    )
    source = source.replace(".VMInit =", ".GarbageCollectionFinish = on_gc_finish, .VMInit =")
    java = [build_jdk().tool("java"), "-XX:+UseSerialGC", "-Xmn2m"]
    assert "Goodbye" in command(*java, hello_with(shared + right, loop, source), "-version").stdout
    with pytest.raises(subprocess.TimeoutExpired):
        subprocess.run([*java, hello_with(shared + wrong, loop, source), "-version"], timeout=4)


def test_the_commands_that_attach(launch):
    lines = re.findall(r"`(j\w+ PID [^`]+)`", (ROOT / "course/jvmti.md").read_text())
    assert len(lines) == 2
    jdk = build_jdk()
    jvm = launch(jdk, "Workout")
    for line in lines:
        words = {"PID": jvm.pid, "/path/libagent.so": library("heapViewer")}
        words["jcmd"] = jdk.tool("jcmd")
        command(*(words.get(word, word) for word in shlex.split(line)))
    assert len(re.findall(r"^ +\d+ +\d+ \S+$", jvm.finish(), re.M)) == 2 * 3


@pytest.mark.quick
def test_the_first_page_and_the_linters_know_every_chapter():
    folders = [path.name for path in CHAPTERS.values()]
    listed = re.findall(r"\]\((\d\d-\w+)/README.md\)", (ROOT / "course/README.md").read_text())
    assert listed == folders
    assert re.findall(r"'(\d\d-\w+)'", (ROOT / "course/meson.build").read_text()) == folders
