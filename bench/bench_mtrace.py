import re
from statistics import median

from measure import CLASSES, FOUR, HELLO, REAL, RHINO, WORKLOADS, Workload
from measure import agent, bare, compare, java, samples, shortened, table


def slowdown(workloads: dict[str, Workload] = REAL) -> None:
    for name, workload in workloads.items():
        own = f"include={workload.package}"
        commands = {
            "no agent": java(*workload.args),
            "mtrace, application classes": java(agent("mtrace", own), *workload.args),
            "floor: empty probes in those": java(bare("Probes", f"empty,{own}"), *workload.args),
            "mtrace, every class": java(agent("mtrace"), *workload.args),
            "floor: empty probes in all": java(bare("Probes", "empty"), *workload.args),
        }
        compare(name, commands, rounds=5)


def four_threads() -> None:
    slowdown(FOUR)


def floors() -> None:
    """From the empty probe up to mtrace, on a script that the other tables do not use."""
    args = [*RHINO.args[:-1], f"{WORKLOADS}/trees.js"]
    for title, scope in ("application classes", f"include={RHINO.package},"), ("every class", ""):
        commands = {"no agent": java(*args)}
        for option in "returns=y", "returns=n":
            commands |= {
                f"empty probes, {option}": java(bare("Probes", f"empty,{scope}{option}"), *args),
                f"one addition, {option}": java(bare("Probes", f"add,{scope}{option}"), *args),
                f"mtrace, {option}": java(agent("mtrace", scope + option), *args),
            }
        compare(f"Rhino on trees.js, {title}", commands, rounds=5)


def kinds_of_thread() -> None:
    work = f"function () {{ load('{RHINO.args[-1]}') }}"
    scripts = {
        "a platform thread": f"t = new java.lang.Thread({work}); t.start(); t.join()",
        "one that outlives main": f"new java.lang.Thread({work}).start()",
        "a virtual thread": f"java.lang.Thread.startVirtualThread({work}).join()",
    }
    shell = [*RHINO.args[:-1], "-e"]
    commands = {"no agent": java(*shell, scripts["a platform thread"])}
    commands |= {name: java(agent("mtrace"), *shell, script) for name, script in scripts.items()}
    compare("Rhino with every class, in", commands, rounds=5)


def peers() -> None:
    """On a twentieth of the Rhino workload, since HPROF needs minutes for the whole."""
    short = shortened(RHINO, 20).args
    commands = {
        "no agent": java(*short, version=8),
        "mtrace, every class": java(agent("mtrace"), *short, version=8),
        "`hprof=cpu=times`": java("-agentlib:hprof=cpu=times", *short, version=8),
    }
    compare("Short Rhino, JDK 8", commands, rounds=1)

    names = ["ScriptRuntime", "ScriptableObject", "NativeString"]
    classes = [f"org.mozilla.javascript.{name}" for name in names]
    ours = agent("mtrace", "include=" + ";".join(f"{name}." for name in classes))
    jfr = f"-XX:StartFlightRecording:method-timing={';'.join(classes)},filename=out.jfr"
    commands = {
        "no agent": java(*RHINO.args),
        "mtrace": java(ours, *RHINO.args),
        "JFR method timing": java(jfr, *RHINO.args),
    }
    compare("Rhino, three classes", commands, rounds=1)


def threads() -> None:
    counting = agent("mtrace", "include=HotMethod.step")
    commands = {str(n): java(counting, "-cp", CLASSES, "HotMethod", str(n)) for n in (1, 2)}
    rows, base = [], 0.0
    for count, runs in samples(commands, rounds=5).items():
        cost = median(float(re.findall(r"ns (\S+)", run.stdout)[0]) for run in runs)
        base = base or cost
        calls = {int(re.findall(r"(\d+) calls \1 returns", run.stdout)[0]) for run in runs}
        exact = calls == {200_000_000 * (1 + int(count))}
        rows.append([count, f"{cost:.2f} ns", f"{cost / base:.2f}×", "yes" if exact else "NO"])
    table("Threads in one method", ["A call", "Ratio", "Exact"], rows)


def memory() -> None:
    """With a heap of fixed size, all of it resident, the difference is native memory."""
    heap = ["-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"]
    programs = {
        "H2": REAL["H2"].args,
        "2,000 threads in turn": ["-cp", CLASSES, "ShortThreads", "2000"],
        "20,000 threads in turn": ["-cp", CLASSES, "ShortThreads", "20000"],
    }
    rows = []
    for name, args in programs.items():
        commands = {"plain": java(*heap, *args), "traced": java(*heap, agent("mtrace"), *args)}
        found = samples(commands, rounds=3)
        plain, traced = (median(run.megabytes for run in runs) for runs in found.values())
        rows.append([name, f"{plain:.0f} MB", f"{traced - plain:+.0f} MB"])
    table("Peak memory", ["No agent", "mtrace, every class"], rows)


def startup() -> None:
    commands = {
        "no agent": java(*HELLO),
        "mtrace, every class": java(agent("mtrace"), *HELLO),
        "mtrace, application classes": java(agent("mtrace", "include=Hello"), *HELLO),
        "floor: each class retransformed as it is": java(bare("Retransform"), *HELLO),
        "floor: each class copied as it loads": java(bare("Retransform", "early"), *HELLO),
        "`-Xshare:off`, no agent": java("-Xshare:off", *HELLO),
        "JFR": java("-XX:StartFlightRecording", *HELLO),
    }
    compare("Hello world, with the report", commands, rounds=11)


PARTS = [slowdown, four_threads, floors, kinds_of_thread, peers, threads, memory, startup]
