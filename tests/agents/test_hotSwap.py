import os
import re
import shutil
import signal
import zipfile
from pathlib import Path

import pytest
from harness import BUILD, JARS, agent, build_jdk, command, records, wait_for

NAME = "hotSwap"
CLASS = """package p; public class {} implements java.util.function.Supplier<Object> {{
    public Object get() {{ return "{}"; }} {} }}"""
VERSIONS = {"1": "", "2": "", "field": "int added;", "method": "public void added() {}"}
DIRECTORY = "my classes"


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    """Each version of p.A, p.B and p.Unused says its own name. Only B's shape changes."""
    root = tmp_path_factory.mktemp("versions")
    for version, member in VERSIONS.items():
        sources = [root / f"{name}.java" for name in ("A", "B", "Unused")]
        for path in sources:
            path.write_text(CLASS.format(path.stem, version, member * (path.stem == "B")))
        command(build_jdk().tool("javac"), "--release", "8", "-d", root / version, *sources)
    return root


def put(version):
    shutil.copytree(version, DIRECTORY, dirs_exist_ok=True)


def says(jvm, name=""):
    jvm.tell(name)
    return re.findall(r"^says (.*)", jvm.stdout, re.M)[-1]


@pytest.mark.quick
def test_attach_swaps_what_changed_in_every_loader(jdk, launch, versions):
    jvm = launch(jdk, "Swapped", versions / "1")
    put(versions / "2")
    (swap,) = records(jvm.attach(NAME, f"dir={DIRECTORY},format=json").stdout)
    assert (sorted(swap["classes"]), swap["not_loaded"]) == (["p.A", "p.A", "p.B", "p.B"], 1)
    assert says(jvm) == "2 2 2 2"

    Path(DIRECTORY, "p/Unused.class").unlink()
    Path(DIRECTORY, "p/loop").symlink_to("..")
    assert jvm.attach(NAME, f"dir={DIRECTORY}/").stdout == "No loaded class has changed\n"
    shutil.copy(versions / "1/p/B.class", f"{DIRECTORY}/p")
    assert jvm.attach(NAME, f"dir={DIRECTORY}").stdout == "Redefined p.B\n" * 2
    assert says(jvm) == "2 1 2 1"
    jvm.finish()


@pytest.mark.quick
@pytest.mark.every_jdk
def test_a_refusal_names_class_and_reason_and_changes_nothing(jdk, launch, versions):
    jvm = launch(jdk, "Swapped", versions / "1")
    good = (versions / "2/p/B.class").read_bytes()
    put(versions / "2")
    for content, reason in [
        ((versions / "field/p/B.class").read_bytes(), "a field was added"),
        ((versions / "method/p/B.class").read_bytes(), "a method or lambda was added"),
        ((versions / "2/p/A.class").read_bytes(), "the file holds a class of another name"),
        (good[:6] + b"\1\0" + good[8:], "it was compiled for a newer Java"),
        (good[:-1], "a class file is incomplete"),
        (b"", "a class file is incomplete"),
    ]:
        Path(DIRECTORY, "p/B.class").write_bytes(content)
        errors = jvm.attach(NAME, f"dir={DIRECTORY}", status=1).stderr
        assert errors.startswith(f"ERROR: The JVM refuses p.B: {reason}")
        assert says(jvm) == "1 1 1 1"
    put(versions / "2")
    jvm.attach(NAME, f"dir={DIRECTORY}")
    assert says(jvm) == "2 2 2 2"
    jvm.finish(clean=False)  # the JVM may log a refusal too


def test_watch_from_the_start(jdk, launch, versions):
    put(versions / "1")
    directory, out = Path(DIRECTORY).resolve(), Path("out.json").resolve()
    jvm = launch(jdk, agent(NAME, f"dir={directory},watch,file={out}"), "Swapped", directory)
    assert records(jvm.attach(NAME, "report").stdout + out.read_text())[-1]["classes"] == []
    assert "Already running" in jvm.attach(NAME, "dir=.", status=1).stderr

    whole = (versions / "2/p/B.class").read_bytes()
    (directory / "p/B.class").write_bytes(whole[:100])
    wait_for(lambda: '"refusal"' in out.read_text())
    assert says(jvm) == "1 1 1 1"
    (directory / "p/B.class").write_bytes(whole)
    wait_for(lambda: says(jvm) == "1 2 1 2")
    jvm.finish(clean=False)
    assert "ERROR" not in jvm.stderr
    assert [r["classes"] for r in records(out) if r.get("classes")] == [["p.B", "p.B"]]


