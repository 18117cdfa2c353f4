"""A filter that names nothing loaded is an error in the report, and never looks like a zero."""

import pytest

from harness import agent, records

NO_METHOD = "matched no method of a loaded class"
STACK_AGENTS = (
    "cpuSampler exceptionTracker heapTracker offHeap parkers threadViewer waiters".split()
)
METHOD_AGENTS = "exceptionTracker heapTracker minst mtrace".split()


def last_reports(jdk, directory, options_by_agent):
    """Runs the agents side by side, and gives the last JSON record of each."""
    flags = [
        agent(name, f"{options},file={directory}/{name}.json")
        for name, options in options_by_agent.items()
    ]
    jdk.run(*flags, "NoAlloc")
    return {name: records(directory / f"{name}.json")[-1] for name in options_by_agent}


def errors(jdk, directory, names, options):
    reports = last_reports(jdk, directory, dict.fromkeys(names, options))
    return {name: report.get("errors") for name, report in reports.items()}


@pytest.mark.quick
def test_a_method_that_allocates_nothing_differs_from_a_misspelt_one(jdk, tmp_path):
    def report(options):
        return last_reports(jdk, tmp_path, {"heapTracker": f"allocated,{options}"})["heapTracker"]

    clean, misspelt = report("under=NoAlloc.clean"), report("under=NoAlloc.claen")
    assert clean["allocated_bytes"] == 0 and "errors" not in clean
    assert misspelt["errors"] == [f"under=NoAlloc.claen {NO_METHOD}"]
    assert report("under=NoAlloc.dirty")["allocated_bytes"] > 0
    assert "under=" in report("include=NoAlloc.dirty")["note"]


@pytest.mark.parametrize(
    "option, names",
    [
        ("under", STACK_AGENTS),
        ("notUnder", STACK_AGENTS),
        ("include", METHOD_AGENTS),
        ("exclude", METHOD_AGENTS),
    ],
)
def test_every_filter_of_methods(option, names, newest_jdk, tmp_path):
    base = "include=NoAlloc," if option == "exclude" else ""
    wrong = errors(newest_jdk, tmp_path, names, f"{base}{option}=NoAlloc.claen")
    assert wrong == dict.fromkeys(names, [f"{option}=NoAlloc.claen {NO_METHOD}"])
    right = errors(newest_jdk, tmp_path, names, f"{base}{option}=NoAlloc.clean")
    assert right == dict.fromkeys(names, None)


def test_each_item_that_selects_must_match_and_one_that_leaves_out(newest_jdk, tmp_path):
    options = "under=NoAlloc.clean;Nowhere,notUnder=NoAlloc.dirty;org.unused"
    assert errors(newest_jdk, tmp_path, ["waiters"], options) == {
        "waiters": [f"under=Nowhere {NO_METHOD}"]
    }


def test_filters_of_classes_and_threads(newest_jdk, tmp_path):
    options = {
        "heapViewer": "include=NoAlloc;Nowhere",
        "threadViewer": "thread=nobody",
        "whyAlive": "class=NoAloc",
        "exceptionTracker": "class=NoAloc",
    }
    reports = last_reports(newest_jdk, tmp_path, options)
    assert {name: report["errors"] for name, report in reports.items()} == {
        "heapViewer": ["include=Nowhere matched no loaded class"],
        "threadViewer": ["thread=nobody matched no thread"],
        "whyAlive": ["no class NoAloc is loaded (the nearest is NoAlloc)"],
        "exceptionTracker": ["no class NoAloc is loaded so far (the nearest is NoAlloc)"],
    }


def test_the_error_is_in_text_in_a_page_in_a_profile_and_on_stderr(newest_jdk, tmp_path):
    error = f"under=Nowhere {NO_METHOD}"
    files = {"waiters": "out.txt", "cpuSampler": "out.html", "exceptionTracker": "out.pprof"}
    flags = [agent(name, f"under=Nowhere,file={tmp_path / file}") for name, file in files.items()]
    result = newest_jdk.run(*flags, "NoAlloc")
    for name, file in files.items():
        assert error.encode() in (tmp_path / file).read_bytes()
        assert f"{name}: {error}" in result.stderr
    assert (tmp_path / "out.txt").read_text().endswith(f"\nError: {error}\n")


@pytest.mark.parametrize(
    "name, options", [("whyAlive", "class=;"), ("mtrace", "include= ; "), ("waiters", "under=;;")]
)
def test_a_list_without_an_item_is_refused(name, options, newest_jdk):
    result = newest_jdk.run(agent(name, options), "NoAlloc", status=3)
    assert f"Option {options.split('=')[0]} needs a value" in result.stderr
