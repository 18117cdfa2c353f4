/* What the record of an event shows of its thread: the name and the stack. */
#include <stdlib.h>

#include "agent_points.h"
#include "jvm/internal.h"
#include "profile/internal.h"

void agent_write_thread_at(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, jthread thread,
                           const jvmtiFrameInfo *raw, jint count, jint depth)
{
    struct agent_frame *frames = agent_calloc(depth, sizeof *frames);
    if (!frames)
        count = 0;
    struct agent_stack stack = {.frames = frames,
                                .remark = count > depth ? AGENT_CUT_REMARK : NULL};
    stack.depth = agent_name_frames(jvmti, jni, raw, count > depth ? depth : count, frames);
    char *name = agent_thread_name(jvmti, jni, thread);
    agent_write_cells(
        out, " in thread \"{thread}\"\n{stack}",
        (struct agent_cell[]){AGENT_STRING("thread", name), AGENT_STACK(&stack), {0}});
    free(name);
    free(frames);
}

void agent_write_thread_here(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, jthread thread,
                             jint depth)
{
    jvmtiFrameInfo raw[AGENT_MAX_DEPTH + 1]; /* one more tells that the stack was cut */
    jint count;
    if (!AGENT_OK((*jvmti)->GetStackTrace(jvmti, NULL, 0, depth + 1, raw, &count)))
        count = 0;
    agent_write_thread_at(out, jvmti, jni, thread, raw, count, depth);
}
