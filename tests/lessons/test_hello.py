import re
from pathlib import Path

import pytest
from harness import BUILD, ROOT, agent, build_jdk, command

SAMPLE = ["-cp", BUILD / "hello/sample.jar", "Sample"]
SOURCE = (ROOT / "hello/hello.c").read_text()


@pytest.mark.quick
def test_the_sample(jdk):
    lines = jdk.run(agent("hello"), *SAMPLE).stdout.splitlines()
    assert (lines[0], lines[-1]) == ("Hello, JVM", "Goodbye, JVM")
    assert lines.count("A thread is blocked on LSample$Printer;") == 1


@pytest.mark.quick
def test_an_error_is_named(jdk):
    """The first exercise, built from the one file and the JDK's headers."""
    Path("hello.c").write_text(re.sub(r"\.can_generate_monitor_events = 1", "0", SOURCE))
    include = build_jdk().home / "include"
    command("cc", "-shared", "-fPIC", f"-I{include}", f"-I{include}/linux", "hello.c", "-ohello.so")
    result = jdk.run("-agentpath:./hello.so", *SAMPLE, clean=False)
    assert result.stdout == "Hello, JVM\nGoodbye, JVM\n"
    assert result.stderr == "ERROR: JVMTI_ERROR_MUST_POSSESS_CAPABILITY\n"
