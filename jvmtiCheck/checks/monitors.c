/* Raw monitors: who holds each one, and in which order threads take them. */
#include <stdlib.h>

#include "checks/checks.h"

#define PATIENCE_SECONDS 2

static const struct rule left_holding = {
    .kind = "monitor",
    .text = "A thread must exit a raw monitor as often as it has entered that monitor.",
    .mend = "Call RawMonitorExit on every path out of the callback, the early returns too.",
};
static const struct rule both_orders = {
    .kind = "monitor",
    .text = "RawMonitorEnter waits without limit, so two threads that take two monitors in "
            "opposite orders can wait for each other for ever.",
    .mend = "Take the monitors in the same order everywhere, or use one monitor.",
};
static const struct rule deadlock = {
    .kind = "monitor",
    .text = "RawMonitorEnter waits without limit, and the JVM does not look for deadlocks.",
    .mend = "Take the monitors in the same order everywhere, or use one monitor.",
};
static const struct rule held_in_pause = {
    .kind = "monitor",
    .text = "The program is stopped during a GC or heap callback. A thread that is inside a JNI or "
            "JVMTI call stays there until the callback returns.",
    .mend = "Never call the JVM while holding a monitor that such a callback takes.",
};

struct monitor {
    char name[64];
    int64_t number; /* unlike the ID, never used again */
    const struct thread *owner;
};

/* That a thread has taken one monitor while it held another. */
struct order {
    struct place place;
    jrawMonitorID gates[MOST_HELD]; /* the monitors that were held every time; NULL for none */
};

/* Its holder never calls the JVM. It guards the next three. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table monitors; /* by ID */
static struct agent_table orders;   /* by the numbers of the outer and the inner monitor */
static int64_t monitors_made;

static struct monitor *find(jrawMonitorID id)
{
    return agent_table_find(&monitors, &id, sizeof(void *));
}

static void set_owner(jrawMonitorID id, const struct thread *owner)
{
    agent_lock(&lock);
    struct monitor *monitor = find(id);
    if (monitor)
        monitor->owner = owner;
    agent_unlock(&lock);
}

/* A copy, which needs no lock. It is all zero for an ID that is no monitor. */
static struct monitor look_at(jrawMonitorID id)
{
    agent_lock(&lock);
    struct monitor copy = find(id) ? *find(id) : (struct monitor){0};
    agent_unlock(&lock);
    return copy;
}

static struct held_monitor *find_held(struct thread *thread, jrawMonitorID id)
{
    for (int i = 0; i < thread->held_count; i++) {
        if (thread->held[i].id == id)
            return &thread->held[i];
    }
    return NULL;
}

static void drop_held(struct thread *thread, struct held_monitor *held)
{
    thread->held_count--;
    reasons_to_watch_jni--;
    memmove(held, held + 1, (thread->held + thread->held_count - held) * sizeof *held);
}

jvmtiError checked_CreateRawMonitor(struct call *call, const char *name, jrawMonitorID *id)
{
    jvmtiError error = (*call->jvm)->CreateRawMonitor(call->jvm, name, id);
    if (error != JVMTI_ERROR_NONE)
        return error;
    agent_lock(&lock);
    struct monitor *monitor = agent_table_put(&monitors, id, sizeof(void *), sizeof *monitor);
    if (monitor) {
        *monitor = (struct monitor){.number = ++monitors_made};
        snprintf(monitor->name, sizeof monitor->name, "%s", name);
    }
    agent_unlock(&lock);
    return error;
}

jvmtiError checked_DestroyRawMonitor(struct call *call, jrawMonitorID id)
{
    int64_t number = look_at(id).number;
    jvmtiError error = (*call->jvm)->DestroyRawMonitor(call->jvm, id);
    if (error != JVMTI_ERROR_NONE)
        return error;
    if (find_held(call->thread, id))
        drop_held(call->thread, find_held(call->thread, id));
    agent_lock(&lock);
    struct monitor *monitor = find(id);
    if (monitor && monitor->number == number) /* or a new monitor has the ID already */
        agent_table_remove(&monitors, monitor);
    agent_unlock(&lock);
    return error;
}

/* Opposite orders are harmless if both are only taken under a third monitor, which lets in one
 * thread at a time. */
static bool share_a_gate(const struct order *one, const struct order *other)
{
    for (int i = 0; i < MOST_HELD; i++) {
        for (int j = 0; one->gates[i] && j < MOST_HELD; j++) {
            if (one->gates[i] == other->gates[j])
                return true;
        }
    }
    return false;
}

static void note_order(struct order *order, const struct call *call)
{
    struct thread *thread = call->thread;
    if (!order->place.environment) {
        order->place = place_of(call);
        place_add_callers(&order->place);
        for (int i = 0; i < thread->held_count; i++)
            order->gates[i] = thread->held[i].id;
    }
    for (int i = 0; i < MOST_HELD; i++) {
        if (order->gates[i] && !find_held(thread, order->gates[i]))
            order->gates[i] = NULL;
    }
}