def test_standby_and_watch_by_attach(jdk, launch, versions):
    jvm = launch(jdk, agent(NAME, "standby"), "Swapped", versions / "1")
    for version in "2", "1":
        assert "no directory" in jvm.attach(NAME, f"dir={DIRECTORY},watch").stderr
        put(versions / version)
        wait_for(lambda v=version: says(jvm).split() == [v] * 4)
        jvm.attach(NAME, "stop")
        shutil.rmtree(DIRECTORY)
    jvm.finish()


def test_bad_directories(newest_jdk, launch):
    jvm = launch(newest_jdk, "Puppet")
    assert "Name a directory" in jvm.attach(NAME, status=1).stderr
    assert "No such file or directory" in jvm.attach(NAME, "dir=missing", status=1).stderr
    Path("app.jar").touch()
    assert "Not a directory" in jvm.attach(NAME, "dir=app.jar", status=1).stderr
    jvm.finish()


@pytest.mark.parametrize(
    "directory, cause",
    [
        ("/dev/null,watch", "Not a directory"),
        ("app.jar,watch", "Not a directory"),
        ("no/parent,watch", "No such file or directory"),
        ("missing", "No such file or directory"),
        (",watch", "dir"),
    ],
)
def test_a_bad_directory_starts_nothing(newest_jdk, launch, directory, cause):
    Path("app.jar").touch()
    errors = newest_jdk.run(agent(NAME, f"dir={directory}"), "-version", status=3).stderr
    assert errors.startswith("ERROR") and cause in errors
    jvm = launch(newest_jdk, "Puppet")
    assert cause in jvm.attach(NAME, f"dir={directory}", status=1).stderr
    assert "Not running" in jvm.attach(NAME, "stop", status=1).stderr
    jvm.finish()


def test_only_an_attach_swaps(jdk, launch, versions):
    put(versions / "1")
    directory = Path(DIRECTORY).resolve()
    jvm = launch(jdk, agent(NAME, f"dir={directory},period=20ms"), "Swapped", versions / "1")
    put(versions / "2")
    for count in 1, 2:  # one thread serves both signals, so the first is then done with
        os.kill(jvm.pid, signal.SIGQUIT)
        wait_for(lambda n=count: jvm.stdout.count("Full thread dump") == n)
    wait_for(lambda: "period= swaps nothing" in jvm.stderr)
    assert says(jvm) == "1 1 1 1"
    jvm.attach(NAME, "report")
    assert says(jvm) == "2 2 2 2"
    jvm.finish()


def test_a_class_that_loads_later_gets_the_new_code(jdk, launch, versions):
    deployed = shutil.copytree(versions / "1", Path("deployed").resolve())
    jvm = launch(jdk, "Applications", deployed)
    assert says(jvm, "p.A") == "1"
    put(versions / "2")
    assert "kept until their classes load: 2" in jvm.attach(NAME, f"dir={DIRECTORY}").stdout
    assert says(jvm, "p.B") == "2"
    jvm.tell("redeploy")
    assert (says(jvm, "p.A"), says(jvm, "p.B")) == ("2", "2")

    Path(DIRECTORY, "p/Unused.class").unlink()
    assert jvm.attach(NAME, f"dir={DIRECTORY}").stdout == "No loaded class has changed\n"
    assert says(jvm, "p.Unused") == "1"

    shutil.copytree(versions / "field", deployed, dirs_exist_ok=True)
    jvm.tell("redeploy")
    assert says(jvm, "p.A") == "field"
    assert "p/A loads in another version" in jvm.stderr
    jvm.finish()


def test_a_file_for_later_must_be_usable(newest_jdk, launch, versions):
    jvm = launch(newest_jdk, "Applications", versions / "1")
    put(versions / "2")
    good = (versions / "2/p/B.class").read_bytes()
    for content, reason in (good[:-1], "incomplete"), (good[:6] + b"\1\0" + good[8:], "newer Java"):
        Path(DIRECTORY, "p/B.class").write_bytes(content)
        assert reason in jvm.attach(NAME, f"dir={DIRECTORY}", status=1).stderr
    assert "is not its name" in jvm.attach(NAME, f"dir={versions / '2/p'}").stderr
    assert (says(jvm, "p.A"), says(jvm, "p.B")) == ("1", "1")
    jvm.finish()


