import subprocess
import tempfile
from statistics import median

from measure import BUILD, CLASSES, REAL, RHINO, ROOT, Command, Workload, agent, bare, compare
from measure import each_round, in_four_threads, java, run, samples, shortened, table

SHORT_RHINO = shortened(RHINO, 20).args
TIMED = {"A twentieth of Rhino": shortened(RHINO, 20), "H2": REAL["H2"], "javac": REAL["javac"]}


def big_heap(millions: int) -> Command:
    return ["-cp", CLASSES, "BigHeap", str(250_000 * millions)]


def race(title: str, mode: str, args: Command, *more_options: str) -> None:
    """On JDK 8, where -agentlib:hprof is the original."""
    commands = {
        "the original": java(f"-agentlib:hprof={mode}", *args, version=8),
        **{
            f"hprof{more.replace(',', ', ')}": java(agent("hprof", mode + more), *args, version=8)
            for more in ("", *more_options)
        },
        "no agent": java(*args, version=8),
    }
    found = samples(commands, rounds=3)
    rows = []
    for name, runs in found.items():
        slowdown = median(a.seconds / b.seconds for a, b in zip(runs, found["no agent"]))
        gain = median(b.seconds / a.seconds for a, b in zip(runs, found["the original"]))
        time = median(run.seconds for run in runs)
        rows.append([name, f"{time:.2f} s", f"{slowdown:.1f}×", f"{gain:.1f}×"])
    table(f"`{mode}`, {title}", ["Time", "Slowdown", "Faster than the original"], rows[:-1])


def times() -> None:
    race("short Rhino", "cpu=times", SHORT_RHINO)


def times_on_25(workloads: dict[str, Workload] = TIMED) -> None:
    for name, workload in workloads.items():
        args = workload.args
        commands = {
            "no agent": java(*args),
            "`cpu=times`": java(agent("hprof", "cpu=times"), *args),
            "floor: a native call and the clock": java(bare("Probes"), *args),
        }
        compare(name, commands, rounds=2)


def times_in_four_threads() -> None:
    times_on_25({f"{name} in four threads": in_four_threads(w) for name, w in TIMED.items()})


def virtual_threads() -> None:
    args = ["-cp", CLASSES, "Parked", "100000"]
    commands = {"no agent": java(*args), "`cpu=times`": java(agent("hprof", "cpu=times"), *args)}
    compare("100,000 live virtual threads", commands, rounds=2)


def dump_commands(pid: str, scratch: str) -> dict[str, Command]:
    hprof = [str(ROOT / "scripts/attach"), pid, "hprof"]
    options = "heap=dump,format=b,duration=1ms"
    floor = f"{BUILD}/bench/libbareFollow.so"
    return {
        "`jcmd GC.heap_dump`": ["jattach", pid, "jcmd", f"GC.heap_dump {scratch}/heap"],
        "`dumper=jvm`": [*hprof, f"{options},dumper=jvm"],
        "`track=n`": [*hprof, f"{options},track=n"],
        "floor: a walk that tags each object": ["jattach", pid, "load", floor, "true", "tag"],
    }


def dump_time(name: str, millions: int) -> float:
    """One attach to a new JVM with so many objects. A JVM cannot serve twice: after one walk has
    tagged every object, the next such walk is slower."""
    program = ["LeakInBigHeap", "list", str(250_000 * millions)]
    command = java("-Xms1g", "-Xmx1g", "-cp", CLASSES, *program)
    pipes = subprocess.PIPE
    with tempfile.TemporaryDirectory() as scratch, subprocess.Popen(
        command, stdin=pipes, stdout=pipes, stderr=subprocess.DEVNULL
    ) as jvm:
        assert jvm.stdout and jvm.stdout.readline() == b"ready\n"
        return run(dump_commands(str(jvm.pid), scratch)[name]).seconds


def dump_times(millions: int) -> dict[str, float]:
    names = list(dump_commands("", ""))
    rounds = [{name: dump_time(name, millions) for name in names} for _ in each_round(3)]
    return {name: median(times[name] for times in rounds) for name in names}


def attached_dump() -> None:
    small, large = dump_times(1), dump_times(10)
    jcmd = large["`jcmd GC.heap_dump`"]
    rows = [[n, f"{t:.2f} s", f"{t / jcmd:.1f}×", f"{t / small[n]:.1f}×"] for n, t in large.items()]
    table("Ten million objects, by attach", ["Time", "Ratio", "Growth from one million"], rows)


def sites() -> None:
    race("short Rhino", "heap=sites", SHORT_RHINO)


def long_sites() -> None:
    race("Rhino", "heap=sites", RHINO.args)


def dump() -> None:
    race("a million objects", "heap=dump,format=b", big_heap(1), ",track=n")


def sampling() -> None:
    commands = {
        "no agent": java(*RHINO.args, version=8),
        "hprof": java(agent("hprof", "cpu=samples"), *RHINO.args, version=8),
        "the original": java("-agentlib:hprof=cpu=samples", *RHINO.args, version=8),
    }
    compare("`cpu=samples`, Rhino, JDK 8", commands, rounds=15)


def sampling_on_25() -> None:
    for name, workload in REAL.items():
        commands = {
            "no agent": java(*workload.args),
            "hprof": java(agent("hprof", "cpu=samples"), *workload.args),
        }
        compare(f"`cpu=samples`, {name}", commands, rounds=15)


def growth(version: int = 8) -> None:
    """With a heap of fixed size, all of it resident, the difference in memory is native."""
    heap = ["-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"]
    rows = []
    for millions in 1, 3, 10:
        args = [*heap, *big_heap(millions)]
        commands = {"": java(*args, version=version)}
        for track in "track=n", "track=y":
            dumping = agent("hprof", f"heap=dump,format=b,{track}")
            commands[track] = java(dumping, *args, version=version)
        plain, *dumped = samples(commands, rounds=1).values()
        row = [f"{millions},000,000"]
        for runs in dumped:
            seconds = median(a.seconds - b.seconds for a, b in zip(runs, plain))
            megabytes = median(a.megabytes - b.megabytes for a, b in zip(runs, plain))
            row += [f"{seconds:.1f} s", f"{megabytes * 2**20 / (millions * 10**6):.0f}"]
        rows.append(row)
    heads = ["Added time, `track=n`", "Bytes an object", "Added time, tracked", "Bytes an object"]
    table(f"Objects, JDK {version}", heads, rows)


def growth_on_25() -> None:
    growth(25)


PARTS = [
    times,
    times_on_25,
    times_in_four_threads,
    virtual_threads,
    attached_dump,
    sites,
    long_sites,
    dump,
    sampling,
    sampling_on_25,
    growth,
    growth_on_25,
]
