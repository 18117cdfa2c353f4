from statistics import median

from measure import CLASSES, REAL, agent, compare, java, samples, table


def standby() -> None:
    for name, workload in REAL.items():
        ours = java(agent("fieldWatch", "standby"), *workload.args)
        compare(name, {"no agent": java(*workload.args), "`standby`": ours})


def watching() -> None:
    """The field is hardly written: the cost is the interpreter's, so `-Xint` stands beside."""
    rare = agent("fieldWatch", "field=java.lang.Thread.name,file=out.txt")
    for name, workload in REAL.items():
        commands = {
            "no agent": java(*workload.args),
            "`-Xint`": java("-Xint", *workload.args),
            "a field that is seldom written": java(rare, *workload.args),
        }
        compare(name, commands, rounds=1)


def copies() -> None:
    """The program loads copies of one class. In the last case it never collects, so all stay."""
    ours = agent("fieldWatch", "field=Copies.Plug.own;Copies.Plug.shared,max=0")
    rows = []
    for count, between_collections in [(2000, 1000), (20_000, 1000), (20_000, 100_000)]:
        program = ["-Xmx1g", "-cp", CLASSES, "Copies", str(count), str(between_collections)]
        found = samples({"plain": java("-Xint", *program), "ours": java(ours, *program)}, 3)
        plain, watched = ([run.seconds for run in runs] for runs in found.values())
        ratio = median(a / b for a, b in zip(watched, plain))
        name = f"{count:,}, " + ("collected" if between_collections < count else "not collected")
        rows.append([name, f"{median(plain):.2f} s", f"{median(watched):.2f} s", f"{ratio:.2f}×"])
    table("Copies of the class", ["`-Xint`", "fieldWatch", "Ratio"], rows)


PARTS = [standby, watching, copies]
