#include "places.h"
#include "code.h"
#include "kotlin.h"
#include <stdatomic.h>
#include <stdlib.h>

/* A class that is being searched, and the wish that it is searched for. */
struct search {
    JNIEnv *jni;
    jclass klass;
    struct loaded_class code;
    struct source_map map;
    const struct wish *wish;
    struct places *places;
};

static void add_place(struct search *search, const struct loaded_method *method, jlocation location,
                      enum role role)
{
    struct places *places = search->places;
    struct agent_point *point = search->wish->point;
    if (!agent_grow(&places->items, &places->capacity, places->count + 1, sizeof *places->items))
        return;
    places->items[places->count++] = (struct place){search->wish, method->id, location, role};
    if (point && !point->sites)
        agent_point_add_site(point, search->jni, (struct agent_site){.klass = search->klass});
}

static bool jumps_to(const struct instruction *instruction, uint32_t target)
{
    for (uint32_t jump = 0; jump < instruction->jump_count; jump++) {
        if (cf_jump_target(instruction, jump) == target)
            return true;
    }
    return false;
}

static void add_start(struct search *search, const struct flow *flow)
{
    const struct loaded_method *method = flow->method;
    bool starts_with_loop = false;
    for (struct instruction at = {0}; loaded_next_instruction(method, &at);)
        starts_with_loop |= at.bci >= flow->start && jumps_to(&at, flow->start);
    add_place(search, method, flow->start, starts_with_loop ? LOOP_HEAD : HIT);
    for (struct instruction at = {0}; starts_with_loop && loaded_next_instruction(method, &at);) {
        if (at.bci < flow->start || !jumps_to(&at, flow->start))
            continue;
        if (op_falls_through(at.opcode))
            add_place(search, method, at.bci + at.size, NO_JUMP);
        for (uint32_t jump = 0; jump < at.jump_count; jump++) {
            if (cf_jump_target(&at, jump) != flow->start)
                add_place(search, method, cf_jump_target(&at, jump), NO_JUMP);
        }
    }
    for (struct instruction at = {0}; starts_with_loop && loaded_next_instruction(method, &at);) {
        if (at.bci >= flow->start && jumps_to(&at, flow->start))
            add_place(search, method, at.bci, JUMP_BACK);
    }
}

static void add_returns(struct search *search, const struct loaded_method *method)
{
    for (struct instruction at = {0}; loaded_next_instruction(method, &at);) {
        if (op_is_return(at.opcode))
            add_place(search, method, at.bci, RETURN);
    }
}

/* Compilers of other languages write a method, the front, that only calls the real method, and give
 * both methods the same line. */
static bool is_front_of(const char *front, const char *real)
{
    if (strcmp(real, "invokeStatic") == 0) /* Clojure */
        return strcmp(front, "invoke") == 0 || strcmp(front, "doInvoke") == 0 ||
               strcmp(front, "invokePrim") == 0;
    if (agent_starts_with(real, front) && agent_starts_with(real + strlen(front), "$mc"))
        return true; /* Scala's version of a method for primitive types */
    const char *rest = agent_starts_with(front, real) ? front + strlen(real) : "";
    return strcmp(rest, "$default") == 0 || strcmp(rest, "$") == 0; /* Kotlin; a Scala trait */
}

/* The constructor of an anonymous class or of a closure has the line of the expression that makes
 * the object, and that expression is counted in its own method. */
static bool is_implicit_constructor(const struct search *search, const struct loaded_method *method)
{
    const char *last = strrchr(search->code.name, '$');
    if (*method->name != '<' || !last || !last[1])
        return false;
    for (jint i = 0; i < search->code.method_count; i++) {
        if (strcmp(search->code.methods[i].name, "invokeStatic") == 0 ||
            (strstr(last, "__") && strcmp(search->code.methods[i].name, "invoke") == 0))
            return true; /* a function in Clojure */
    }
    return strspn(last + 1, "0123456789") == strlen(last + 1);
}

/* Is the method's code at this line only a means of getting to the line's real code? */
static bool is_glue(const struct search *search, const struct loaded_method *method, jint line)
{
    if (method->modifiers & JVM_ACC_BRIDGE || loaded_is_forwarder(method))
        return true;
    for (jint i = 0; i < search->code.method_count; i++) {
        const struct loaded_method *other = &search->code.methods[i];
        if (is_front_of(method->name, other->name) && has_line(other, line))
            return true;
    }
    return is_implicit_constructor(search, method) &&
           agent_line_at(method->lines, method->line_count, 0) == line;
}

/* The name of the inline function whose copy a variable marks, or NULL. */
static const char *marked_function(const jvmtiLocalVariableEntry *variable)
{
    size_t size = strlen(INLINE_MARKER);
    return strncmp(variable->name, INLINE_MARKER, size) == 0 ? variable->name + size : NULL;
}

/* The instruction that sets a marker, just before its range. It runs once for each call, even if
 * the function starts with a loop. -1 if the range goes on with a copy that a suspension has cut.
 */
static jlocation start_of_copy(const struct flow *flow, const jvmtiLocalVariableEntry *marker)
{
    for (struct instruction at = {0}; loaded_next_instruction(flow->method, &at);) {
        if (at.bci + at.size == marker->start_location && op_is_local_store(at.opcode) &&
            cf_local(&at) == (uint32_t)marker->slot && !is_for_resuming(flow, at.bci))
            return at.bci;
    }
    return -1;
}

