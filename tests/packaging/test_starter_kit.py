"""The template, and the projects that scripts/new-agent makes."""

import re
from pathlib import Path

import pytest
from harness import COMMON_AGENTS, ROOT, agent, command

NEW_AGENT = ROOT / "scripts/new-agent"


@pytest.mark.quick
def test_template_at_start_up_and_by_attach(jdk, launch):
    output = jdk.run(agent("template", "limit=99"), "Crowd", "platform", 30, 1).stdout
    assert output.count("Started crowd\n") == 30
    assert output.endswith(f"\n{output.count('Started ')} threads started\n")
    jvm = launch(jdk, "Puppet")
    jvm.attach("template", "limit=0")
    assert re.fullmatch(r"\d threads started\n", jvm.attach("template", "stop").stdout)


@pytest.mark.parametrize("origin", ["hello", *COMMON_AGENTS])
def test_a_copy_builds_and_passes_its_test(newest_jdk, origin):
    project = Path("my project").resolve()
    command(NEW_AGENT, "myAgent", project, *([] if origin == "template" else [origin]))
    command("diff", "-r", ROOT / "agent_util", project / "agent_util")
    command("meson", "setup", "build", "--buildtype=debug", cwd=project)
    assert re.search(r"Ok: +1\b", command("meson", "test", "-C", "build", cwd=project).stdout)
    libraries = [project / "build/libmyAgent.so"]

    has_hook = (ROOT / origin / "Hook.java").exists()
    if not has_hook:
        (line,) = re.findall(r"^python3 .*\ncc .*", (project / "README.md").read_text(), re.M)
        command("sh", "-c", line, cwd=project)
        libraries.append(project / "libmyAgent.so")
    for path in libraries:
        if origin in COMMON_AGENTS:
            output = newest_jdk.run(f"-agentpath:{path}=help").stdout
            assert output.startswith("myAgent: ") and f"{origin}:" not in output
        else:
            java, jar = newest_jdk.tool("java"), "build/sample.jar"
            command("scripts/test-sample", java, path, jar, cwd=project)


@pytest.mark.quick
def test_new_agent_overwrites_nothing():
    Path("taken").mkdir()
    Path("taken/meson.build").write_text("mine")
    assert "taken is not empty" in command(NEW_AGENT, "a", "taken", status=2).stderr
    assert "is not a name" in command(NEW_AGENT, "my-agent", "new", status=2).stderr
    assert "keeps the name test" in command(NEW_AGENT, "test", "new", status=2).stderr
    assert "no agent named" in command(NEW_AGENT, "a", "new", "../x", status=2).stderr
    assert [path.name for path in Path().rglob("*")] == ["taken", "meson.build"]
