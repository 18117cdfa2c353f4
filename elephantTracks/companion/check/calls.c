#include <stdlib.h>

#include "replay.h"

static void push(struct object *thread, struct frame frame)
{
    if (!thread->stack)
        thread->stack = needed(calloc(1, sizeof *thread->stack));
    struct stack *stack = thread->stack;
    stack->frames = reach(stack->frames, &stack->capacity, stack->depth, sizeof frame);
    stack->frames[stack->depth++] = frame;
    if (frame.receiver)
        frame.receiver->open_frames++;
}

static void check_method(struct frame frame)
{
    const struct method *method = program_find(&replay.program->methods, frame.method);
    REQUIRE(method, 6, "method " ID " is not in the names file", frame.method);
    REQUIRE(method->is_static == !frame.receiver, 6, "method " ID " is %s", frame.method,
            frame.receiver ? "static, but has a receiver" : "not static, but has no receiver");
}

void check_tick(const struct record *record)
{
    replay.now++;
    struct frame frame = {record->call.method, named(record->call.receiver)};
    if (record->count == 4)
        named(record->call.exception);
    struct object *thread = stamped(record->numbers[record->count - 1]);
    REQUIRE(thread, 5, "%c has no thread", record->letter);

    const struct frame *top = top_frame(thread);
    if (record->letter == 'M' || !top) { /* or else the frame was open when tracing began */
        check_method(frame);
        if (record->letter == 'M')
            push(thread, frame);
        return;
    }
    REQUIRE(top->method == frame.method && top->receiver == frame.receiver, 5,
            "the thread's top frame has method " ID " and receiver " ID, top->method,
            top->receiver ? top->receiver->living.id : 0);
    if (record->letter == 'E' || record->letter == 'X') {
        thread->stack->depth--;
        if (frame.receiver)
            frame.receiver->open_frames--;
    }
}