def test_a_new_class_must_be_on_the_class_path(newest_jdk, launch, versions):
    deployed = shutil.copytree(versions / "1", Path("deployed").resolve())
    source = CLASS.replace('"{}"', "{}").format("A", "New.text", "")
    Path("A.java").write_text(source + 'class New { static String text = "new"; }')
    command(build_jdk().tool("javac"), "--release", "8", "-d", DIRECTORY, "A.java")
    jvm = launch(newest_jdk, "Applications", deployed)
    assert says(jvm, "p.A") == "1"
    assert "new class p/New" in jvm.attach(NAME, f"dir={DIRECTORY}", status=1).stderr
    shutil.copy(f"{DIRECTORY}/p/New.class", deployed / "p")
    jvm.attach(NAME, f"dir={DIRECTORY}")
    assert says(jvm, "p.A") == "new"
    jvm.finish()


@pytest.mark.every_jdk
def test_agents_with_probes_do_not_undo_a_swap(jdk, launch, versions):
    def count_calls(name):
        """The agent runs; hotSwap may need a moment to let it put its probes back."""
        says(jvm)
        return "p.A" in jvm.attach(name, "report").stdout + Path(f"{name}.json").read_text()

    jvm = launch(jdk, "Swapped", versions / "1")
    jvm.attach("mtrace", "include=p.,file=first.json")
    put(versions / "2")
    jvm.attach(NAME, f"dir={DIRECTORY}")
    jvm.attach("mtrace", "stop")
    assert says(jvm) == "2 2 2 2"
    jvm.attach("mtrace", "include=p.*.get,file=mtrace.json")  # it came before hotSwap
    wait_for(lambda: count_calls("mtrace"))
    jvm.attach("minst", "include=p.,file=minst.json")  # and this one comes after
    assert says(jvm) == "2 2 2 2"
    for name in "mtrace", "minst":
        jvm.attach(name, "stop")
        assert says(jvm) == "2 2 2 2"
    put(versions / "1")
    assert jvm.attach(NAME, f"dir={DIRECTORY}").stdout.count("Redefined") == 4
    assert says(jvm) == "1 1 1 1"
    jvm.finish()


def test_beside_jacoco_the_refusal_names_it(jdk8, launch, versions):
    with zipfile.ZipFile(JARS / "org.jacoco.agent.jar") as jar:
        jacoco = Path(jar.extract("jacocoagent.jar")).resolve()
    jvm = launch(jdk8, f"-javaagent:{jacoco}=includes=p.*", "Swapped", versions / "1")
    put(versions / "2")
    assert "another agent, JaCoCo" in jvm.attach(NAME, f"dir={DIRECTORY}", status=1).stderr
    assert says(jvm) == "1 1 1 1"
    jvm.finish(clean=False)


def test_sample_keeps_its_state(newest_jdk):
    sample = ["-cp", BUILD / NAME / "sample.jar", "Sample"]
    output = newest_jdk.run(agent(NAME, "dir=sample-patches,watch"), *sample).stdout
    assert sorted(output.splitlines()) == [
        "1: Hello, wrold",
        "2: Hello, world",
        "Redefined Greeter",
    ]


@pytest.mark.every_jdk
def test_all_of_a_running_rhino(jdk, launch):
    with zipfile.ZipFile(JARS / "js.jar") as jar:
        jar.extractall("rhino")
    script = "print('ready'); java.lang.System['in'].read(); print(6 * 7)"
    rhino = ["-cp", JARS / "js.jar", "org.mozilla.javascript.tools.shell.Main", "-e", script]
    jvm = launch(jdk, "-Xmx128m", *rhino)
    jvm.attach("heapTracker", "exact,include=org.mozilla.,file=out")
    result = jvm.attach(NAME, "dir=rhino")
    assert result.stdout.count("Redefined org.mozilla.") > 100
    assert result.stderr == ""  # the loaded code, without its probes, equals that of the files
    assert jvm.finish() == "ready\n42\n"
