"""Each agent's core tests, as they stand in the other directories, under wine and qemu."""

import importlib
import sys
import types
from pathlib import Path

import pytest
from harness import ROOT, agent

sys.path += [
    str(ROOT / "tests" / name) for name in ("agents", "hprof", "elephantTracks", "packaging")
]

BOTH = {
    "starter_kit": ["template_at_start_up_and_by_attach"],
    "versionCheck": ["classic_lines"],
    "heapViewer": ["classic_table", "odd_names"],
    "gctest": ["classic_lines"],
    "waiters": ["monitors_is_exact"],
    "compiledMethodLoad": ["unloaded_code"],
    "minst": ["a_hook_that_calls_probed_code_does_not_recurse"],
    "mtrace": ["classic_lines"],
    "heapTracker": ["classic_report_leads_to_the_leak"],
    "exceptionTracker": ["each_exception_counts_once_with_its_last_handler"],
    "fieldWatch": ["inherited_and_static_fields_and_reads"],
    "logPoint": ["every_type_by_line_and_by_method"],
    "callWatch": ["every_type_of_argument_and_result"],
    "slowCalls": ["only_the_slow_calls_have_stacks"],
    "hotSwap": ["attach_swaps_what_changed_in_every_loader"],
    "whyAlive": ["each_object_is_in_the_row_of_its_holder"],
    "threadViewer": ["a_mixed_deadlock_by_plain_attach"],
    "parkers": ["exact_from_the_start"],
    "offHeap": ["exact_from_the_start"],
    "hprof_cpu": ["old_format"],
}
# What Windows does in its own way: files, sockets, waits, and telling the collector.
WINDOWS = {
    "common": ["duration_at_start_up"],
    "output_files": ["append_keeps_earlier_runs"],
    "heapViewer": ["live_objects_at_exit"],
    "cpuSampler": ["two_naps_with_no_work_between"],
    "hprof_net": ["commands_for_sites", "the_peer_goes_away", "nobody_listens"],
}
# One's program lists the network adapters, which wine cannot, and the other sends a signal.
ARM = {"cpuSampler": ["text_and_intervals"], "hprof_heap": ["q2_q3_q4_a_known_heap"]}


@pytest.fixture
def jdk(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def newest_jdk(jdk):
    return jdk


def adopt(chosen, platforms):
    """Copies tests here, with their modules' fixtures, and without the mark `quick`."""
    for topic, names in chosen.items():
        module = importlib.import_module(f"test_{topic}")
        for name in names:
            test = getattr(module, f"test_{name}")
            copy = types.FunctionType(test.__code__, test.__globals__, test.__name__)
            copy.pytestmark = [m for m in getattr(test, "pytestmark", []) if m.name != "quick"]
            globals()[f"test_{topic}_{name}"] = pytest.mark.parametrize(
                "jdk", platforms, indirect=True
            )(copy)
            for argument in test.__code__.co_varnames[: test.__code__.co_argcount]:
                if hasattr(module, argument):
                    globals()[argument] = getattr(module, argument)


adopt(BOTH, ["windows", "arm"])
adopt(WINDOWS, ["windows"])
adopt(ARM, ["arm"])


@pytest.mark.parametrize("jdk", ["windows", "arm"], indirect=True)
def test_mtrace_counts_afresh_at_each_attach(jdk, launch):
    jvm = launch(jdk, "Puppet")
    for calls in 100000, 77:
        jvm.attach("mtrace", "include=Puppet.work")
        jvm.tell(f"call {calls}")
        assert f"work ()V {calls} calls {calls} returns" in jvm.attach("mtrace", "stop").stdout
    jvm.finish()


def test_cpuSampler_finds_the_busy_method(windows):
    windows.run(agent("cpuSampler", "file=cpu.collapsed"), "-Xint", "Puppet", input="call 30000000")
    assert "Puppet.main;Puppet.obey" in Path("cpu.collapsed").read_text()
