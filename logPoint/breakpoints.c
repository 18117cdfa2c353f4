/* When any agent redefines or retransforms a class, HotSpot clears the class's breakpoints. And if
 * that happens in the middle of SetBreakpoint, HotSpot crashes on the method that it has just
 * freed.
 *
 * ClassFileLoadHook announces a change, but no event tells that the change is done. So from the
 * announcement on no breakpoint is set in the class, and a thread looks at the field in which the
 * JVM counts the class's redefinitions. When that number has moved, the breakpoints are set anew.
 */
#include <stdlib.h>

#include "breakpoints.h"

#define MILLISECOND INT64_C(1000000)
#define QUICK_LOOK (MILLISECOND / 2) /* between two looks while a change is under way */
#define SLOW_LOOK (500 * MILLISECOND)
#define PATIENCE (10000 * MILLISECOND) /* a change that is not done by then counts as refused */

/* The places of one version of a class. Callbacks may still read those of older versions. */
struct version {
    struct places places;
    struct version *older;
};

/* A class that has wishes, or is being changed. The class's tag is the address of this. */
struct watched {
    jweak klass;
    struct wish *wishes;
    _Atomic(struct version *) version;
    jint changes;      /* the JVM's count, as it was at the last look */
    int64_t announced; /* when a change began that is not done yet, or 0 */
    bool is_overdue;   /* it got a wish in the middle of a change */
    struct watched *next;
};

static jvmtiEnv *jvmti;
static jfieldID change_count;
static struct agent_worker *follower;

/* Guards the list of watched classes, and their members. The lock is held across SetBreakpoint, so
 * a ClassFileLoadHook that announces a change waits until that call is done. on_breakpoint takes no
 * lock, and reads only the class's tag and `version`. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct watched *classes;

/* Wakes the follower. Its holder never calls the JVM. */
static struct agent_mutex alarm_lock = AGENT_MUTEX_INIT;
static struct agent_condition alarm_rung;
static bool is_change_under_way;

static void set_under_way(bool is_under_way)
{
    agent_lock(&alarm_lock);
    is_change_under_way = is_under_way;
    agent_notify_all(&alarm_rung);
    agent_unlock(&alarm_lock);
}

static struct watched *find(jclass klass)
{
    jlong tag = 0;
    AGENT_OK((*jvmti)->GetTag(jvmti, klass, &tag));
    return (struct watched *)(intptr_t)tag; /* NOLINT(performance-no-int-to-ptr) */
}

static struct watched *find_or_add(JNIEnv *jni, jclass klass)
{
    struct watched *watched = find(klass);
    if (watched || !(watched = agent_calloc(1, sizeof *watched)))
        return watched;
    watched->klass = (*jni)->NewWeakGlobalRef(jni, klass);
    if (!agent_check_jni(jni, "remember a class") ||
        !AGENT_OK((*jvmti)->SetTag(jvmti, klass, (jlong)(intptr_t)watched))) {
        (*jni)->DeleteWeakGlobalRef(jni, watched->klass);
        free(watched);
        return NULL;
    }
    watched->changes = (*jni)->GetIntField(jni, klass, change_count);
    watched->next = classes;
    return classes = watched;
}

/* Returns true if some breakpoint was not there before. */
static bool set_breakpoints(JNIEnv *jni, struct watched *watched, jclass klass)
{
    struct version *version = agent_calloc(1, sizeof *version);
    bool is_any_new = !version;
    if (!version)
        return is_any_new;
    find_places(&version->places, jvmti, jni, klass, watched->wishes);
    version->older = watched->version;
    watched->version = version;
    /* From the last to the first, so that a loop's jumps are seen before its head is. */
    for (size_t i = version->places.count; i-- > 0;) {
        const struct place *place = &version->places.items[i];
        jvmtiError error = (*jvmti)->SetBreakpoint(jvmti, place->method, place->location);
        if (error != JVMTI_ERROR_DUPLICATE) /* two wishes can have one place */
            is_any_new |= agent_check(error, "SetBreakpoint");
    }
    watched->is_overdue = false;
    return is_any_new;
}

static void note_gap(const struct watched *watched)
{
    const struct version *version = watched->version;
    for (size_t i = 0; version && i < version->places.count; i++) {
        struct agent_point *point = version->places.items[i].wish->point;
        if (point)
            agent_point_misses(point, "any hits at the moment when an agent changed the class, or "
                                      "in calls that were running then");
    }
}

/* The JVM's count of redefinitions also changes when a superclass is redefined. In that case the
 * class still has all its breakpoints. */
static void follow(JNIEnv *jni, struct watched *watched, jclass klass)
{
    jint changes = (*jni)->GetIntField(jni, klass, change_count);
    bool has_changed = changes != watched->changes;
    if (has_changed || (watched->announced && agent_now() - watched->announced > PATIENCE))
        watched->announced = 0;
    watched->changes = changes;
    if (watched->wishes && !watched->announced && (has_changed || watched->is_overdue) &&
        set_breakpoints(jni, watched, klass))
        note_gap(watched);
}

/* A change that is under way does no harm here: the JVM then finds no breakpoint to clear. */
static void clear_breakpoints(const struct places *places)
{
    for (size_t i = 0; i < places->count; i++) {
        const struct place *place = &places->items[i];
        jvmtiError error = (*jvmti)->ClearBreakpoint(jvmti, place->method, place->location);
        if (error != JVMTI_ERROR_NOT_FOUND && error != JVMTI_ERROR_INVALID_LOCATION &&
            error != JVMTI_ERROR_INVALID_METHODID)
            agent_check(error, "ClearBreakpoint");
    }
}

