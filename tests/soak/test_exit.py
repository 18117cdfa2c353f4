"""The JVM ends while its threads call, allocate, contend, load classes and start threads."""

import itertools
import signal

import pytest
from conftest import JDKS
from harness import COLLECTORS, PATIENCE, assert_no_trouble, wait_for
from soak import Team, jdks, repeats, teams

ENDINGS = ["exit", "halt", "return", "sigterm"]


def settings(ending):
    """Each JDK in turn, with another of its collectors each time round."""
    for turn in itertools.count(ENDINGS.index(ending)):
        for place, jdk in enumerate(JDKS):
            collectors = [flags for name, flags in COLLECTORS.items() if name in jdk.collectors]
            yield jdk, collectors[(turn + place) % len(collectors)]


@teams()
@pytest.mark.parametrize("ending", ENDINGS)
def test_one_whole_report(launch, names, ending):
    team = Team("ExitRace", names)
    for jdk, collector in itertools.islice(settings(ending), repeats(len(JDKS), 200)):
        flags = ["-Xmx128m", *collector, *team.flags()]
        if ending == "sigterm":
            jvm = launch(jdk, *flags, "Linger")
            jvm.process.terminate()
            assert jvm.process.wait(PATIENCE) == 128 + signal.SIGTERM
            jvm.process.stdin.close()
            assert_no_trouble(jvm.stdout + jvm.stderr)
        else:
            assert jdk.run(*flags, "ExitRace", ending).stdout == "OK\n"
        team.check("exit")


@jdks(17)
@teams(alone=False)
def test_reports_outlive_sigkill(jdk, launch, names):
    team = Team("Workout", names)
    jvm = launch(jdk, *team.flags(), "Workout")
    jvm.tell("go")
    jvm.process.send_signal(signal.SIGQUIT)
    wait_for(team.have_reported)
    jvm.process.send_signal(signal.SIGKILL)
    jvm.process.wait()
    for name in team.names:  # the kill may cut a record that is being written, and no other
        text = team.path(name).read_bytes()
        team.path(name).write_bytes(text[: text.rfind(b"\n") + 1])
    team.check_workout("request")
