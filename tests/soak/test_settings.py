"""All the agents at once, from the start and by attach, however the JVM is set up."""

import shutil
from pathlib import Path

import pytest
from harness import CLASSES, ROOT, Jdk, command
from soak import FULL, Team, need


def exercise(launch, jdk, *args, main="Workout", attach=FULL):
    team = Team(main)
    assert jdk.run(*team.flags(), *args, input="go\n").stdout.endswith("done 1\n")
    team.check_workout("exit")
    if attach:
        jvm = launch(jdk, *args)
        team.attach(jvm)
        jvm.tell("go")
        team.stop(jvm)
        jvm.tell("go")
        jvm.finish()
        team.check_workout("stop")


def test_collectors(launch, jdk, collector):
    exercise(launch, jdk, "-Xmx256m", *collector, "Workout")


@pytest.mark.jdks(8, 25)
@pytest.mark.parametrize("flag", ["-Xint", "-Xshare:off", "-XX:+UseCompactObjectHeaders"])
def test_flags(launch, jdk, flag):
    if not jdk.has([flag]):
        pytest.skip(f"this JDK has no {flag}")
    exercise(launch, jdk, flag, "Workout")


@pytest.mark.jdks(17)
def test_application_class_archive(launch, jdk):
    need(jdk, 11)
    classes = [arg for path in CLASSES.glob("Workout*") for arg in ("-C", CLASSES, path.name)]
    command(jdk.tool("jar"), "cf", "app.jar", *classes)
    java = [jdk.tool("java"), "-cp", Path("app.jar").resolve()]
    archive = f"-XX:SharedArchiveFile={Path('app.jsa').resolve()}"
    command(*java, "-Xshare:off", "-XX:DumpLoadedClassList=list", "Workout", input="go\n")
    command(*java, "-Xshare:dump", "-XX:SharedClassListFile=list", archive)
    args = [*java[1:], "-Xshare:on", archive, "Workout"]
    assert "Workout source: shared objects" in jdk.run("-verbose:class", *args, input="").stdout
    exercise(launch, jdk, *args)


@pytest.mark.jdks(21)
def test_modular_application_on_an_image_of_java_base(launch, jdk):
    need(jdk, 11)
    source = (ROOT / "tests/java/programs/Workout.java").read_text()
    Path("Workout.java").write_text("package app;\n" + source)
    Path("module-info.java").write_text("module app {}")
    command(jdk.tool("javac"), "-d", "app", "module-info.java", "Workout.java")
    args = ["-p", Path("app").resolve(), "-m", "app/app.Workout"]
    if FULL:
        exercise(launch, jdk, *args, main="app.Workout")

    if not (jdk.home / "jmods").exists():
        pytest.skip("this JDK has no jmods to link")
    command(jdk.tool("jlink"), "--add-modules", "java.base", "--output", "image")
    image = Jdk(Path("image").resolve())
    assert image.run("--list-modules").stdout.count("@") == 1
    exercise(launch, image, *args, main="app.Workout", attach=True)
    shutil.rmtree("image")
