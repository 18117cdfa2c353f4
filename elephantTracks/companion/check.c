/* Replays a canonical trace, and stops at the first line that breaks one of the properties which
 * docs/trace-format.md numbers. It shares no code with the agent, so it is a second opinion. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "etrace.h"
#include "living.h"

#define ID "%" PRIx64
#define REQUIRE(condition, property, ...)                                                          \
    ((condition) ? (void)0 : reject(trace->path, trace->line, property, __VA_ARGS__))

enum {
    ALIGNMENT = 8,
    IDS_PER_PAGE = 1 << 15,
};

struct extent {
    uint64_t length, size;
};

struct type {
    struct class *class;
    bool varies;            /* objects of this name need not have one size */
    struct extent *extents; /* those seen so far, by ascending length */
    size_t extent_count, extent_capacity;
};

struct frame {
    uint64_t method;
    struct object *receiver;
};

struct stack {
    size_t depth, capacity;
    struct frame *frames;
};

struct object {
    struct living living;
    struct type *type;
    uint64_t length;
    uint64_t stamp;
    uint64_t death_line; /* 0 until its D */
    uint32_t referrers, open_frames;
    struct object **slots;
    size_t slot_count;
    struct stack *stack; /* of a thread */
};

static struct reader *trace;
static struct program *program;
static struct living_table living;
static struct agent_table types, pages, statics;
static uint64_t now;
static bool has_begun, has_uses;
static uint64_t misplaced_line; /* the first D that uses do not account for */

/* The run of D records that is being read. */
static struct object **dying;
static size_t dying_count, dying_capacity;

static struct {
    uint64_t records, objects, deaths;
} totals;

/* The byte that holds the bit which tells whether an id was ever allocated. */
static uint8_t *history(uint64_t id)
{
    uint64_t number = id / IDS_PER_PAGE;
    uint8_t *page = needed(agent_table_put(&pages, &number, sizeof number, IDS_PER_PAGE / 8));
    return &page[id % IDS_PER_PAGE / 8];
}

static bool was_allocated(uint64_t id)
{
    return *history(id) >> id % 8 & 1;
}

/* The object that a column names; NULL for 0. */
static struct object *named(uint64_t id)
{
    struct object *object = id ? living_find(&living, id) : NULL;
    if (id && !object) {
        REQUIRE(was_allocated(id), 2, "object " ID " has not been allocated", id);
        REQUIRE(false, 3, "object " ID " is named after its death", id);
    }
    return object;
}

static struct object *stamped(uint64_t id)
{
    struct object *object = named(id);
    if (object)
        object->stamp = now;
    return object;
}

static struct frame *top_frame(const struct object *thread)
{
    const struct stack *stack = thread ? thread->stack : NULL;
    return stack && stack->depth > 0 ? &stack->frames[stack->depth - 1] : NULL;
}

static struct type *type_of(const char *descriptor)
{
    struct type *type =
        needed(agent_table_put(&types, descriptor, strlen(descriptor), sizeof *type));
    if (type->extent_count == 0) {
        type->class = program_class_of(program, descriptor);
        type->varies = (type->class && type->class->namesake) ||
                       strcmp(descriptor, "Ljava/lang/Class;") == 0 ||
                       strcmp(descriptor, "Ljdk/internal/vm/StackChunk;") == 0;
    }
    return type;
}

static void check_size(struct type *type, struct extent extent)
{
    REQUIRE(extent.size > 0 && extent.size % ALIGNMENT == 0, 4,
            "the size is not a positive multiple of %d", ALIGNMENT);
    size_t low = 0, count = type->extent_count;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (type->extents[middle].length < extent.length)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < count && type->extents[low].length == extent.length) {
        REQUIRE(type->varies || type->extents[low].size == extent.size, 4,
                "an earlier object of this type and length has the size " ID,
                type->extents[low].size);
        return;
    }
    REQUIRE((low == 0 || type->extents[low - 1].size <= extent.size) &&
                (low == count || extent.size <= type->extents[low].size),
            4, "of two arrays of this type, the longer is the smaller");
    type->extents = reach(type->extents, &type->extent_capacity, count, sizeof extent);
    memmove(type->extents + low + 1, type->extents + low, (count - low) * sizeof extent);
    type->extents[low] = extent;
    type->extent_count++;
}

