"""Debian's Jetty and ZooKeeper, with faults that a request can ask for, and clients that ask.

The benchmark of triage uses this too.
"""

import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

SOURCES = Path(__file__).with_name("services")
NAMES = "jetty9-server jetty9-servlet jetty9-security jetty9-http jetty9-io jetty9-util".split()
NAMES += "servlet-api zookeeper slf4j-nop".split()
JARS = ":".join(f"/usr/share/java/{name}.jar" for name in NAMES)


def compile_services(javac, classes):
    flags = ["--release", "11", "-g", "-proc:none", "-Xlint:all,-path,-classfile", "-Werror"]
    sources = list(SOURCES.rglob("*.java"))
    subprocess.run([javac, *flags, "-cp", JARS, "-d", classes, *sources], check=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def main_arguments(name, port, directory):
    if name == "jetty":
        return ["shop.Web", str(port)]
    settings = f"dataDir={directory}/data clientPortAddress=127.0.0.1 clientPort={port}"
    settings += " maxSessionTimeout=600000 admin.enableServer=false authProvider.1=shop.Login"
    (directory / "zoo.cfg").write_text(settings.replace(" ", "\n"))
    return ["org.apache.zookeeper.server.ZooKeeperServerMain", str(directory / "zoo.cfg")]


def answers(name, port):
    """ZooKeeper listens before it serves, and may never answer a question that comes too early."""
    question = b"GET /none HTTP/1.0\r\n\r\n" if name == "jetty" else b"srvr"
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=2) as connection:
            connection.sendall(question)
            answer = connection.makefile("rb").read()
            return answer.endswith(b"$") or b"Mode: standalone" in answer
    except OSError:
        return False


class Service:
    def __init__(self, server, load):
        self.pid, self.load = server.pid, load

    def ask_for(self, fault):
        """From now on. Returns the number of requests so far."""
        print(fault, file=self.load.stdin, flush=True)
        return int(self.load.stdout.readline())


@contextmanager
def serving(name, java, classes, directory, pause, flags=()):
    """`pause` is the time in ms between a client's healthy requests."""
    port, class_path = free_port(), ["-cp", f"{classes}:{JARS}"]
    with ExitStack() as stack, open(directory / "server.log", "w") as log:

        def start(*args, **kwargs):
            process = stack.enter_context(subprocess.Popen([java, *args], text=True, **kwargs))
            stack.callback(process.kill)
            return process

        arguments = main_arguments(name, port, directory)
        server = start(*flags, *class_path, *arguments, stdout=log, stderr=log)
        while not answers(name, port):
            assert server.poll() is None, (directory / "server.log").read_text()
            time.sleep(0.05)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        small = ["-Xmx64m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
        yield Service(
            server, start(*small, *class_path, "Load", name, str(port), str(pause), **pipes)
        )
