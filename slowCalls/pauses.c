#include "pauses.h"

enum {
    KEPT = 256 /* far more than come between two samples of a call */
};

/* A ring. The JVM makes one pause at a time, so there is one writer. */
static struct {
    _Atomic int64_t start, end;
} pauses[KEPT];
static _Atomic int64_t count;

int64_t java_time(jvmtiEnv *jvmti)
{
    jlong nanos = 0;
    AGENT_OK((*jvmti)->GetTime(jvmti, &nanos));
    return nanos;
}

/* GetTime is one of the few functions that these two callbacks may call. */
void JNICALL pauses_on_start(jvmtiEnv *jvmti)
{
    pauses[count % KEPT].start = java_time(jvmti);
    pauses[count % KEPT].end = INT64_MAX;
    count++;
}

void JNICALL pauses_on_finish(jvmtiEnv *jvmti)
{
    int64_t started = count;
    if (started > 0)
        pauses[(started - 1) % KEPT].end = java_time(jvmti);
}

void pauses_forget(void)
{
    count = 0;
}

int64_t pauses_between(int64_t from, int64_t to)
{
    int64_t sum = 0, newest = count - 1;
    for (int64_t i = newest; i >= 0 && newest - i < KEPT / 2; i--) {
        int64_t start = pauses[i % KEPT].start, end = pauses[i % KEPT].end;
        if (end <= from)
            break;
        if (start < to)
            sum += (end < to ? end : to) - (start > from ? start : from);
    }
    return sum;
}