static void check_site(const struct record *record, const struct object *thread)
{
    uint64_t id = record->made.site;
    if (record->letter != 'N' && record->letter != 'A') {
        REQUIRE(id == 0, 6, "%c has a site", record->letter);
        return;
    }
    const struct site *site = program_find(&program->sites, id);
    const struct frame *frame = top_frame(thread);
    REQUIRE(site, 6, "site " ID " is not in the names file", id);
    REQUIRE(!frame || frame->method == site->method, 6,
            "site " ID " is not in the thread's top method", id);
    REQUIRE((record->letter == 'A') == (site->dimensions > 0) && site_makes(site, record->type), 6,
            "site " ID " does not allocate this type", id);
}

static void check_allocation(const struct record *record)
{
    uint64_t id = record->made.id;
    REQUIRE(id != 0, 2, "0 is null, and cannot be allocated");
    REQUIRE(!was_allocated(id), 2, "object " ID " is allocated twice", id);
    REQUIRE(record->letter != 'I' || !has_begun, 4, "I follows a record of another kind");
    const struct object *thread = stamped(record->made.thread);
    struct type *type = type_of(record->type);
    check_size(type, (struct extent){record->made.length, record->made.size});
    check_site(record, thread);

    struct object *object = needed(malloc(sizeof *object));
    *object = (struct object){{.id = id}, type, record->made.length, .stamp = now};
    living_add(&living, &object->living);
    *history(id) |= 1 << id % 8;
    totals.objects++;
}

static bool has_field(const struct type *type, const struct field *field)
{
    for (const struct class *class = type->class; class; class = class->namesake) {
        for (const struct class *above = class; above; above = above->super) {
            if (above == field->owner)
                return true;
        }
    }
    return false;
}

static struct object **slot_at(struct object *holder, uint64_t index)
{
    holder->slots = reach(holder->slots, &holder->slot_count, index, sizeof(void *));
    return &holder->slots[index];
}

static struct object **element_slot(struct object *array, uint64_t index)
{
    const char *descriptor = agent_table_key(array->type);
    REQUIRE(descriptor[1] == 'L' || descriptor[1] == '[', 7, "the array holds no references");
    REQUIRE(index < array->length && index <= INT32_MAX, 7,
            "index " ID " is not below the array's length", index);
    return slot_at(array, index);
}

static struct object **field_slot(struct object *holder, uint64_t id, struct object *target)
{
    const struct field *field = program_find(&program->fields, id);
    REQUIRE(field, 6, "field " ID " is not in the names file", id);
    REQUIRE(field->is_reference, 7, "field " ID " holds no reference", id);
    REQUIRE(field->is_static == !holder, 7, "field " ID " is %s", id,
            holder ? "static, but has an object" : "not static, but has no object");
    if (!holder)
        return needed(agent_table_put(&statics, &id, sizeof id, sizeof(void *)));

    REQUIRE(has_field(holder->type, field), 7, "the object's class has no field " ID, id);
    if (field->is_referent && target)
        target->stamp = now;
    uint64_t index = field->slot;
    for (const struct class *above = field->owner->super; above; above = above->super)
        index += above->references;
    return slot_at(holder, index);
}

static void check_store(const struct record *record)
{
    REQUIRE(record->count == 5, 1, "U has no field column: trace with showFields=T:whichRecs=-RC");
    struct object *old = stamped(record->store.old), *holder = stamped(record->store.holder);
    struct object *target = named(record->store.target);
    stamped(record->store.thread);
    bool is_array = holder && *(const char *)agent_table_key(holder->type) == '[';
    struct object **slot = is_array ? element_slot(holder, record->store.field)
                                    : field_slot(holder, record->store.field, target);
    REQUIRE(*slot == old, 8, "the slot holds " ID ", not " ID, *slot ? (*slot)->living.id : 0,
            record->store.old);
    *slot = target;
    if (old)
        old->referrers--;
    if (target)
        target->referrers++;
}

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
    const struct method *method = program_find(&program->methods, frame.method);
    REQUIRE(method, 6, "method " ID " is not in the names file", frame.method);
    REQUIRE(method->is_static == !frame.receiver, 6, "method " ID " is %s", frame.method,
            frame.receiver ? "static, but has a receiver" : "not static, but has no receiver");
}

