/* The list of holders. Each link has a bit for each holder that the link belongs to. */
#include <stdlib.h>
#include <string.h>

#include "answer.h"

static const char *without_static(const char *text)
{
    return agent_starts_with(text, "static ") ? text + strlen("static ") : text;
}

static struct holder *holder_named(struct answer *answer, const char *name)
{
    for (size_t i = 0; i < answer->holder_count; i++) {
        if (strcmp(answer->holders[i].name, name) == 0)
            return &answer->holders[i];
    }
    return NULL;
}

/* NULL if there is no room. */
static struct holder *add_holder(struct answer *answer, const char *name)
{
    char *copy = answer->holder_count < MOST_HOLDERS ? agent_strdup(name) : NULL;
    if (!copy)
        return NULL;
    struct holder *holder = &answer->holders[answer->holder_count];
    *holder = (struct holder){copy, .bit = UINT64_C(1) << answer->holder_count++};
    return holder;
}

static bool is_subclass(const struct types *types, JNIEnv *jni, uint32_t type, const char *of)
{
    bool found = false;
    jclass klass = (*jni)->NewLocalRef(jni, types->all[type].klass);
    for (uint32_t i = 1; klass && !found && i < types->count; i++) {
        jclass super =
            strcmp(types->all[i].name, of) == 0 ? (*jni)->NewLocalRef(jni, types->all[i].klass) : 0;
        found = super && (*jni)->IsAssignableFrom(jni, klass, super);
        (*jni)->DeleteLocalRef(jni, super);
    }
    (*jni)->DeleteLocalRef(jni, klass);
    return found;
}

/* An inherited field that is named with a subclass means the field in that subclass's objects. */
static bool is_link_of(const struct graph *graph, JNIEnv *jni, const struct link *link,
                       const struct named_field *field)
{
    const char *text = without_static(link->name->text);
    size_t size = strlen(field->declared);
    if (strncmp(text, field->declared, size) != 0 || (text[size] && text[size] != ' '))
        return false;
    return link->key.kind != JVMTI_HEAP_REFERENCE_FIELD ||
           strcmp(field->name, field->declared) == 0 ||
           is_subclass(graph->types, jni, link->key.type, field->type);
}

void add_named_holder(struct answer *answer, struct graph *graph, JNIEnv *jni,
                      const struct named_field *field)
{
    if (holder_named(answer, field->name))
        return;
    struct holder *holder = add_holder(answer, field->name);
    if (!holder)
        return;
    holder->is_named = holder->is_shown = true;
    for (struct link *link = graph->links + 1; link < graph->links + graph->link_count; link++)
        link->holders |= is_link_of(graph, jni, link, field) ? holder->bit : 0;
}

struct holder *holder_for(struct answer *answer, struct graph *graph, const struct name *name)
{
    struct holder *holder = holder_named(answer, without_static(name->text));
    if (holder)
        return holder;
    holder = add_holder(answer, without_static(name->text));
    for (size_t i = 1; holder && i < graph->link_count; i++)
        graph->links[i].holders |= graph->links[i].name == name ? holder->bit : 0;
    return holder;
}

struct holder *holder_with_bit(struct answer *answer, uint64_t bit)
{
    struct holder *holder = answer->holders;
    while (holder->bit != bit)
        holder++;
    return holder;
}

struct holder *partner_in(struct answer *answer, const struct share *share,
                          const struct holder *holder)
{
    return holder_with_bit(answer, share->holders & ~holder->bit);
}

/* Shares that have other holders too may be of the same objects, so only the largest counts. */
static int64_t sum_of_shares(const struct answer *answer, const struct holder *holder)
{
    int64_t sum = holder->unexplained, largest = 0;
    for (struct share *at = agent_table_first(&answer->shares); at; at = agent_table_next(at)) {
        if (at->holders & holder->bit && !at->has_others)
            sum += at->bytes;
        else if (at->holders & holder->bit && at->bytes > largest)
            largest = at->bytes;
    }
    return sum + largest;
}

static int by_bytes(const void *left, const void *right)
{
    const struct holder *a = left, *b = right;
    int order = AGENT_DESCENDING(a->retained.bytes + a->shared, b->retained.bytes + b->shared);
    return order ? order : strcmp(a->name, b->name);
}

void rank_holders(struct answer *answer)
{
    for (size_t i = 0; i < answer->holder_count; i++)
        answer->holders[i].shared = sum_of_shares(answer, &answer->holders[i]);
    qsort(answer->holders, answer->holder_count, sizeof *answer->holders, by_bytes);
}
