#include "recorder.h"

jvmtiEnv *jvmti;
struct totals totals;
struct shadow_heap shadows;
bool is_recording, is_cut_short;

void recorder_cut_short(void)
{
    if (is_recording)
        agent_warn("tracing stops here; the program runs on");
    is_recording = false;
    is_cut_short = true;
}

void *recorder_needs(void *memory)
{
    if (!memory) {
        agent_out_of_memory();
        recorder_cut_short();
    }
    return memory;
}

bool recorder_grow(void *items, size_t *capacity, size_t item_size)
{
    return agent_grow(items, capacity, *capacity + 1, item_size) || recorder_needs(NULL);
}

jint identity_hash(jobject real)
{
    jint hash = 0;
    if (real)
        AGENT_OK((*jvmti)->GetObjectHashCode(jvmti, real, &hash));
    return hash;
}
