from measure import CLASSES, REAL, agent, compare, java

PARKERS = agent("parkers", "file=out.txt")


def workloads() -> None:
    for name, workload in REAL.items():
        compare(name, {"no agent": java(*workload.args), "parkers": java(PARKERS, *workload.args)})


def locks() -> None:
    for title, threads in ("One thread on a lock", "1"), ("Eight threads on one lock", "8"):
        program = ["-cp", CLASSES, "Locking", threads]
        compare(title, {"no agent": java(*program), "parkers": java(PARKERS, *program)})


PARTS = [workloads, locks]