/* The thread takes `inner` while it holds `outer`. Under the lock. */
static void check_order(const struct call *call, const struct monitor *outer,
                        const struct monitor *inner)
{
    const int64_t key[] = {outer->number, inner->number};
    const int64_t opposite_key[] = {inner->number, outer->number};
    struct order *order = agent_table_put(&orders, key, sizeof key, sizeof *order);
    if (!order)
        return;
    note_order(order, call);
    struct order *opposite = agent_table_find(&orders, opposite_key, sizeof opposite_key);
    if (!opposite || share_a_gate(order, opposite))
        return;
    char *elsewhere = place_for_finding(&both_orders, call, &opposite->place);
    finding(&both_orders, call->function->name, place_of(call),
            "The raw monitor \"%s\" was taken while \"%s\" was held. The two were taken in the "
            "opposite order in %s.",
            inner->name, outer->name, elsewhere ? elsewhere : "another place");
    free(elsewhere);
}

/* Does the monitor's owner wait, perhaps through other threads, for this thread? Under the lock. */
static bool leads_back(const struct monitor *monitor, const struct thread *thread)
{
    for (size_t steps = agent_table_count(&monitors); steps > 0 && monitor && monitor->owner;
         steps--) {
        if (monitor->owner == thread)
            return true;
        monitor = find(monitor->owner->wanted);
    }
    return false;
}

/* For a thread that holds other monitors. False if the call is refused. */
static bool check_nesting(struct call *call, jrawMonitorID id)
{
    struct thread *thread = call->thread;
    agent_lock(&lock);
    const struct monitor *inner = find(id);
    for (int i = 0; inner && i < thread->held_count; i++) {
        if (find(thread->held[i].id))
            check_order(call, find(thread->held[i].id), inner);
    }
    bool would_hang = inner && leads_back(inner, thread);
    if (would_hang)
        finding(&deadlock, call->function->name, place_of(call),
                "The owner of the raw monitor \"%s\" waits for a monitor that this thread holds, "
                "so both would hang. The call was refused.",
                inner->name);
    else
        thread->wanted = id;
    agent_unlock(&lock);
    return !would_hang || refuse(call, JVMTI_ERROR_ACCESS_DENIED);
}

/* For a callback during which the program is stopped. An owner that is busy in C will let go of the
 * monitor, however long that takes. One that stays inside the JVM will not. False if the call is
 * refused. */
static bool wait_until_free(struct call *call, jrawMonitorID id)
{
    int64_t last_busy = agent_now();
    for (const struct thread *owner; (owner = look_at(id).owner);) {
        if (owner->jvm_calls == 0)
            last_busy = agent_now();
        if (agent_now() - last_busy > PATIENCE_SECONDS * INT64_C(1000000000)) {
            finding(
                &held_in_pause, call->function->name, place_of(call),
                "The callback for %s needs the raw monitor \"%s\", whose owner is inside the JVM "
                "and waits for the callback. The call was refused.",
                call->thread->visit->name, look_at(id).name);
            return refuse(call, JVMTI_ERROR_ACCESS_DENIED);
        }
        agent_sleep(50000);
    }
    return true;
}

jvmtiError checked_RawMonitorEnter(struct call *call, jrawMonitorID id)
{
    struct thread *thread = call->thread;
    struct held_monitor *held = find_held(thread, id);
    if (!held && is_restricted(thread) && !this_threads_jni() && !wait_until_free(call, id))
        return call->error;
    if (!held && thread->held_count > 0 && !check_nesting(call, id))
        return call->error;
    jvmtiError error = (*call->jvm)->RawMonitorEnter(call->jvm, id);
    thread->wanted = NULL;
    if (error == JVMTI_ERROR_NONE && held) {
        held->entries++;
    } else if (error == JVMTI_ERROR_NONE && thread->held_count < MOST_HELD && !thread->is_shared) {
        thread->held[thread->held_count++] =
            (struct held_monitor){id, 1, thread->visit, place_of(call)};
        reasons_to_watch_jni++;
        set_owner(id, thread);
    }
    return error;
}

jvmtiError checked_RawMonitorExit(struct call *call, jrawMonitorID id)
{
    struct held_monitor *held = find_held(call->thread, id);
    if (held && --held->entries == 0) {
        drop_held(call->thread, held);
        set_owner(id, NULL);
    }
    return (*call->jvm)->RawMonitorExit(call->jvm, id);
}

jvmtiError checked_RawMonitorWait(struct call *call, jrawMonitorID id, jlong millis)
{
    bool is_owner = find_held(call->thread, id) != NULL;
    if (is_owner)
        set_owner(id, NULL);
    jvmtiError error = (*call->jvm)->RawMonitorWait(call->jvm, id, millis);
    if (is_owner)
        set_owner(id, call->thread);
    return error;
}

void monitors_check_end_of_visit(const struct visit *visit)
{
    struct thread *thread = visit->thread;
    for (struct held_monitor *held = thread->held; held < thread->held + thread->held_count;
         held++) {
        if (held->visit != visit)
            continue;
        held->visit = NULL;
        finding(&left_holding, visit->name, held->place,
                "The callback for %s returned, and still holds the raw monitor \"%s\". Any other "
                "thread that needs the monitor will hang.",
                visit->name, look_at(held->id).name);
    }
}
