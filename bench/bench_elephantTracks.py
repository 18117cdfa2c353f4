import re
import tempfile
from pathlib import Path
from statistics import median

from measure import BUILD, CLASSES, H2, JAVAC, RHINO, WORKLOADS, Command, Sample
from measure import bare, in_four_threads, java, run, samples, shortened, table

ETRACE = str(BUILD / "elephantTracks/etrace")


def tracer(options: str) -> str:
    library = BUILD / "elephantTracks/libElephantTracks.so"
    return f"-agentpath:{library}=showFields=T:whichRecs=-RC:{options}"


def rhino(script: str) -> Command:
    return [*RHINO.args[:-1], "-e", script]


def seconds(runs: list[Sample]) -> float:
    return median(sample.seconds for sample in runs)


def records(sample: Sample) -> int:
    return int(re.findall(r"(\d+) records", sample.stdout)[0])


def slowdown(title: str, work: Command, idle: Command, scratch: str) -> None:
    """Traces to a file, and checks that file. `idle` only starts the program."""
    plain = samples({"work": java(*work), "idle": java(*idle)}, rounds=5)
    traced = run(java(tracer(f"outputFile={scratch}/t"), *work))
    floor = run(java(bare("Probes", "lock"), *work))
    checked = run([ETRACE, "check", f"{scratch}/t.trace"])
    base, millions = seconds(plain["work"]), records(traced) / 1e6
    gigabytes = Path(scratch, "t.trace").stat().st_size / 1e9
    rows = [
        ["No agent", f"{base:.2f} s, of which {seconds(plain['idle']):.2f} s start-up"],
        ["Traced", f"{traced.seconds:.1f} s, {traced.megabytes:.0f} MB"],
        ["Slowdown", f"{traced.seconds / base:.0f}×"],
        ["Floor, for entries and returns alone", f"{floor.seconds / base:.0f}×"],
        ["Records", f"{millions:.0f} million, {gigabytes:.1f} GB"],
        ["Records a second, traced", f"{millions / traced.seconds:.1f} million"],
        ["Records a second, `etrace check`", f"{millions / checked.seconds:.1f} million"],
    ]
    table(title, [""], rows)


def short_rhino() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        slowdown("A quarter of Rhino", shortened(RHINO, 4).args, rhino("1"), scratch)


def short_h2() -> None:
    script = (WORKLOADS / "orders.sql").read_text()
    with tempfile.TemporaryDirectory() as scratch:
        work, idle = Path(scratch, "work.sql"), Path(scratch, "idle.sql")
        work.write_text(script.replace("20000", "5000").replace("60000", "15000"))
        idle.write_text("SELECT 1;")
        h2 = H2.args[:-1]
        slowdown("A quarter of H2", [*h2, str(work)], [*h2, str(idle)], scratch)


def javac() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        slowdown("javac", JAVAC.args, [*JAVAC.args[:2], "-version"], scratch)


def four_threads() -> None:
    work = in_four_threads(shortened(RHINO, 40)).args
    with tempfile.TemporaryDirectory() as scratch:
        slowdown("A fortieth of Rhino in each of four threads", work, [*work[:-1], "1"], scratch)


def memory() -> None:
    """With a heap of fixed size, all of it resident, the difference is native memory."""
    heap = ["-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch"]
    rows = []
    for live, total, batch in [
        (10_000, 500_000, 1_000_000),
        (10_000, 5_000_000, 1_000_000),
        (10_000, 5_000_000, 10_000_000),
        (1_000_000, 2_000_000, 1_000_000),
    ]:
        args = [*heap, "-cp", CLASSES, "Ring", str(live), str(total)]
        plain = run(java(*args))
        traced = run(java(tracer(f"traceFile=/dev/null:bufferSize={batch}"), *args))
        length = f"{records(traced) / 1e6:.1f} million"
        added = f"{traced.megabytes - plain.megabytes:+.0f} MB"
        rows.append([f"{live:,}", f"{batch:,}", length, added])
    table("Live objects", ["`bufferSize`", "Records", "Peak memory"], rows)


PARTS = [short_rhino, short_h2, javac, four_threads, memory]