/* The start of the last inlined copy that begins before a location and is still going on there. */
static jlocation copy_at(const struct flow *flow, jlocation location)
{
    const jvmtiLocalVariableEntry *first = flow->method->variables;
    const jvmtiLocalVariableEntry *inner = NULL, *end = first + flow->method->variable_count;
    for (const jvmtiLocalVariableEntry *v = first; v != end; v++) {
        if (marked_function(v) && location >= v->start_location &&
            location < v->start_location + v->length && (!inner || v->slot > inner->slot))
            inner = v;
    }
    jlocation latest = -1;
    for (const jvmtiLocalVariableEntry *v = first; inner && v != end; v++) {
        bool is_same = v->slot == inner->slot && strcmp(v->name, inner->name) == 0;
        jlocation start = is_same ? start_of_copy(flow, v) : -1;
        if (start <= location && start > latest)
            latest = start;
    }
    return latest;
}

static void add_inlined_starts(struct search *search, const struct flow *flow)
{
    const struct loaded_method *method = flow->method;
    struct agent_point *point = search->wish->point;
    size_t size = strcspn(point->member, "(");
    for (jint i = 0; i < method->variable_count; i++) {
        const jvmtiLocalVariableEntry *marker = &method->variables[i];
        const char *name = marked_function(marker);
        if (!name || strlen(name) != size || strncmp(name, point->member, size) != 0)
            continue;
        jint line = agent_line_at(method->lines, method->line_count, marker->start_location);
        struct source_line source = source_of(&search->map, line);
        jlocation start = start_of_copy(flow, marker);
        /* The function's own method has a marker too, but keeps its line numbers. */
        if (start < 0 || !source.class_name || source.line == line ||
            !agent_point_names(point, source.class_name))
            continue;
        if (point->member[size])
            agent_point_misses(point, "calls that Kotlin has inlined, which have no descriptor");
        else
            add_place(search, method, start, HIT);
    }
}

/* Keeps the nearest line that has code. Of two that are as near it keeps the later one, which is
 * where the program goes next. */
static void offer_line(struct agent_point *point, int32_t line)
{
    int32_t best = point->nearest_line;
    while ((!best || 2 * abs(line - point->line) - (line > best) < 2 * abs(best - point->line)) &&
           !atomic_compare_exchange_strong(&point->nearest_line, &best, line))
        continue;
}

static bool is_wanted_line(const struct search *search, jint number)
{
    struct agent_point *point = search->wish->point;
    struct source_line source = {search->code.name, number};
    if (search->map.count)
        source = source_of(&search->map, number);
    if (!source.class_name || !agent_point_names(point, source.class_name))
        return false;
    if (source.line != point->line)
        offer_line(point, source.line);
    return source.line == point->line;
}

/* A line can begin at several places in a method: a finally block is copied to every way out, and
 * an inline function to every call. Each inlined copy is judged by itself. */
static void add_line_starts(struct search *search, struct flow *flow)
{
    enum {
        OWN_CODE = -1,
        DONE = -2
    };
    const struct loaded_method *method = flow->method;
    jint count = method->line_count, line = search->wish->point->line;
    jlocation *copies = agent_calloc(2 * (size_t)count + 1, sizeof *copies);
    if (!copies)
        return;
    jlocation *entries = copies + count;
    for (jint i = 0; i < count; i++) {
        const jvmtiLineNumberEntry *entry = &method->lines[i];
        if (!is_wanted_line(search, entry->line_number) ||
            is_glue(search, method, entry->line_number))
            copies[i] = DONE;
        else if (entry->line_number == line || method->variable_count == 0)
            copies[i] = OWN_CODE;
        else
            copies[i] = copy_at(flow, entry->start_location);
    }
    for (jint i = 0; i < count; i++) {
        jlocation copy = copies[i];
        size_t size = 0;
        for (jint k = i; copy != DONE && k < count; k++) {
            if (copies[k] == copy) {
                entries[size++] = method->lines[k].start_location;
                copies[k] = DONE;
            }
        }
        size = size ? keep_line_starts(flow, entries, size) : 0;
        while (size > 0)
            add_place(search, method, entries[--size], HIT);
    }
    free(copies);
}

static void search_method(struct search *search, const struct loaded_method *method)
{
    const struct wish *wish = search->wish;
    struct flow flow;
    if ((wish->method && wish->method != method->id) || !flow_init(&flow, method))
        return;
    if (!wish->point)
        add_returns(search, method);
    else if (wish->method)
        add_start(search, &flow);
    else if (wish->point->line)
        add_line_starts(search, &flow);
    else
        add_inlined_starts(search, &flow);
    flow_finish(&flow);
}

void find_places(struct places *places, jvmtiEnv *jvmti, JNIEnv *jni, jclass klass,
                 const struct wish *wishes)
{
    struct search search = {jni, klass, .places = places};
    loaded_class_init(&search.code, jvmti, klass);
    source_map_init(&search.map, jvmti, klass);
    for (search.wish = wishes; search.wish; search.wish = search.wish->next) {
        for (jint i = 0; i < search.code.method_count; i++)
            search_method(&search, &search.code.methods[i]);
    }
    source_map_finish(&search.map, jvmti);
    loaded_class_finish(&search.code, jvmti);
}
