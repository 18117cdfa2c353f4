/* A stub is machine code that the JVM makes and that is no Java method: it copies an array,
 * computes a hash or dispatches a virtual call. Stubs are few and stay for good, so they go in an
 * array that only grows, which a signal handler can read. Compiled methods come and go, and are in
 * a tree. */
#include "code.h"

#include <search.h>
#include <stdlib.h>

enum {
    MOST_STUBS = 16384
};

struct range {
    uintptr_t start, end;
};

struct stub {
    struct range range;
    char *name;
};

struct method_code {
    struct range range; /* first, so that the two convert */
    struct compiled_method method;
};

/* Guards the tree, and all writing. Its holder never calls the JVM. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static void *methods; /* a tree of struct method_code */
static struct stub stubs[MOST_STUBS];
static _Atomic size_t stub_count;
static _Atomic uintptr_t lowest = UINTPTR_MAX, highest;
static _Atomic pthread_t replaying_thread; /* or 0 */

/* Ranges that overlap are equal. */
static int by_address(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return a->end <= b->start ? -1 : b->end <= a->start;
}

static struct range range_of(const void *address, jint size)
{
    return (struct range){(uintptr_t)address, (uintptr_t)address + (uintptr_t)size};
}

static void widen_area(struct range range)
{
    if (range.start < lowest)
        lowest = range.start;
    if (range.end > highest)
        highest = range.end;
}

static void remove_methods(struct range range)
{
    for (struct method_code **node; (node = tfind(&range, &methods, by_address));) {
        struct method_code *code = *node;
        tdelete(code, &methods, by_address);
        free(code);
    }
}

/* While this event is enabled, the JIT also records the method and line of every instruction, and
 * not only of the safepoints, as it does with -XX:+DebugNonSafepoints. */
void JNICALL code_on_method_load(jvmtiEnv *jvmti, jmethodID method, jint size, const void *address,
                                 jint map_length, const jvmtiAddrLocationMap *map,
                                 const void *compile_info)
{
    if (size <= 0 || !agent_enter())
        return;
    struct method_code *code = agent_calloc(1, sizeof *code);
    if (code) {
        bool is_older = pthread_equal(pthread_self(), replaying_thread);
        *code = (struct method_code){range_of(address, size), {method, is_older}};
        agent_lock(&lock);
        widen_area(code->range);
        remove_methods(code->range);
        if (!tsearch(code, &methods, by_address))
            free(code);
        agent_unlock(&lock);
    }
    agent_leave();
}

void JNICALL code_on_method_unload(jvmtiEnv *jvmti, jmethodID method, const void *address)
{
    if (!agent_enter())
        return;
    agent_lock(&lock);
    remove_methods(range_of(address, 1));
    agent_unlock(&lock);
    agent_leave();
}

/* The interpreter, and the adapters between it and compiled code, are generated code too. Nothing
 * calls them as a subroutine, so they do not count as stubs. */
static bool is_subroutine(const char *name)
{
    return strcmp(name, "Interpreter") != 0 && !agent_starts_with(name, "I2C/C2I");
}

void JNICALL code_on_stub(jvmtiEnv *jvmti, const char *name, const void *address, jint size)
{
    if (!agent_enter())
        return;
    agent_lock(&lock);
    widen_area(range_of(address, size));
    if (is_subroutine(name) && stub_count < MOST_STUBS) {
        struct agent_text label = {0};
        agent_appendf(&label, "[%s]", name);
        stubs[stub_count] = (struct stub){range_of(address, size), label.bytes};
        stub_count++;
    }
    agent_unlock(&lock);
    agent_leave();
}

/* GenerateEvents calls the callbacks on the caller's own thread. */
bool code_replay(jvmtiEnv *jvmti)
{
    replaying_thread = pthread_self();
    bool ok = AGENT_OK((*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED)) &&
              AGENT_OK((*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD));
    replaying_thread = 0;
    return ok;
}

void code_forget(void)
{
    tdestroy(methods, free);
    methods = NULL;
    while (stub_count > 0)
        free(stubs[--stub_count].name);
}

struct compiled_method code_method_at(uintptr_t address)
{
    agent_lock(&lock);
    struct method_code **node = tfind(&(struct range){address, address + 1}, &methods, by_address);
    struct compiled_method method = node ? (*node)->method : (struct compiled_method){0};
    agent_unlock(&lock);
    return method;
}

bool code_is_generated(uintptr_t address)
{
    return lowest <= address && address < highest;
}

/* The JVM also reports the blocks that hold its stubs, so the smallest range is the one wanted. */
const char *code_stub_at(uintptr_t address)
{
    if (!code_is_generated(address))
        return NULL;
    const char *name = NULL;
    uintptr_t smallest = UINTPTR_MAX;
    for (size_t i = 0, count = stub_count; i < count; i++) {
        struct range range = stubs[i].range;
        if (range.start <= address && address < range.end && range.end - range.start < smallest) {
            smallest = range.end - range.start;
            name = stubs[i].name;
        }
    }
    return name;
}
