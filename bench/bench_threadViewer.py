import subprocess
from statistics import median

from measure import BUILD, CLASSES, REAL, agent, compare, java, samples, table


def standby() -> None:
    for name, workload in REAL.items():
        standing_by = java(agent("threadViewer", "standby"), *workload.args)
        compare(name, {"no agent": java(*workload.args), "`standby`": standing_by})


def many_threads() -> None:
    command = java("-cp", CLASSES, "IdleThreads", "2000")
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as jvm:
        assert jvm.stdout and jvm.stdout.readline() == b"ready\n"
        attach = ["jattach", str(jvm.pid)]
        ours = [
            *attach,
            "load",
            f"{BUILD}/threadViewer/libthreadViewer.so",
            "true",
            "file=/dev/null",
        ]
        found = samples({"`jstack -l`": [*attach, "threaddump", "-l"], "threadViewer": ours}, 5)
    times = {name: median(sample.seconds for sample in runs) for name, runs in found.items()}
    rows = [[n, f"{t:.3f} s", f"{t / times['`jstack -l`']:.2f}×"] for n, t in times.items()]
    table("One report of 2,000 threads", ["Time", "Ratio"], rows)


PARTS = [standby, many_threads]
