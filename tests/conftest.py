import signal

import pytest

pytest.register_assert_rewrite(
    "browser", "checking", "harness", "hprof_binary", "hprof_text", "pprof", "soak"
)

import harness  # noqa: E402
from browser import browser, page  # noqa: E402, F401
from matrix import JDKS, is_chosen  # noqa: E402
from platforms import archives, arm, windows  # noqa: E402, F401

# These directories have the long tests. They run first, so that the workers end together.
FIRST = ["ports", "soak", "packaging", "walkthrough", "classfile", "course"]


def pytest_configure(config):
    # Under nohup or `&`, a JVM would inherit these as ignored, and -Xcheck:jni warns of that.
    # A handler is not inherited.
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    if not hasattr(config, "workerinput"):
        harness.compile_programs()


def pytest_collection_modifyitems(config, items):
    def place(item):
        directory = item.path.parent.name
        return FIRST.index(directory) if directory in FIRST else len(FIRST)

    config.hook.pytest_deselected(items=[item for item in items if not is_chosen(item)])
    items[:] = sorted(filter(is_chosen, items), key=place)


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("JAVA_TOOL_OPTIONS", raising=False)


@pytest.fixture(autouse=True)
def no_misuse_of_jvmti(request, tmp_path_factory):
    if request.node.get_closest_marker("unchecked"):
        yield
        return
    harness.checker.directory = tmp_path_factory.mktemp("findings")
    yield
    findings, harness.checker.directory = harness.checker.findings(), None
    assert not findings, "".join(findings[:5])


@pytest.fixture(params=JDKS, ids=lambda jdk: f"jdk{jdk.version}")
def jdk(request):
    """Runs the test on the oldest and the newest JDK, or on those that matrix.py chooses."""
    return request.param


@pytest.fixture
def newest_jdk():
    """For what does not depend on the JVM."""
    return max(JDKS, key=lambda jdk: jdk.version)


@pytest.fixture
def jdk8():
    """For its jhat and its HPROF."""
    return next((jdk for jdk in JDKS if jdk.version == 8), None) or pytest.skip("needs JDK 8")


@pytest.fixture(params=["platform", "virtual"])
def threads(request, jdk):
    """The arguments that choose a kind of thread."""
    if request.param == "virtual" and jdk.version < 21:
        pytest.skip("this JDK has no virtual threads")
    return ["virtual"] if request.param == "virtual" else []


@pytest.fixture(params=harness.COLLECTORS)
def collector(request, jdk):
    """Runs the test with each collector's flags, on the JDKs that matrix.py pairs with it."""
    flags = harness.COLLECTORS[request.param]
    if not jdk.has(flags):
        pytest.skip(f"this JDK has no {request.param}")
    return flags


@pytest.fixture(params=harness.REAL_PROGRAMS)
def real_program(request, jdk):
    """Runs the test with the arguments of Rhino and of H2."""
    args, oldest = harness.REAL_PROGRAMS[request.param]
    if jdk.version < oldest:
        pytest.skip(f"{request.param} needs JDK {oldest}")
    return args


@pytest.fixture
def launch(tmp_path):
    """launch(jdk, *args) starts a LiveJvm, which does not outlive the test."""
    started = []

    def start(jdk, *args, **kwargs):
        jvm = jdk.launch(tmp_path / f"jvm{len(started)}", *args, **kwargs)
        started.append(jvm)
        jvm.expect("ready\n")
        return jvm

    yield start
    for jvm in started:
        jvm.process.kill()
        jvm.process.wait()
