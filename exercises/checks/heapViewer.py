from exercises.lab import Lab


def check_1(lab: Lab) -> None:
    """on_object gets an array's `length`, and -1 for any other object. `size` is in bytes."""
    length = lab.number(500_000, 900_000)
    lab.run("", "Heap", length, 1, 1, lab.word(), 1).has(f"The longest array has {length} elements")


def check_2(lab: Lab) -> None:
    """jvmtiHeapCallbacks has a string_primitive_value_callback. Its text is of jchars, with no
    zero at the end: compare the lengths first."""
    word, copies = lab.word(), lab.number(10, 500)
    output = lab.run(f"text={word}", "Heap", 1, 1, 1, word[::-1], copies)
    output.has(f"{copies} strings are {word}")


def check_3(lab: Lab) -> None:
    """FollowReferences calls back once for each reference. Tag an object when you first meet it,
    in an environment of your own from agent_tag_env."""
    items, times = lab.number(100, 900), lab.number(2, 9)
    output = lab.run("references=LHeap$Item;", "Heap", 1, items, times, lab.word(), 1)
    output.has(f"{items * times} references to {items} objects")
