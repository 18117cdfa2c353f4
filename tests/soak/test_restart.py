"""A stop cannot take the probes out of a running call, so they fire during later starts too."""

import pytest
from soak import Team, jdks

# The first options put probes in, and the others are for the runs that follow.
RUNS = {
    "heapTracker": ["depth=1", "", "exact,include=Workout"],
    "hprof": ["heap=sites,depth=1,cpu=times", "cpu=samples", "cpu=times"],
}


@jdks(11, 25)
@pytest.mark.parametrize("name", RUNS)
def test_probes_of_an_earlier_start_do_no_harm(jdk, launch, name):
    first, *others = [Team("Workout", [name], **{name: options}) for options in RUNS[name]]
    jvm = launch(jdk, *first.flags(), "Holdover")
    first.stop(jvm)
    for team in others:
        team.attach(jvm)
        jvm.tell("go")
        team.stop(jvm)
    last = Team("Workout", [name])
    last.attach(jvm)
    jvm.tell("go")
    jvm.finish()
    last.check_workout("exit")
