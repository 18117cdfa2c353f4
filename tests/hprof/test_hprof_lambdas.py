"""A lambda's class is named without its address, so several classes can share a name."""

import pytest
from hprof_binary import jhat
from hprof_text import Profile, hprof


@pytest.mark.every_jdk
def test_monitors_and_objects_of_lambdas(jdk):
    jdk.run(hprof("monitor=y,heap=dump,track=n"), "LambdaMonitor")
    profile, name = Profile(), "LambdaMonitor$$Lambda"
    for kind in "wait", "waited":
        assert f"L{name};" in [values[0] for values in profile.events.all(kind)]
    assert (f"L{name};",) in profile.only("MONITOR DUMP").all("monitor")
    classes = [values[4] for values in profile.only("HEAP DUMP").all("object") if values[3] == name]
    assert len(classes) == len(set(classes)) == 2


def test_jhat_reads_classes_of_one_name(jdk8):
    jdk8.run(hprof("heap=dump,track=n,format=b"), "LambdaMonitor")
    assert jhat(jdk8, "out") > 0