/* `klass` is NULL if the class has been unloaded. */
static void forget(JNIEnv *jni, struct watched *watched, jclass klass)
{
    if (klass)
        AGENT_OK((*jvmti)->SetTag(jvmti, klass, 0));
    if (klass && watched->version)
        clear_breakpoints(&watched->version->places);
    for (struct version *version = watched->version, *older; version; version = older) {
        older = version->older;
        free(version->places.items);
        free(version);
    }
    for (struct wish *wish = watched->wishes, *next; wish; wish = next) {
        next = wish->next;
        if (wish->receiver)
            (*jni)->DeleteWeakGlobalRef(jni, wish->receiver);
        free(wish);
    }
    (*jni)->DeleteWeakGlobalRef(jni, watched->klass);
    free(watched);
}

static void look(JNIEnv *jni, bool is_thorough)
{
    bool is_under_way = false;
    agent_lock(&lock);
    for (struct watched **link = &classes, *watched; (watched = *link);) {
        if (!is_thorough && !watched->announced) {
            link = &watched->next;
            continue;
        }
        jclass klass = (*jni)->NewLocalRef(jni, watched->klass);
        if (klass)
            follow(jni, watched, klass);
        if (klass && (watched->wishes || watched->announced)) {
            is_under_way |= watched->announced != 0;
            link = &watched->next;
        } else {
            *link = watched->next;
            forget(jni, watched, klass);
        }
        (*jni)->DeleteLocalRef(jni, klass);
    }
    set_under_way(is_under_way);
    agent_unlock(&lock);
}

void follow_changes(JNIEnv *jni)
{
    look(jni, true);
}

/* The thorough looks find a change that was announced before this agent started, or that took
 * longer than PATIENCE. */
static void keep_following(struct agent_worker *worker, JNIEnv *jni, void *unused)
{
    for (int64_t next_thorough = 0; agent_worker_sleep_until(worker, agent_now() + QUICK_LOOK);) {
        bool is_thorough = agent_now() >= next_thorough;
        if (is_thorough)
            next_thorough = agent_now() + SLOW_LOOK;
        if (agent_enter()) {
            if (!agent_worker_cancelled(worker))
                look(jni, is_thorough);
            agent_leave();
        }
        agent_lock(&alarm_lock);
        if (!is_change_under_way && !agent_worker_cancelled(worker))
            agent_wait_until(&alarm_rung, &alarm_lock, next_thorough);
        agent_unlock(&alarm_lock);
    }
}

void expect_change(JNIEnv *jni, jclass klass)
{
    agent_lock(&lock);
    struct watched *watched = find_or_add(jni, klass);
    if (watched) {
        /* The JVM changes a class for one agent at a time, so an earlier change has ended. */
        watched->announced = 0;
        follow(jni, watched, klass);
        watched->announced = agent_now();
        set_under_way(true);
    }
    agent_unlock(&lock);
}

void add_wish(JNIEnv *jni, jclass klass, struct wish wish)
{
    decline_if_intrinsic(jvmti, jni, klass, &wish);
    agent_lock(&lock);
    struct watched *watched = find_or_add(jni, klass);
    struct wish **end = watched ? &watched->wishes : NULL;
    while (end && *end &&
           !((*end)->point == wish.point && (*end)->method == wish.method &&
             (*jni)->IsSameObject(jni, (*end)->receiver, wish.receiver)))
        end = &(*end)->next;
    if (end && !*end) {
        follow(jni, watched, klass);
        if ((*end = agent_calloc(1, sizeof wish))) {
            wish.receiver = wish.receiver ? (*jni)->NewWeakGlobalRef(jni, wish.receiver) : NULL;
            agent_check_jni(jni, "remember a class");
            **end = wish;
        }
        watched->is_overdue = true;
        if (!watched->announced)
            set_breakpoints(jni, watched, klass);
    }
    agent_unlock(&lock);
}

const struct places *places_beside(JNIEnv *jni, jmethodID method)
{
    static const struct places none;
    jclass klass;
    if (!AGENT_OK((*jvmti)->GetMethodDeclaringClass(jvmti, method, &klass)))
        return &none;
    const struct watched *watched = find(klass);
    const struct version *version = watched ? watched->version : NULL;
    (*jni)->DeleteLocalRef(jni, klass);
    return version ? &version->places : &none;
}

bool breakpoints_init(jvmtiEnv *env, JNIEnv *jni)
{
    if (!jvmti)
        agent_condition_init(&alarm_rung);
    jvmti = env;
    jclass klass = (*jni)->FindClass(jni, "java/lang/Class");
    change_count = klass ? (*jni)->GetFieldID(jni, klass, "classRedefinedCount", "I") : NULL;
    if (agent_check_jni(jni, "find the JVM's count of a class's redefinitions"))
        follower = agent_worker_start(jvmti, agent_new_thread(jni, "follower"),
                                      JVMTI_THREAD_MAX_PRIORITY, keep_following, NULL);
    return follower != NULL;
}

void breakpoints_finish(JNIEnv *jni)
{
    if (!follower)
        return;
    agent_worker_cancel(&follower);
    set_under_way(false);
    for (struct watched *watched; (watched = classes);) {
        jclass klass = (*jni)->NewLocalRef(jni, watched->klass);
        classes = watched->next;
        forget(jni, watched, klass);
        (*jni)->DeleteLocalRef(jni, klass);
    }
}
