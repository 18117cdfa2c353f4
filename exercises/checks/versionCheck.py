from exercises.lab import Lab


def check_1(lab: Lab) -> None:
    """GetSystemProperty answers JVMTI_ERROR_NOT_AVAILABLE for a property that is not set. That is
    no failure, so keep it from AGENT_OK."""
    name, value = lab.word(), lab.word()
    lab.run(f"property={name}", f"-D{name}={value}", "Parts").has(f"{name} is {value}")
    lab.run(f"property={name}", "Parts").has(f"{name} is not set")


def check_2(lab: Lab) -> None:
    """Add it in `setup`, while the OnLoad phase lasts. Set one bit alone: capabilities.c shows
    where the bit with a given number lies."""
    kinds = ["method_entry", "method_exit", "single_step", "frame_pop", "exception"]
    taken, other = [f"can_generate_{kind}_events" for kind in lab.random.sample(kinds, 2)]
    output = lab.run(f"capabilities,take={taken}", "Parts")
    output.has(f"yes    yes    {taken}")
    output.has(f"yes    no     {other}")


def check_3(lab: Lab) -> None:
    """Each GetEnv makes a new environment. Ask in two, and dispose of both, or else the list
    that follows lacks what they hold."""
    shared = lab.random.choice(["can_tag_objects", "can_get_bytecodes", "can_get_line_numbers"])
    gone = lab.random.choice(["can_generate_frame_pop_events", "can_access_local_variables"])
    for name, answer in (shared, "many"), (gone, "none"), ("can_suspend", "one"):
        output = lab.run(f"capabilities,share={name}", "Parts")
        output.has(f"{name} is for {answer}")
        output.has("yes    yes    can_suspend")
