import re

from measure import H2, REAL, agent, compare, java, run, table


def workloads() -> None:
    for name, workload in REAL.items():
        ours = java(agent("gctest", "summary"), *workload.args)
        compare(name, {"no agent": java(*workload.args), "`summary`": ours})


def agreement() -> None:
    """The agent and the JVM's log time the same pauses."""
    rows = []
    for collector in "Serial", "Parallel", "G1":
        flags = [f"-XX:+Use{collector}GC", "-Xlog:gc", agent("gctest", "quiet")]
        output = run(java(*flags, *H2.args)).stdout
        logged = sum(map(float, re.findall(r"Pause .* ([\d.]+)ms", output)))
        ours = float(re.findall(r"total ([\d.]+) ms", output)[0])
        rows.append([collector, f"{logged:.1f} ms", f"{ours:.1f} ms", f"{ours / logged:.3f}"])
    table("Total pause time of H2", ["`-Xlog:gc`", "gctest", "Ratio"], rows)


PARTS = [workloads, agreement]