static void check_tick(const struct record *record)
{
    now++;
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

static void check_placement(void)
{
    if (has_uses && misplaced_line)
        reject(trace->path, misplaced_line, 12,
               "the object's last use, and its last holder's death, were at an earlier time");
}

static void check_use(const struct record *record)
{
    has_uses = true;
    check_placement();
    stamped(record->numbers[0]);
    stamped(record->numbers[1]);
}

static void check_death(const struct record *record)
{
    uint64_t id = record->numbers[0], thread = record->numbers[1];
    struct object *object = living_find(&living, id);
    REQUIRE(object && !object->death_line, 2, "object " ID " %s", id,
            was_allocated(id) ? "dies twice" : "has not been allocated");
    REQUIRE(!thread || living_find(&living, thread) || was_allocated(thread), 2,
            "thread " ID " has not been allocated", thread);
    REQUIRE(object->open_frames == 0, 10, "object " ID " is the receiver of an open frame", id);
    object->death_line = trace->line;
    dying = reach(dying, &dying_capacity, dying_count, sizeof(void *));
    dying[dying_count++] = object;
    totals.deaths++;
}

/* Whatever a dying object with the present stamp refers to was reachable until now. */
static void pass_stamps_on(void)
{
    static struct object **stack;
    static size_t capacity;
    stack = reach(stack, &capacity, dying_count, sizeof(void *));
    size_t depth = 0;
    for (size_t i = 0; i < dying_count; i++) {
        if (dying[i]->stamp == now)
            stack[depth++] = dying[i];
    }
    while (depth > 0) {
        const struct object *holder = stack[--depth];
        for (size_t slot = 0; slot < holder->slot_count; slot++) {
            struct object *target = holder->slots[slot];
            if (target && target->death_line && target->stamp != now) {
                target->stamp = now;
                stack[depth++] = target;
            }
        }
    }
}

static void forget(struct object *object)
{
    living_remove(&living, &object->living);
    if (object->stack)
        free(object->stack->frames);
    free(object->stack);
    free(object->slots);
    free(object);
}

static void end_run_of_deaths(void)
{
    pass_stamps_on();
    for (size_t i = 0; i < dying_count; i++) {
        for (size_t slot = 0; slot < dying[i]->slot_count; slot++) {
            if (dying[i]->slots[slot])
                dying[i]->slots[slot]->referrers--;
        }
    }
    for (size_t i = 0; i < dying_count; i++) {
        struct object *object = dying[i];
        if (object->referrers > 0)
            reject(trace->path, object->death_line, 9,
                   "a living object or a static field still refers to object " ID,
                   object->living.id);
        if (object->stamp != now && !misplaced_line)
            misplaced_line = object->death_line;
        check_placement();
        forget(object);
    }
    dying_count = 0;
}

void check(struct reader *reader, struct program *names)
{
    trace = reader;
    program = names;
    for (struct record record; reader_record(trace, &record); totals.records++) {
        if (dying_count > 0 && record.letter != 'D') {
            REQUIRE(record_ticks(&record), 11, "%c follows a D, where only a tick may",
                    record.letter);
            end_run_of_deaths();
        }
        if (record_ticks(&record))
            check_tick(&record);
        else if (record.type)
            check_allocation(&record);
        else if (record.letter == 'U')
            check_store(&record);
        else if (record.letter == 'R')
            check_use(&record);
        else if (record.letter == 'D')
            check_death(&record);
        has_begun |= record.letter != 'I';
    }
    end_run_of_deaths();
    REQUIRE(totals.records > 0, 1, "the trace is empty");
    printf("%s: properties 1 to %d hold: %" PRIu64 " records, %" PRIu64 " objects, %" PRIu64
           " deaths\n",
           trace->path, has_uses ? 12 : 11, totals.records, totals.objects, totals.deaths);
}
