"""The template, and the projects that scripts/new-agent makes."""

import re
import shutil
from pathlib import Path

import pytest
from harness import ON_SAMPLE, ROOT, agent, command
from kits import NOTHING_INSTALLED, assert_links_lead_somewhere, exports, needs_git, shell_block
from kits import installed  # noqa: F401

NEW_AGENT = ROOT / "scripts/new-agent"


@pytest.mark.quick
def test_template_at_start_up_and_by_attach(jdk, launch):
    output = jdk.run(agent("template", "limit=99"), "Crowd", "platform", 30, 1).stdout
    assert output.count("Started crowd\n") == 30
    assert output.endswith(f"\n{output.count('Started ')} threads started\n")
    jvm = launch(jdk, "Puppet")
    jvm.attach("template", "limit=0")
    assert re.fullmatch(r"\d threads started\n", jvm.attach("template", "stop").stdout)


def new_project(*arguments, script=NEW_AGENT):
    project = Path("my project").resolve()
    command(script, "myAgent", project, *arguments)
    return project


def set_up(project, env, *options):
    setup = ["meson", "setup", "build", "--buildtype=debug", "--fatal-meson-warnings"]
    command(*setup, *options, cwd=project, env=env)


def run_its_test(project, passes=True):
    result = command("meson", "test", "-C", "build", cwd=project, status=0 if passes else 1)
    assert re.search(r"Ok: +1\b" if passes else r"Fail: +1\b", result.stdout)
    return (project / "build/meson-logs/testlog.txt").read_text()


def build_without_meson(project, env):
    command("sh", "-ec", shell_block(project / "README.md", "cc -shared"), cwd=project, env=env)
    return project / "libmyAgent.so"


def assert_loads_under_its_new_name(origin, jdk, library):
    assert "Agent_OnLoad" in exports(library)
    assert all(re.match("Agent_|Java_", name) for name in exports(library))
    if origin != "hello":  # it has no help
        output = jdk.run(f"-agentpath:{library}=help").stdout
        assert output.startswith("myAgent: ") and f"{origin}:" not in output
        assert f"-agentlib:{origin}".lower() not in output.lower()


def assert_works_as(origin, jdk, project, library):
    """The copy finds in the sample what the original finds."""
    assert_loads_under_its_new_name(origin, jdk, library)
    expected, options = ON_SAMPLE[origin]
    Path("report.txt").unlink(missing_ok=True)
    sample = ["-cp", project / "build/sample.jar", "Sample"]
    output = jdk.run(f"-agentpath:{library}={options}", *sample).stdout
    assert expected in (Path("report.txt").read_text() if "report.txt" in options else output)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("origin", ON_SAMPLE)
def test_a_copy_builds_and_passes_its_test(newest_jdk, installed, origin):  # noqa: F811
    project = new_project(*([] if origin == "template" else [origin]))
    set_up(project, installed, "--wrap-mode=nofallback")
    run_its_test(project)
    assert_works_as(origin, newest_jdk, project, project / "build/libmyAgent.so")
    if origin == "hello":
        assert_works_as(origin, newest_jdk, project, build_without_meson(project, installed))
    elif not (ROOT / origin / "Hook.java").exists():
        assert_loads_under_its_new_name(origin, newest_jdk, build_without_meson(project, installed))


@needs_git
@pytest.mark.quick
def test_the_default_project_is_small():
    files = [path for path in new_project().rglob("*") if path.is_file()]
    assert len(files) <= 11
    assert sum(len(path.read_text().splitlines()) for path in files) < 300


@needs_git
def test_with_nothing_installed_the_wrap_brings_the_library(newest_jdk):
    """heapTracker needs all four libraries, and every tool."""
    project = new_project("heapTracker")
    set_up(project, NOTHING_INSTALLED)
    run_its_test(project)
    assert_works_as("heapTracker", newest_jdk, project, project / "build/libmyAgent.so")
    assert_links_lead_somewhere(project / "README.md")


