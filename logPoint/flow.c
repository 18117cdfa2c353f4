/* Follows the jumps in a method's bytecode. */
#include "code.h"

enum {
    NORMAL = 1,   /* a call can get here without an exception */
    RESUMING = 2, /* not NORMAL, but a resumed coroutine can get here */
    HANDLING = 4, /* neither of those */
    HANDLER = 8,  /* the first instruction of a part that is HANDLING */
    ENTRY = 16,   /* an entry of the line in question, at which a search stops */
    SEEN = 32,    /* the search in progress has been here */
};

/* One search: gives `mark` to each instruction that it comes to and that has none of `stop`. */
struct search {
    struct flow *flow;
    uint8_t mark, stop;
    size_t pending;
};

static void come_to(struct search *search, uint32_t bci)
{
    struct flow *flow = search->flow;
    if (bci >= flow->method->code.left || flow->marks[bci] & search->stop)
        return;
    flow->marks[bci] |= search->mark;
    flow->pending[search->pending++] = bci;
}

static void go_past(struct search *search, uint32_t bci)
{
    const struct flow *flow = search->flow;
    struct instruction instruction;
    if (!cf_decode(&flow->method->code, bci, &instruction))
        return;
    if (flow->start && bci == flow->state_switch && search->mark != RESUMING) {
        come_to(search, flow->start);
        return;
    }
    for (uint32_t jump = 0; jump < instruction.jump_count; jump++)
        come_to(search, cf_jump_target(&instruction, jump));
    if (op_falls_through(instruction.opcode))
        come_to(search, bci + instruction.size);
}

static void run(struct search *search)
{
    while (search->pending > 0)
        go_past(search, search->flow->pending[--search->pending]);
}

/* Kotlin calls a suspend function anew each time it is resumed. A switch on the field `label` then
 * jumps to where the function was suspended, and its case 0 is the start of a real call. */
static void find_state_switch(struct flow *flow)
{
    const struct loaded_method *method = flow->method;
    if (!strstr(method->descriptor, "Lkotlin/coroutines/Continuation;)") &&
        strcmp(method->name, "invokeSuspend") != 0)
        return;
    bool has_label = false;
    for (struct instruction at = {0}; loaded_next_instruction(method, &at);) {
        if (at.opcode == OP_TABLESWITCH && has_label) {
            flow->state_switch = at.bci;
            flow->start = cf_jump_target(&at, 1);
            return;
        }
        has_label =
            at.opcode == OP_GETFIELD && strcmp(loaded_member_of(method, &at).name, "label") == 0;
    }
}

bool flow_init(struct flow *flow, const struct loaded_method *method)
{
    size_t size = method->code.left;
    if (size == 0)
        return false;
    *flow = (struct flow){.method = method,
                          .marks = agent_calloc(size, 1),
                          .pending = agent_calloc(size, sizeof *flow->pending)};
    if (!flow->marks || !flow->pending) {
        flow_finish(flow);
        return false;
    }
    find_state_switch(flow);
    struct search normal = {flow, NORMAL, NORMAL, 0};
    come_to(&normal, 0);
    run(&normal);
    if (flow->start) {
        struct search resuming = {flow, RESUMING, NORMAL | RESUMING, 0};
        go_past(&resuming, flow->state_switch);
        run(&resuming);
    }
    /* JVMTI does not give the table of exception handlers. So all code that the searches above have
     * not reached counts as handlers. */
    struct search handling = {flow, HANDLING, NORMAL | RESUMING | HANDLING, 0};
    for (struct instruction at = {0}; loaded_next_instruction(method, &at);) {
        if (flow->marks[at.bci] == 0) {
            flow->marks[at.bci] = HANDLER;
            come_to(&handling, at.bci);
            run(&handling);
        }
    }
    return true;
}

void flow_finish(struct flow *flow)
{
    free(flow->marks);
    free(flow->pending);
}

bool is_for_resuming(const struct flow *flow, jlocation location)
{
    return flow->marks[location] & RESUMING;
}

/* An entry starts a run if the code can get there without passing another entry of the line: from
 * the method's start, or from this same entry, as in a loop. The copy of a finally block that is in
 * a handler is judged from the handlers. */
static bool starts_run(struct flow *flow, uint32_t entry)
{
    struct search search = {flow, SEEN, SEEN | ENTRY, 0};
    bool is_normal = flow->marks[entry] & NORMAL;
    for (size_t bci = 0; bci < flow->method->code.left; bci++) {
        flow->marks[bci] &= ~SEEN;
        if (is_normal ? bci == 0 : flow->marks[bci] & HANDLER)
            come_to(&search, (uint32_t)bci);
    }
    go_past(&search, entry);
    run(&search);
    return flow->marks[entry] & SEEN;
}

size_t keep_line_starts(struct flow *flow, jlocation *entries, size_t count)
{
    size_t size = flow->method->code.left, kept = 0;
    for (size_t i = 0; i < count; i++) {
        jlocation entry = entries[i] < flow->start ? flow->start : entries[i];
        if (entry < (jlocation)size && !is_for_resuming(flow, entry))
            flow->marks[entry] |= ENTRY;
    }
    /* From the last to the first, so that of several entries in one loop the first one stays. */
    for (size_t bci = size; bci-- > 0;) {
        if (flow->marks[bci] & ENTRY) {
            flow->marks[bci] &= ~ENTRY;
            if (starts_run(flow, (uint32_t)bci))
                flow->marks[bci] |= ENTRY;
        }
    }
    for (size_t bci = 0; bci < size; bci++) {
        if (flow->marks[bci] & ENTRY)
            entries[kept++] = (jlocation)bci;
        flow->marks[bci] &= ~ENTRY;
    }
    return kept;
}
