/* The walk is AsyncGetCallTrace's: HotSpot exports that function, but no specification has it. It
 * has four weaknesses, and this file detects each:
 *
 * - It fails in a stub, and while a method builds or leaves its frame.
 * - It cannot make a jmethodID, and so gives NULL for a method that no agent has met.
 * - It gives bci 0 for an instruction of which the JIT has kept no record.
 * - It may stop short and not say so. A virtual thread that has slept has only its innermost frames
 *   on the carrier's stack, and the rest in the heap. */
#include "walk.h"

#include <dlfcn.h>

#include "code.h"
#include "registers.h"

struct call_trace {
    JNIEnv *jni;
    jint count; /* the number of frames; if negative, the reason why there are none */
    struct call_frame *frames;
};

enum {
    NATIVE_BCI = -3,
    UNKNOWN_JAVA_FRAME = -5,
    UNWALKABLE_JAVA_FRAME = -6,
    LARGEST_STUB_FRAME = 2048,
    ROOTS = 1021 /* a prime, to spread addresses */
};

/* These two are set before the first signal. */
static void (*get_call_trace)(struct call_trace *trace, jint depth, const ucontext_t *context);
static jmethodID below_virtual_thread; /* the carrier's innermost method, if the JDK has one */

/* The outermost methods of whole stacks. If two share a place, the later one takes it. */
static _Atomic jmethodID roots[ROOTS];

const char *walk_obstacle(void)
{
    get_call_trace = dlsym(RTLD_DEFAULT, "AsyncGetCallTrace");
    return get_call_trace ? NULL : "AsyncGetCallTrace, which this JVM does not offer";
}

void walk_start(JNIEnv *jni)
{
    jclass continuation = (*jni)->FindClass(jni, "jdk/internal/vm/Continuation");
    if (continuation)
        below_virtual_thread = (*jni)->GetStaticMethodID(jni, continuation, "enterSpecial",
                                                         "(Ljdk/internal/vm/Continuation;ZZ)V");
    (*jni)->ExceptionClear(jni); /* a JDK with no virtual threads */
}

void walk_learn_root(jmethodID method)
{
    roots[(uintptr_t)method % ROOTS] = method;
}

bool walk_is_root(jmethodID method)
{
    return roots[(uintptr_t)method % ROOTS] == method;
}

/* Returns AsyncGetCallTrace's result. A carrier's frames are left out, as JVMTI leaves them out. */
static jint walk_from(struct walk *walk, JNIEnv *jni, const ucontext_t *context)
{
    struct call_trace trace = {jni, 0, walk->frames};
    get_call_trace(&trace, walk->room, context);
    bool has_methods = true;
    jint count = 0;
    for (; count < trace.count; count++) {
        jmethodID method = walk->frames[count].method;
        if (method && method == below_virtual_thread)
            break;
        has_methods &= method != NULL;
    }
    walk->count = count;
    walk->is_virtual = count < trace.count;
    walk->is_whole = count > 0 && has_methods &&
                     (count == walk->room || walk_is_root(walk->frames[count - 1].method));
    return trace.count;
}

/* Walks as if the interrupted code had returned. The registers are a guess, so the result counts
 * only if it leads all the way to a thread's beginning. */
static bool walk_from_caller(struct walk *walk, JNIEnv *jni, const ucontext_t *context,
                             struct registers caller)
{
    if (!code_is_generated(caller.pc))
        return false;
    ucontext_t returned = *context;
    caller.pc--; /* from the return address into the call, which may be of another inlined method */
    set_registers(&returned, caller);
    walk_from(walk, jni, &returned);
    if (!walk->is_whole && !walk->is_virtual)
        walk->count = 0;
    return walk->count > 0;
}

/* Compiled methods keep any value in the frame pointer, but a stub that has a frame points to it.
 */
static bool is_in_stub_with_frame(struct registers now)
{
    return now.fp - now.sp < LARGEST_STUB_FRAME && now.fp % sizeof(void *) == 0 &&
           code_stub_at(now.pc);
}

void walk_stack(struct walk *walk, JNIEnv *jni, const ucontext_t *context)
{
    struct registers now = registers_of(context);
    *walk = (struct walk){walk->frames, walk->room, .address = now.pc, .lacks_top = true};
    if (code_is_generated(now.pc) && is_leaving_frame(context))
        return;
    jint result = walk_from(walk, jni, context);
    walk->lacks_top = result <= 0;
    walk->is_whole = walk->is_whole && walk->frames[0].bci != 0;
    if (result != UNKNOWN_JAVA_FRAME && result != UNWALKABLE_JAVA_FRAME)
        return;
    if (!walk_from_caller(walk, jni, context, caller_without_frame(context)) &&
        is_in_stub_with_frame(now))
        walk_from_caller(walk, jni, context, caller_of_frame(now.fp));
}

void walk_copy_frames(const struct walk *walk, jvmtiFrameInfo *frames)
{
    for (jint i = 0; i < walk->count; i++) {
        struct call_frame frame = walk->frames[i];
        jlocation location = frame.bci == NATIVE_BCI ? -1 : frame.bci < 0 ? 0 : frame.bci;
        frames[i] = (jvmtiFrameInfo){frame.method, location};
    }
}
