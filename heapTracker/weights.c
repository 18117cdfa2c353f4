/* Weighs samples, and corrects the JVM's sampler where it is biased.
 *
 * Before JDK 25 the JVM loses count whenever an array does not fit the thread's allocation buffer
 * (JDK-8356372). Where large arrays mix with small objects, either can be picked several times too
 * often. So on those JDKs the JVM is asked for many more samples than the user wants. Then every
 * large array is picked, and counts for itself. The small objects that are picked share the rest of
 * the bytes that the thread has really allocated. Only a share of all these samples is recorded,
 * chosen without bias. */
#include <stdlib.h>

#include "heapTracker.h"

enum {
    FINE_INTERVAL = 32 << 10
};

/* Belongs to the system's thread, as the JVM's count of bytes does. */
struct account {
    unsigned run;
    int64_t allocated; /* as of the previous event */
    double unassigned; /* bytes that no sample stands for yet */
};

/* Set before the event is enabled. */
static double interval, jvm_interval;
static bool needs_correction;
static unsigned run;
static bool has_count; /* of a thread's bytes */
static agent_key accounts;

/* 1 - exp(-x), without libm: the chance of a hit in x, from the chance in half of x. */
static double chance_of_hit(double x)
{
    if (x < 1e-4)
        return x - x * x / 2;
    double in_half = chance_of_hit(x / 2);
    return in_half * (2 - in_half);
}

/* A large object is likelier to be picked than a small one. So that neither is favoured, a sample
 * counts for as many objects as it takes, on average, to have one of its size picked. */
double weights_of_sample(jlong size)
{
    return 1 / chance_of_hit((double)size / interval);
}

jint weights_start(jvmtiEnv *jvmti, JNIEnv *jni, jint wanted)
{
    needs_correction = agent_java_version(jvmti) < 25;
    if (needs_correction && !has_count)
        has_count = count_find(jni) && agent_key_create(&accounts, free);
    run++;
    interval = wanted;
    jvm_interval = needs_correction && wanted > FINE_INTERVAL ? FINE_INTERVAL : wanted;
    return (jint)jvm_interval;
}

bool weights_are_biased(void)
{
    return needs_correction && !has_count;
}

static struct account *own_account(void)
{
    struct account *account = agent_key_get(accounts);
    if (!account && (account = agent_calloc(1, sizeof *account)))
        agent_key_set(accounts, account);
    return account;
}

/* The bytes that this event stands for. `expected` would be right if the JVM had no bias. */
static double assign_bytes(JNIEnv *jni, struct account *account, jlong size, double expected)
{
    int64_t allocated = count_of_thread(jni, 0);
    if (allocated < 0) /* the next event gets the bytes */
        return 0;
    if (account->run == run)
        account->unassigned += (double)(allocated - account->allocated);
    else /* the thread's first event since the start */
        *account = (struct account){run, .unassigned = expected};
    account->allocated = allocated;
    double share = (double)size >= jvm_interval / 8 ? expected : account->unassigned;
    share = share > 0 ? share : 0;
    account->unassigned -= share;
    return share;
}

/* From 0 to 1. The clock's last digits are mixed, so that they follow no rhythm of the program. */
static double draw(void)
{
    uint64_t bits = (uint64_t)agent_now() * UINT64_C(0x9e3779b97f4a7c15);
    return (double)((bits ^ bits >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 40) / (1 << 24);
}

int64_t weights_count_samples(JNIEnv *jni, jlong size)
{
    if (!needs_correction)
        return 1;
    double bytes = (double)size / chance_of_hit((double)size / jvm_interval);
    struct account *account = has_count ? own_account() : NULL;
    if (account)
        bytes = assign_bytes(jni, account, size, bytes);
    return (int64_t)(bytes / ((double)size * weights_of_sample(size)) + draw());
}
