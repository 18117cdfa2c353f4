"""The parts of agent_util work without its life cycle."""

from pathlib import Path

import pytest
from harness import BUILD, command

LIBRARY = BUILD / "course/examples/libparts.so"


def test_an_agent_with_its_own_life_cycle(jdk):
    assert jdk.run(f"-agentpath:{LIBRARY}=LIMIT=99, file=out", "Monitors").stdout == "OK\n"
    *names, total = Path("out").read_text().splitlines()
    assert {f"Started Thread-{i}" for i in range(40)} <= set(names)
    assert total == f"{len(names)} threads started"
    assert jdk.run(f"-agentpath:{LIBRARY}=limit=1", "Frames").stdout.count("Started ") == 1
    error = jdk.run(f"-agentpath:{LIBRARY}=limt=1", "Frames", status=1).stderr
    assert "ERROR: Unknown option: limt (the nearest is limit) [parts]\n" in error


def test_it_links_none_of_the_life_cycle():
    symbols = command("nm", "-j", LIBRARY).stdout.split()
    assert "agent_emit" in symbols
    assert not {"agent_load", "agent_run_create", "agent_prepare_for_exhaustion"}.intersection(
        symbols
    )


@pytest.mark.parametrize("check", ["indexes", "names", "values", "worker"])
def test_parts_that_no_agent_shows_whole(newest_jdk, check):
    newest_jdk.run(f"-agentpath:{BUILD}/tests/native/libparts.so", "Parts", check)
