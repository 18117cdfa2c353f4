"""Chooses the JDKs on which a test runs. The fixtures offer every JDK with every collector, and
conftest.py deselects the cases that are not chosen here. docs/contributing.md has the rules."""

import os

from harness import Jdk, build_jdk

HOMES = [home for home in os.environ.get("TEST_JDKS", "").split(":") if home]
JDKS = [Jdk(home) for home in HOMES] or [build_jdk()]
VERSIONS = sorted(jdk.version for jdk in JDKS)
RUNS_EVERY_CASE = len(JDKS) <= 2 or os.environ.get("SOAK") in ("cross", "full")

# The JDKs on which a test runs with each collector.
PAIRS = {
    "Serial": [25],
    "Parallel": [11],
    "G1": [8, 25],  # on JDK 8, a collection at the exit can hang
    "ZGC": [17, 25],  # without and with generations
    "Shenandoah": [21],
}
# A virtual thread that blocks on a monitor keeps its carrier on JDK 21, and leaves it on 25.
VIRTUAL_THREADS = [21, 25]


def wanted_versions(case):
    params = case.callspec.params
    if case.get_closest_marker("every_jdk"):
        return VERSIONS
    if marker := case.get_closest_marker("jdks"):
        return marker.args
    if "collector" in params:
        return PAIRS[params["collector"]]
    if params.get("threads") == "virtual":
        return VIRTUAL_THREADS
    return VERSIONS[0], VERSIONS[-1]


def is_chosen(case):
    jdk = case.callspec.params.get("jdk") if hasattr(case, "callspec") else None
    if RUNS_EVERY_CASE or jdk not in JDKS:
        return True
    # The newest JDK stands in for a version that TEST_JDKS lacks.
    return jdk.version in [v if v in VERSIONS else VERSIONS[-1] for v in wanted_versions(case)]
