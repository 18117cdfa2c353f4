"""The code on the course's pages works, with the commands that they give."""

import os
import re
import shlex
from pathlib import Path

from harness import ROOT, build_jdk, command, library


def blocks(page):
    return dict(re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S))


def run(source):
    Path("classes.c").write_text(source)
    Path("hello").symlink_to(ROOT / "hello")
    home = build_jdk().home
    env = {**os.environ, "JAVA_HOME": str(home), "PATH": f"{home}/bin:{os.environ['PATH']}"}
    result = command("bash", "-ec", blocks("docs/course.md")["sh"], env=env)
    assert result.stderr == ""
    return result.stdout


def test_the_agent_from_an_empty_file():
    course = blocks("docs/course.md")
    assert run(course["c"]).endswith(course[""])


def test_the_call_through_jni():
    head, brace, rest = blocks("docs/course.md")["c"].partition("static void JNICALL on_vm_death")
    call = 'print_object(jni, (*jni)->FindClass(jni, "java/util/Map$Entry"));'
    source = head + blocks("docs/jni.md")["c"] + brace + rest.replace("{", "{" + call, 1)
    assert "interface java.util.Map$Entry\n" in run(source)


def test_the_commands_that_attach(launch):
    lines = re.findall(r"`(j\w+ PID [^`]+)`", (ROOT / "docs/course.md").read_text())
    assert len(lines) == 2
    jdk = build_jdk()
    jvm = launch(jdk, "Workout")
    for line in lines:
        words = {"PID": jvm.pid, "/path/libagent.so": library("heapViewer")}
        words["jcmd"] = jdk.tool("jcmd")
        command(*(words.get(word, word) for word in shlex.split(line)))
    assert len(re.findall(r"^ +\d+ +\d+ \S+$", jvm.finish(), re.M)) == 2 * 3
