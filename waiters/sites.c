#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "sites.h"

/* Guards the table. Its holder never calls the JVM. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct agent_table sites; /* by key */
static struct site other_sites = {.remark = "[stacks beyond the table's limit]"};

struct key {
    const char *signature;
    int64_t cut;
    jvmtiFrameInfo frames[MAX_DEPTH];
};

/* The frames are named now, while they are on a stack and their classes cannot be unloaded. */
static struct site *add_site(jvmtiEnv *jvmti, JNIEnv *jni, const struct key *key, size_t key_size,
                             size_t count)
{
    struct agent_frame *named = agent_calloc(count, sizeof *named);
    if (!named)
        return NULL;
    count = agent_name_frames(jvmti, jni, key->frames, count, named);
    pthread_mutex_lock(&lock);
    struct site *site =
        agent_table_put(&sites, key, key_size, sizeof *site + count * sizeof *named);
    if (site && !site->signature) {
        site->signature = key->signature;
        site->remark = key->cut ? "[deeper frames left out]" : NULL;
        site->count = count;
        memcpy(site->frames, named, count * sizeof *named);
    }
    pthread_mutex_unlock(&lock);
    free(named);
    return site;
}

struct site *sites_find(jvmtiEnv *jvmti, JNIEnv *jni, const char *signature,
                        const jvmtiFrameInfo *frames, size_t count, bool cut)
{
    struct key key; /* only the part in use is filled, and only that is looked up */
    size_t key_size = offsetof(struct key, frames) + count * sizeof *frames;
    key.signature = signature;
    key.cut = cut;
    memcpy(key.frames, frames, count * sizeof *frames);

    pthread_mutex_lock(&lock);
    struct site *site = agent_table_find(&sites, &key, key_size);
    if (!site && agent_table_count(&sites) >= MAX_SITES)
        site = &other_sites;
    pthread_mutex_unlock(&lock);
    return site ? site : add_site(jvmti, jni, &key, key_size, count);
}

struct weighed_site *sites_weigh(size_t room, size_t *count)
{
    pthread_mutex_lock(&lock);
    struct weighed_site *all = agent_calloc(agent_table_count(&sites) + 1 + room, sizeof *all);
    *count = 0;
    if (all) {
        for (struct site *site = agent_table_first(&sites); site; site = agent_table_next(site))
            all[(*count)++] = (struct weighed_site){site, site->blocked};
        all[(*count)++] = (struct weighed_site){&other_sites, other_sites.blocked};
    }
    pthread_mutex_unlock(&lock);
    return all;
}

void sites_finish(void)
{
    agent_table_finish(&sites);
    other_sites.blocked = 0;
    agent_methods_finish();
}
