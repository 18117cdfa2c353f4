/* The watches, by their class's name and by their id. */
#include <stdlib.h>

#include "parts.h"

enum {
    MAX_WATCHES = 1 << 16
};

struct class_watches {
    struct watch *first;
    int32_t count;
};

/* Guards `classes` and `used`. Its holder never calls the JVM. A watch does not change once it is
 * in a chain, so a chain can be read without the lock. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table classes;
static int32_t used;

static struct watch *_Atomic by_id[MAX_WATCHES]; /* by the id less first_id */
static int32_t first_id;                         /* changes only between two starts */

static bool is_same(const struct watch *a, const struct watch *b)
{
    return a->point == b->point && a->is_static == b->is_static && strcmp(a->name, b->name) == 0 &&
           strcmp(a->descriptor, b->descriptor) == 0;
}

/* The copy's name and descriptor follow it in the same block. */
static bool add(struct class_watches *class, struct watch *wanted)
{
    size_t name_size = strlen(wanted->name) + 1, descriptor_size = strlen(wanted->descriptor) + 1;
    struct watch *watch = agent_calloc(1, sizeof *watch + name_size + descriptor_size);
    if (!watch)
        return false;
    *watch = *wanted;
    char *texts = (char *)(watch + 1);
    watch->name = memcpy(texts, wanted->name, name_size);
    watch->descriptor = memcpy(texts + name_size, wanted->descriptor, descriptor_size);
    watch->class_name = agent_table_key(class);
    watch->id = first_id + used;
    watch->next = class->first;
    by_id[used++] = watch;
    class->first = watch;
    class->count++;
    return true;
}

int32_t watch_register(struct watch watch)
{
    agent_lock(&lock);
    struct class_watches *class =
        agent_table_put(&classes, watch.class_name, strlen(watch.class_name), sizeof *class);
    const struct watch *known = class ? class->first : NULL;
    while (known && !is_same(known, &watch))
        known = known->next;
    int32_t count = known || (class && used < MAX_WATCHES && add(class, &watch)) ? class->count : 0;
    agent_unlock(&lock);
    if (count == 0)
        agent_point_misses(watch.point, "the methods beyond the first 65,536, or for which the "
                                        "agent had no memory");
    return count;
}

struct watch *watch_list_of(const char *class_name)
{
    agent_lock(&lock);
    const struct class_watches *class = agent_table_find(&classes, class_name, strlen(class_name));
    struct watch *first = class ? class->first : NULL;
    agent_unlock(&lock);
    return first;
}

void watch_forget_all(void)
{
    for (int32_t i = 0; i < used; i++) {
        free(by_id[i]->data);
        free(by_id[i]);
        by_id[i] = NULL;
    }
    first_id += used;
    used = 0;
    agent_table_finish(&classes);
}

int32_t watch_first_id(void)
{
    return first_id;
}

struct watch *watch_of(int32_t id)
{
    return id >= first_id && id - first_id < MAX_WATCHES ? by_id[id - first_id] : NULL;
}

/* IsInstanceOf cannot take a weak reference, whose class may be unloaded at any moment. */
bool watch_accepts(JNIEnv *jni, const struct watch *watch, jobject receiver)
{
    bool is_named = false;
    for (const struct agent_site *site = watch->point->sites; site && !is_named;
         site = site->next) {
        jclass named = (*jni)->NewLocalRef(jni, site->klass);
        is_named = named && (*jni)->IsInstanceOf(jni, receiver, named);
        (*jni)->DeleteLocalRef(jni, named);
    }
    return is_named;
}
