"""docs/walk-through.md, step by step, on Debian's Tomcat and Jetty while clients keep them busy."""

import http.client
import re
import socket
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import JARS, PATIENCE, ROOT, agent, build_jdk, command, records, wait_for

sys.path.append(str(ROOT / "tests/attach"))
from services import compile_services, serving  # noqa: E402

HERE = Path(__file__).parent
TOMCAT = f"{JARS}/tomcat10-embed-core.jar:{JARS}/tomcat10-annotations-api.jar"
STEPS = dict(
    re.findall(
        r"^```text\n\$ jvmti-attach PID (.*)\n((?:.*\n)*?)```",
        (ROOT / "docs/walk-through.md").read_text(),
        re.M,
    )
)


def buy(port, times, coupon="10"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    for _ in range(times):
        connection.request("GET", f"/shop/buy?coupon={coupon}")
        assert connection.getresponse().read() in (b"90", b"100")
    connection.close()


@contextmanager
def load(port):
    """Two clients, each with at most 20,000 requests."""
    done = threading.Event()

    def client():
        for _ in range(1000):
            buy(port, 20)
            if done.wait(0.02):
                return

    clients = [threading.Thread(target=client) for _ in range(2)]
    for thread in clients:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in clients:
            thread.join()


def shape(text):
    return re.sub(r"@\w+|\d+(\.\d+)?| ", "", text)


def step(jvm, line):
    """Runs a command of the page. Its output must have each piece that the page shows."""
    output = command(ROOT / "scripts/attach", jvm.pid, *line.replace("'", "").split(" ")).stdout
    for piece in re.split(r"\n|\[\.\.\.\]", STEPS[line]):
        assert shape(piece) in shape(output), output[:6000]
    return output


def test_four_planted_faults(jdk, launch):
    if jdk.version < 11:
        pytest.skip("Tomcat 10 needs JDK 11")
    javac = [build_jdk().tool("javac"), "--release", "11", "-Xlint:all,-path,-classfile", "-Werror"]
    command(*javac, "-cp", TOMCAT, "-d", "server", HERE / "Server.java")
    command(*javac, "-cp", TOMCAT, "-d", "app/WEB-INF/classes", HERE / "shop/Shop.java")
    flags = [
        "-Xmx256m",
        agent("exceptionTracker", "standby"),
        "-cp",
        f"{TOMCAT}:{Path.cwd()}/server",
    ]
    jvm = launch(jdk, *flags, "Server", Path.cwd() / "app")
    port = int(re.search(r"port (\d+)", jvm.stdout)[1])

    buy(port, 3000)
    assert "\n  3000 objects, " in jvm.attach("whyAlive", "class=shop.Shop.Receipt").stdout
    with load(port):
        step(jvm, "heapViewer max=1")
        step(jvm, "whyAlive 'class=long[],max=1'")

        jvm.attach("exceptionTracker", "class=java.lang.NumberFormatException,depth=4")
        buy(port, 7, coupon="TEN")
        assert re.search(r"\b7\b", step(jvm, "exceptionTracker stop"))

    jvm.tell("deploy anew")
    with load(port):
        step(jvm, "whyAlive loaders")

        stuck = [socket.create_connection(("127.0.0.1", port)) for _ in range(2)]
        for connection, path in zip(stuck, (b"restock", b"refund")):
            connection.sendall(b"GET /shop/%s HTTP/1.0\r\n\r\n" % path)
        wait_for(lambda: "Deadlock" in jvm.attach("threadViewer").stdout)
        step(jvm, "threadViewer thread=http")
    for connection in stuck:
        connection.close()


def test_a_wrong_total_and_slow_requests(newest_jdk, tmp_path):
    compile_services(build_jdk().tool("javac"), tmp_path)
    with serving("jetty", newest_jdk.tool("java"), tmp_path, tmp_path, 10, ["-Xmx128m"]) as jetty:
        before = jetty.ask_for("checkout")
        wait_for(lambda: jetty.ask_for("checkout") > before + 500)
        call = step(jetty, "callWatch at=shop.Checkout.total,when=customer.id==417,max=1,depth=3")
        assert "{id=417, discount=10, " in call and "result = -180.00\n" in call
        assert "s3cr3t" not in call

        whole = "mode=wall,under=shop.Web.doGet,duration=2s,format=json,max=99"
        output = command(ROOT / "scripts/attach", jetty.pid, "cpuSampler", whole).stdout
        everywhere = {row["method"]: row["total_ns"] for row in records(output)[0]["methods"]}
        assert everywhere["refreshRates"] < everywhere["saveOrder"] / 2

        slow = step(jetty, "slowCalls at=shop.Web.doGet,slower=60ms,duration=3s,max=1")
        shares = {name: float(n) for n, name in re.findall(r"([\d.]+)% +shop.Checkout.(\w+)", slow)}
        assert shares["refreshRates"] > shares["saveOrder"]


def test_a_shared_cache_and_direct_buffers(newest_jdk, tmp_path):
    compile_services(build_jdk().tool("javac"), tmp_path)
    with serving("jetty", newest_jdk.tool("java"), tmp_path, tmp_path, 10, ["-Xmx256m"]) as jetty:
        before = jetty.ask_for("browse")
        wait_for(lambda: jetty.ask_for("browse") > before + 1000)
        holders = step(jetty, "whyAlive")
        figures = r"shop.Catalog.cache\n  retains (\d+) .*\n.*\n  shares  (\d+) "
        retained, shared = map(int, re.search(figures, holders).groups())
        half = 10_000 * (16 + 4016)  # pages, each with its text
        own = 20_000 * (32 + 16) + 131_088 + 48  # the nodes, keys and table, and the map itself
        assert shared == pytest.approx(half, rel=0.005)  # the requests go on meanwhile
        assert retained == pytest.approx(half + own, rel=0.005)

        def upload_once_watched():
            wait_for(
                lambda: "offHeap" in command(ROOT / "scripts/attach", jetty.pid, "status").stdout
            )
            jetty.ask_for("upload")

        uploader = threading.Thread(target=upload_once_watched)
        uploader.start()
        buffers = step(jetty, "offHeap")
        uploader.join()
        assert " 100000000 bytes in 200 direct buffers, from shop.Catalog.upload(" in buffers
