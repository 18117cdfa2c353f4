import tempfile
import zipfile

from measure import JARS, REAL, agent, compare, java


def workloads() -> None:
    """The watched directory holds all of H2's class files, and none changes."""
    with tempfile.TemporaryDirectory() as directory, zipfile.ZipFile(JARS / "h2.jar") as jar:
        jar.extractall(directory)
        for name, workload in REAL.items():
            commands = {
                "no agent": java(*workload.args),
                "`standby`": java(agent("hotSwap", "standby"), *workload.args),
                "`watch`": java(agent("hotSwap", f"dir={directory},watch"), *workload.args),
            }
            compare(name, commands)


PARTS = [workloads]
