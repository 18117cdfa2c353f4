"""hprof's net=, against a listener on the loopback interface."""

import socket
import struct

import pytest
from harness import PATIENCE, agent, wait_for
from hprof_binary import DUMP_END, SAMPLES, SITES, SUMMARY, Records, jhat
from hprof_text import Profile

COLLECT, HEAP_DUMP, ASK_SITES, ASK_SUMMARY, EXIT, TRACES, ASK_SAMPLES, CONTROL = range(1, 9)
TRACK, UNTRACK, SAMPLE, UNSAMPLE, CLEAR_SAMPLES, CLEAR_SITES, DEPTH = range(1, 8)


class Peer:
    def __init__(self, jvm, connection):
        self.jvm, self.connection, self.file = jvm, connection, connection.makefile("rb")

    def send(self, tag, layout="", *values):
        body = struct.pack(f">{layout}", *values)
        self.connection.sendall(struct.pack(">BII", tag, 1, len(body)) + body)

    def control(self, control, layout="", *values):
        """Returns when it has been obeyed."""
        self.send(CONTROL, f"H{layout}", control, *values)
        self.send(ASK_SUMMARY)
        self.records.next(SUMMARY)

    def items(self, flags=0):
        self.send(ASK_SITES, "Hf", flags, 0)
        sites = self.records.next(SITES)
        assert sites.flags == flags
        return [(row.live, row.allocated) for row in sites.rows if row.name == "Puppet$Item"]

    def samples(self):
        self.send(ASK_SAMPLES, "Hf", 0, 0)
        return [trace for _, trace in self.records.next(SAMPLES)[1]]


@pytest.fixture
def connect(launch):
    def start(jdk, options, *args):
        address = f"127.0.0.1:{server.getsockname()[1]}"
        jvm = launch(jdk, agent("hprof", f"net={address},{options}"), *args)
        peer = Peer(jvm, server.accept()[0])
        peer.connection.settimeout(PATIENCE)
        peer.records = Records(peer.file) if "format=b" in options else None
        return peer

    with socket.create_server(("127.0.0.1", 0)) as server:
        yield start


def test_commands_for_sites(jdk, connect):
    peer = connect(jdk, "heap=sites,format=b,doe=n", "Puppet")
    peer.jvm.tell("keep 10")
    peer.jvm.tell("drop 3")
    assert peer.items() == [(7, 10)]
    assert peer.items(flags=1) == []
    peer.control(UNTRACK)
    peer.jvm.tell("litter 5")
    peer.control(TRACK)
    peer.control(CLEAR_SITES)
    peer.jvm.tell("keep 2")
    peer.send(COLLECT)
    assert peer.items(flags=2 | 4) == [(9, 2)]
    peer.send(EXIT)
    assert peer.jvm.process.wait(PATIENCE) == 0 and peer.jvm.stderr == ""


def test_commands_for_samples(newest_jdk, connect):
    peer = connect(newest_jdk, "heap=dump,track=n,format=b,doe=n,interval=1", "Busy", "spin")
    assert peer.samples() == []
    peer.control(DEPTH, "H", 1)
    peer.control(SAMPLE, "I", peer.records.threads["spinner"])
    assert wait_for(peer.samples) == [["Busy.spin"]]
    peer.control(SAMPLE, "I", 0)
    wait_for(lambda: ["java.io.FileInputStream.readBytes"] in peer.samples())
    peer.control(UNSAMPLE, "I", 0)
    peer.control(CLEAR_SAMPLES)
    assert peer.samples() == []
    peer.jvm.finish()


def test_a_heap_dump_by_command(newest_jdk, jdk8, connect):
    peer = connect(newest_jdk, "cpu=samples,doe=n,Format=B", "Puppet")
    peer.jvm.tell("keep 100000")
    peer.send(HEAP_DUMP)
    peer.send(EXIT)
    with open("out", "wb") as file:
        file.write(peer.file.read())
    assert jhat(jdk8, "out") > 100_000


def test_text_and_goodbye(newest_jdk, connect):
    peer = connect(newest_jdk, "cpu=samples", "Puppet")
    peer.send(TRACES)
    text = b"".join(iter(peer.file.readline, b"TRACE 300000:\n")) + b"TRACE 300000:\n"
    peer.connection.sendall(b"\xff")
    peer.jvm.finish()
    assert Profile((text + peer.file.read()).decode()).names == ["CPU SAMPLES"]


@pytest.mark.parametrize("bad", [b"\x42", struct.pack(">BII", ASK_SITES, 1, 2**31)])
def test_q9_a_bad_command_closes_the_socket(newest_jdk, connect, bad):
    peer = connect(newest_jdk, "format=b", "Puppet")
    peer.connection.sendall(bad)
    assert DUMP_END not in [tag for tag, _ in peer.records]
    peer.jvm.tell("keep 1")
    peer.jvm.finish()
    assert "sent what is no command: closing the connection" in peer.jvm.stderr


def test_the_peer_goes_away(newest_jdk, connect):
    peer = connect(newest_jdk, "format=b", "Puppet")
    peer.file.close()
    peer.connection.close()
    peer.jvm.tell("keep 1")
    peer.jvm.finish(clean=False)
    assert "HPROF ERROR: Cannot write 127.0.0.1:" in peer.jvm.stderr


def test_nobody_listens(newest_jdk):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        error = newest_jdk.run(agent("hprof", f"net={address}"), "Frames", status=1).stderr
    assert error == f"HPROF ERROR: Cannot connect to {address}: Connection refused [hprof]\n"
    error = newest_jdk.run(agent("hprof", "net=127.0.0.1"), "Frames", status=1).stderr
    assert "Option net needs host:port" in error
