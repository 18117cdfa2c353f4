"""The C statements that add a wrapper's arguments and results to a line of the trace."""

from table import Entry, Parameter

# The function of report/values.c that shows each type, less its prefix trace_.
PRINTERS = {
    "jboolean": "flag",
    "jfloat": "real",
    "jdouble": "real",
    "char *": "text",
    "jobject": "object",
    "jthreadGroup": "object",
    "jclass": "class",
    "jthread": "thread",
    "jmethodID": "method",
    "jvmtiFrameInfo": "frame",
    "jvmtiEventMode": "mode",
    "jvmtiPhase": "phase",
    "jvmtiEvent": "event_type",
    "jvmtiCapabilities": "capabilities",
    "jvmtiThreadInfo": "thread_info",
    "void *": "pointer",
    "jrawMonitorID": "pointer",
    "jfieldID": "pointer",
}
NUMBERS = "char jint jlong jlocation jvmtiError jvmtiHeapObjectFilter jvmtiVerboseFlag"
PRINTERS |= {name: "number" for name in [*NUMBERS.split(), "jvmtiJlocationFormat"]}
# Pointers that lack a const, although nothing is written through them.
INPUTS = ["unsigned char *mem", "char **prefixes", "void *address"]
# The arrays that the agent passes in, each with its length. Those that the JVM allocates are in
# facts.txt.
LENGTHS = {
    "classes": "class_count",
    "except_list": "except_count",
    "frame_buffer": "*count",
    "prefixes": "prefix_count",
    "request_list": "request_count",
    "results": "request_count",
    "tags": "tag_count",
    "thread_list": "thread_count",
}


def plain(c_type: str) -> str:
    return c_type.removeprefix("const ").strip()


def pointee(c_type: str) -> str:
    return plain(c_type).removesuffix("*").strip()


def is_result(parameter: Parameter) -> bool:
    """Does a function write through this parameter?"""
    is_pointer = parameter.type.endswith("*") and not parameter.type.startswith("const ")
    return is_pointer and str(parameter) not in INPUTS


def show(name: str, c_type: str, value: str) -> str:
    if c_type in PRINTERS:
        return f"trace_{PRINTERS[c_type]}(&trace, {name}, {value});"
    if c_type.endswith("*"):
        return f"trace_pointer(&trace, {name}, {value});"
    return f'trace_words(&trace, {name}, "{{...}}");'


def show_array(name: str, item_type: str, array: str, length: str) -> str:
    if item_type not in PRINTERS:
        return f'trace_words(&trace, "{name}", "[...]");'
    return (
        f'for (int i = 0, n = trace_array(&trace, "{name}", {array} ? {length} : 0); i < n; i++) '
        f"{{ {show('NULL', item_type, f'{array}[i]')} }} trace_array_end(&trace, {length});"
    )


def show_argument(entry: Entry, parameter: Parameter) -> str:
    c_type, name = plain(parameter.type), parameter.name
    if c_type == "jfieldID":
        klass = entry.of_type("jclass")
        known = klass if entry.kind == "event" else f"is_allowed ? {klass} : NULL"
        return f'trace_field(&trace, "{name}", {known}, {name});'
    if entry.name == "Deallocate":
        return f'blocks_trace(&trace, "{name}", {name});'
    if c_type == "jvmtiEventCallbacks *":
        return f'trace_callbacks(&trace, "{name}", {name}, size_of_callbacks);'
    if c_type == "jvmtiCapabilities *":
        return f'if ({name}) trace_capabilities(&trace, "{name}", *{name});'
    if name in LENGTHS:
        return show_array(name, pointee(c_type), name, LENGTHS[name])
    if c_type.endswith(("Callback", "Function", "ExtensionEvent")):
        return show(f'"{name}"', "void *", f"(void *){name}")
    return show(f'"{name}"', c_type, name)


def show_result(entry: Entry, parameter: Parameter) -> str:
    c_type, name = pointee(parameter.type), parameter.name
    allocated = [each for each in entry.facts.get("allocates", []) if each.startswith(f"{name}[")]
    length = allocated[0].partition("[")[2].partition("]")[0] if allocated else ""
    if length and c_type != "unsigned char *":
        shown = show_array(name, pointee(c_type), f"(*{name})", length_of(entry, length))
    elif name in LENGTHS:
        shown = show_array(name, c_type, name, LENGTHS[name])
    else:
        shown = show(f'"{name}"', c_type, f"*{name}")
    return f"if ({name}) {{ {shown} }}"


def length_of(entry: Entry, name: str) -> str:
    """The value of a parameter that is a length, whether the agent or the JVM gives it."""
    return f"*{name}" if Parameter("jint *", name) in entry.parameters else name


def arguments(entry: Entry) -> list[str]:
    return [show_argument(entry, p) for p in entry.parameters if not is_result(p)]


def results(entry: Entry) -> list[str]:
    return [show_result(entry, p) for p in entry.parameters if is_result(p)]
