import subprocess
from statistics import median

from measure import BUILD, CLASSES, java, samples, table


def leak(holder: str) -> None:
    command = java("-Xms1g", "-Xmx1g", "-XX:+UseG1GC", "-cp", CLASSES, "LeakInBigHeap", holder)
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as jvm:
        assert jvm.stdout and jvm.stdout.readline() == b"ready\n"
        load = ["jattach", str(jvm.pid), "load"]
        options = "class=LeakInBigHeap$Leak,file=/dev/null"
        commands = {
            "a bare walk": [*load, f"{BUILD}/bench/libbareFollow.so", "true"],
            "whyAlive": [*load, f"{BUILD}/whyAlive/libwhyAlive.so", "true", options],
        }
        found = samples(commands, rounds=3)
    times = {name: median(sample.seconds for sample in runs) for name, runs in found.items()}
    rows = [[n, f"{t:.2f} s", f"{t / times['a bare walk']:.1f}×"] for n, t in times.items()]
    table(f"100,000 objects in a {holder}, among ten million", ["Time", "Ratio"], rows)


def in_a_list() -> None:
    leak("list")


def in_a_map() -> None:
    """The rest of the heap is a HashMap too, so all its nodes may lead to the leak."""
    leak("map")


PARTS = [in_a_list, in_a_map]
