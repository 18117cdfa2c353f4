"""The agents that use a debugger's half of JVMTI. They have a team of their own, since an attach
needs `standby`, and a field watch keeps the whole program in the interpreter."""

import itertools
import os

import pytest
from conftest import JDKS
from harness import BUILD, records
from soak import Famine, Team, jdks, repeats
from test_exit import settings
from test_sanitizers import SANITIZED, sanitized

OPTIONS = {
    "exceptionTracker": "",
    "fieldWatch": "field=Workout.atGate;java.lang.Thread.name",
    "logPoint": "at={main}.marker",
    "hotSwap": "dir=.,watch",
}


def debuggers(main, build=BUILD):
    return Team(main, list(OPTIONS), build, **OPTIONS)


def standing_by(team):
    return [f"-agentpath:{team.library(name)}=standby" for name in team.names]


def first_count(team, name, cause):
    (report,) = team.reports(name)
    assert report["cause"] == cause
    return report["points"][0]["count"]


def visit(team, jvm):
    team.attach(jvm)
    jvm.tell("go")
    team.stop(jvm)
    assert first_count(team, "logPoint", "stop") == 1000
    assert first_count(team, "fieldWatch", "stop") == 2
    assert len(team.reports("exceptionTracker")) == 1


@jdks(8, 25)
def test_coming_and_going_under_the_sanitizers(jdk, launch):
    team = debuggers("Workout", SANITIZED)
    jvm = launch(jdk, "-Xmx256m", *standing_by(team), "Workout", env=sanitized(leaks=True))
    for _ in range(repeats(2, 100)):
        visit(team, jvm)
    jvm.finish()


@jdks(17)
def test_failed_native_allocations(jdk, launch):
    team, famine = debuggers("Workout"), Famine()
    jvm = launch(jdk, *standing_by(team), "Workout", env={**os.environ, **famine.env})
    team.attach(jvm)
    famine.fail_one_in(5)
    jvm.tell("go")
    for name in team.names:
        jvm.attach(name, "stop", status=None)
        records(team.path(name))  # a record is whole, or is not there
    famine.fail_one_in(0)
    assert famine.failures > 0
    for name in team.names:
        jvm.attach(name, "stop", status=None)
    visit(team, jvm)
    assert jvm.finish(clean=False).endswith("done 2\n")


@pytest.mark.parametrize("ending", ["exit", "halt", "return"])
def test_exit_while_threads_are_busy(ending):
    team = debuggers("ExitRace")
    team.own_options["fieldWatch"] = "field=java.lang.Thread.name"
    for jdk, collector in itertools.islice(settings(ending), repeats(len(JDKS), 200)):
        assert jdk.run("-Xmx128m", *collector, *team.flags(), "ExitRace", ending).stdout == "OK\n"
        assert first_count(team, "logPoint", "exit") == 1000
        assert first_count(team, "fieldWatch", "exit") > 0
