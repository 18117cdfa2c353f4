"""What an agent leaves alone: other people's files, children, signal handlers and the locale."""

import os
import re
import signal
from pathlib import Path

import pytest
from harness import agent, command, wait_for
from soak import OPTIONS, Team, teams

# The agent, its options, and the name that it then chooses. "taken" is in use by another JVM.
CHOSEN_NAMES = [
    ("compiledMethodLoad", "", "compiledMethodLoad.txt"),
    ("compiledMethodLoad", "format=json", "compiledMethodLoad.json"),
    ("compiledMethodLoad", "format=jitdump", "jit-{pid}.dump"),
    ("hprof", "cpu=samples", "java.hprof.txt"),
    ("hprof", "heap=dump,format=b", "java.hprof"),
    ("hprof", "cpu=samples,file=taken,force=n", "taken.{pid}.txt"),
    ("heapViewer", "file=taken", "taken.{pid}"),
]


@pytest.mark.parametrize("trap", ["symbolic link", "dangling link", "hard link", "pipe"])
def test_a_chosen_name_leads_to_no_other_file(newest_jdk, launch, trap):
    victim = Path("victim").resolve()
    victim.write_text("mine")
    launch(newest_jdk, agent("gctest", f"file={Path.cwd()}/taken"), "Puppet")
    jvm = launch(newest_jdk, "Puppet")
    for name, options, chosen in CHOSEN_NAMES:
        path = chosen.format(pid=jvm.pid)
        {
            "symbolic link": lambda: os.symlink(victim, path),
            "dangling link": lambda: os.symlink("absent", path),
            "hard link": lambda: os.link(victim, path),
            "pipe": lambda: os.mkfifo(path),
        }[trap]()
        assert f"Cannot write {Path.cwd()}/{path}" in jvm.attach(name, options, status=1).stderr
    assert victim.read_text() == "mine" and not Path("absent").exists()
    jvm.finish()


def test_a_link_that_appears_between_two_reports(newest_jdk, launch):
    victim = Path("victim").resolve()
    victim.write_text("mine")
    flag = agent("waiters", f"file={Path.cwd()}/taken.html")
    launch(newest_jdk, flag, "Puppet")
    jvm = launch(newest_jdk, flag, "Puppet")
    chosen = Path(f"taken.html.{jvm.pid}")
    chosen.unlink()
    chosen.symlink_to(victim)
    jvm.finish()
    assert victim.read_text() == "mine" and "<html" in chosen.read_text()


def descriptors(jvm):
    """The files of this test that the JVM has open, and whether exec would close each."""
    found = {}
    for link in Path(f"/proc/{jvm.pid}/fd").iterdir():
        try:
            target = Path(os.readlink(link))
            flags = re.search(
                r"flags:\s+(\d+)", Path(str(link).replace("fd", "fdinfo")).read_text()
            )
        except FileNotFoundError:
            continue  # closed meanwhile
        if target.parent == Path.cwd():
            found[target] = bool(int(flags[1], 8) & os.O_CLOEXEC)
    return found


def signals(jvm):
    """The masks of the signals that are ignored, and of those that are caught."""
    status = Path(f"/proc/{jvm.pid}/status").read_text()
    return [int(mask, 16) for mask in re.findall(r"^Sig(?:Ign|Cgt):(.*)", status, re.M)]


@pytest.mark.jdks(8)
@teams(alone=False)
def test_descriptors_and_signal_handlers(jdk, launch, names):
    """-Xcheck:jni would also complain of a handler that was replaced."""
    team = Team("Workout", names)
    jvm = launch(jdk, *team.standing_by(), "Workout")
    jvm.tell("go")
    ignored, caught = signals(jvm)
    team.attach(jvm)
    jvm.tell("go")
    assert descriptors(jvm) == {team.path(name): True for name in team.names}
    borrowed = 1 << signal.SIGPROF - 1 if "cpuSampler" in names else 0
    assert signals(jvm) == [ignored, caught | borrowed]
    team.stop(jvm)
    assert signals(jvm) == [ignored, caught]
    assert wait_for(lambda: descriptors(jvm) == {})
    jvm.finish()
    team.check_workout("stop")


def test_no_agent_can_change_what_the_process_shares():
    forbidden = {"signal", "sigaction", "sigprocmask", "pthread_sigmask", "setlocale", "setenv"}
    forbidden |= {"putenv", "chdir", "umask", "setrlimit", "fork", "system", "popen", "abort"}
    team = Team("", list(OPTIONS))
    for name in team.names:
        imported = command("nm", "-Duj", "--without-symbol-versions", team.library(name)).stdout
        if name == "cpuSampler":  # for SIGPROF alone
            imported = imported.replace("sigaction\n", "")
        assert "write" in imported.split() and not forbidden.intersection(imported.split()), name


def test_a_locale_with_a_decimal_comma(newest_jdk):
    command("localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8")
    env = {**os.environ, "LOCPATH": str(Path.cwd()), "LC_ALL": "de_DE.UTF-8"}
    team = Team("Workout", list(OPTIONS))
    args = ["-XshowSettings:properties", *team.flags(), "Workout"]
    assert "user.language = de" in newest_jdk.run(*args, input="go\n", env=env).stderr
    team.check_workout("exit")
    assert 0 < team.reports("gctest")[-1]["share"] < 1
    assert not re.search(r"\d,\d\d%", team.path("hprof").read_text())
