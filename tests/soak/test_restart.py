"""What a start finds half done: calls with the probes of an earlier one, and ending threads."""

import pytest
from harness import BUILD, records
from soak import Team

# The first options put probes in, and the others are for the runs that follow.
RUNS = {
    "heapTracker": ["depth=1", "", "exact,include=Workout"],
    "hprof": ["heap=sites,depth=1,cpu=times", "cpu=samples", "cpu=times"],
}


@pytest.mark.jdks(11, 25)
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


def test_a_thread_that_was_ending_at_the_start(jdk, launch):
    team = Team("Straggler", ["waiters", "hprof"], hprof="monitor=y,thread=y,verbose=n")
    last_words = f"-agentpath:{BUILD}/tests/native/liblastWords.so"
    jvm = launch(jdk, *team.flags(), last_words, "Straggler")  # ThreadEnd goes in this order
    team.stop(jvm)
    jvm.tell("end")
    team.attach(jvm)
    jvm.tell("block")
    team.stop(jvm)
    jvm.finish()
    alive = {row["name"] for row in records(team.path("waiters")) if row.get("alive")}
    assert "main" in alive and "straggler" not in alive