def test_a_whole_copy_needs_nothing_else(newest_jdk, installed, launch):  # noqa: F811
    """logPoint needs the rewriter's own headers. The installed library must go unused."""
    project = new_project("logPoint", "--whole")
    command("diff", "-r", ROOT / "agent_util", project / "subprojects/jvmti-agents/agent_util")
    set_up(project, installed, "--wrap-mode=nodownload")
    run_its_test(project)
    assert list(project.glob("build/subprojects/**/libagent_util.a"))
    for library in project / "build/libmyAgent.so", build_without_meson(project, NOTHING_INSTALLED):
        assert_works_as("logPoint", newest_jdk, project, library)
    command("meson", "compile", "-C", project / "build", "jvmti-attach")
    attach = project / "build/subprojects/jvmti-agents/attach/jvmti-attach"
    jvm = launch(newest_jdk, "Puppet")
    assert command(attach, jvm.pid, library, "help").stdout.startswith("myAgent: ")
    assert_links_lead_somewhere(project / "README.md")


@pytest.mark.quick
def test_sources_without_git_give_a_whole_copy():
    shutil.copytree(ROOT, "sources", ignore=shutil.ignore_patterns(".git", "build*", "tests"))
    project = new_project(script="sources/scripts/new-agent")
    assert [path.name for path in (project / "subprojects").iterdir()] == ["jvmti-agents"]


def test_the_projects_test_allows_a_change_and_catches_a_fault(installed):  # noqa: F811
    project = new_project()
    source = project / "myAgent.c"
    edit(source, "Started %s", "Hello, %s")
    edit(source, "threads started", "in all")
    set_up(project, installed)
    assert "Hello, job 3" in run_its_test(project)

    edit(project / "test-sample", "= []", '= ["Started job 3"]')
    assert "The output lacks: Started job 3" in run_its_test(project, passes=False)
    edit(project / "test-sample", "Started", "Hello,")
    run_its_test(project)

    misuse = '(*jni)->FindClass(jni, "None"), (*jni)->FindClass(jni, "None");'
    edit(source, "free(name);", f"{misuse} (*jni)->ExceptionClear(jni); free(name);")
    assert "JNI call made with exception pending" in run_its_test(project, passes=False)
    edit(source, misuse, "(*jvmti)->Deallocate(jvmti, (unsigned char *)name);")
    assert "finding (bad-free)" in run_its_test(project, passes=False)


@pytest.mark.unchecked
def test_the_template_names_what_the_jvm_refuses(newest_jdk, installed, launch):  # noqa: F811
    project = new_project()
    edit(project / "myAgent.c", "{JVMTI_EVENT_THREAD_START,", "{JVMTI_EVENT_EXCEPTION,")
    library = build_without_meson(project, installed)
    no_capability = newest_jdk.run(f"-agentpath:{library}", "Frames", status=None).stderr

    capability = "can_generate_exception_events"
    edit(project / "myAgent.c", "capabilities = {0}", f"capabilities = {{.{capability} = 1}}")
    library = build_without_meson(project, installed)
    assert capability in launch(newest_jdk, "Puppet").attach(str(library), status=1).stderr
    assert re.search("ERROR.*MUST_POSSESS_CAPABILITY.* for the event Exception ", no_capability)


@pytest.mark.quick
def test_new_agent_overwrites_nothing():
    Path("taken").mkdir()
    Path("taken/meson.build").write_text("mine")
    assert "taken is not empty" in command(NEW_AGENT, "a", "taken", status=2).stderr
    assert "is not a name" in command(NEW_AGENT, "my-agent", "new", status=2).stderr
    assert "keeps the name test" in command(NEW_AGENT, "test", "new", status=2).stderr
    assert "no agent named" in command(NEW_AGENT, "a", "new", "../x", status=2).stderr
    assert "no option --all" in command(NEW_AGENT, "--all", "a", "new", status=2).stderr
    assert [path.name for path in Path().rglob("*")] == ["taken", "meson.build"]
