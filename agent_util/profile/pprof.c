/* pprof's format, the message Profile of profile.proto. In a protocol buffer the fields may come in
 * any order, so each string, function and location is written when a sample first needs it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile/internal.h"

/* The fields of Profile. Those of the small messages are named where they are written. */
enum {
    SAMPLE_TYPE = 1,
    SAMPLE = 2,
    MAPPING = 3,
    LOCATION = 4,
    FUNCTION = 5,
    STRING_TABLE = 6,
    TIME_NANOS = 9,
    DURATION_NANOS = 10,
    COMMENT = 13,
    DEFAULT_SAMPLE_TYPE = 14
};

struct agent_pprof {
    struct agent_text body, stack;                    /* the second is of the sample being added */
    struct agent_table strings, functions, locations; /* each value is an id, from 1 */
};

static void put_varint(struct agent_text *out, uint64_t value)
{
    unsigned char bytes[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = value | 0x80;
    bytes[size++] = value;
    agent_append(out, bytes, size);
}

static void put_number(struct agent_text *out, int field, int64_t value)
{
    put_varint(out, field << 3);
    put_varint(out, value);
}

/* A string, a message or packed numbers. Frees the part. */
static void put_part(struct agent_text *out, int field, struct agent_text *part)
{
    put_varint(out, field << 3 | 2);
    put_varint(out, part->size);
    agent_append(out, part->bytes ? part->bytes : "", part->size);
    out->failed |= part->failed;
    agent_text_finish(part);
}

/* A message of two numbers, the fields 1 and 2: a ValueType, a Label or a Line. */
static void put_pair(struct agent_text *out, int field, int64_t first, int64_t second)
{
    struct agent_text pair = {0};
    put_number(&pair, 1, first);
    put_number(&pair, 2, second);
    put_part(out, field, &pair);
}

/* Finds a key's id. True if it is new, and so has yet to be written. */
static bool is_new(struct agent_pprof *pprof, struct agent_table *table, const void *key,
                   size_t size, int64_t *id)
{
    int64_t *known = agent_table_put(table, key, size, sizeof *known);
    bool added = known && !*known;
    if (added)
        *known = (int64_t)agent_table_count(table);
    pprof->body.failed |= !known;
    *id = known ? *known : 0;
    return added;
}

static int64_t string_id(struct agent_pprof *pprof, const char *text)
{
    int64_t id = 0;
    if (text && *text && is_new(pprof, &pprof->strings, text, strlen(text), &id)) {
        struct agent_text utf8 = {0};
        agent_append_name(&utf8, text, "");
        put_part(&pprof->body, STRING_TABLE, &utf8);
    }
    return id;
}

/* NULL if memory ran out. */
static struct agent_pprof *pprof_of(struct agent_profile *profile)
{
    if (profile->pprof)
        return profile->pprof;
    struct agent_pprof *pprof = agent_calloc(1, sizeof *pprof);
    profile->failed |= !pprof;
    if (pprof)
        put_part(&pprof->body, STRING_TABLE, &(struct agent_text){0}); /* string 0 is empty */
    return profile->pprof = pprof;
}

static void add_location(struct agent_pprof *pprof, const char *name, const char *file, int line)
{
    int64_t function[] = {string_id(pprof, name), string_id(pprof, file)}, place[] = {0, line}, id;
    struct agent_text message = {0};
    if (is_new(pprof, &pprof->functions, function, sizeof function, &place[0])) {
        put_number(&message, 1, place[0]);    /* id */
        put_number(&message, 2, function[0]); /* name */
        put_number(&message, 4, function[1]); /* filename */
        put_part(&pprof->body, FUNCTION, &message);
    }
    if (is_new(pprof, &pprof->locations, place, sizeof place, &id)) {
        put_number(&message, 1, id);
        put_number(&message, 2, 1); /* mapping_id */
        put_pair(&message, 4, place[0], line);
        put_part(&pprof->body, LOCATION, &message);
    }
    put_varint(&pprof->stack, id);
}

void agent_pprof_name(struct agent_profile *profile, const char *name)
{
    if (pprof_of(profile))
        add_location(profile->pprof, *name ? name : "(no name)", NULL, 0);
}

/* The file has its package's directories before it, so that pprof finds it in a source tree. */
void agent_pprof_frame(struct agent_profile *profile, const struct agent_frame *frame)
{
    const struct agent_method *method = frame->method;
    struct agent_text name = {0}, file = {0};
    agent_appendf(&name, "%s.%s", method->class_name, method->name);
    if (method->source) {
        for (const char *at = method->class_name, *dot; (dot = strchr(at, '.')); at = dot + 1)
            agent_appendf(&file, "%.*s/", (int)(dot - at), at);
        agent_appendf(&file, "%s", method->source);
    }
    profile->failed |= name.failed || file.failed;
    if (!profile->failed && pprof_of(profile))
        add_location(profile->pprof, name.bytes, file.bytes, frame->line > 0 ? frame->line : 0);
    agent_text_finish(&name);
    agent_text_finish(&file);
}

void agent_pprof_end(struct agent_profile *profile, const char *tag, const int64_t *values,
                     size_t count)
{
    struct agent_pprof *pprof = pprof_of(profile);
    if (!pprof)
        return;
    struct agent_text sample = {0}, packed = {0};
    for (size_t i = 0; i < count; i++)
        put_varint(&packed, values[i]);
    put_part(&sample, 1, &pprof->stack); /* location_id */
    put_part(&sample, 2, &packed);       /* value */
    if (tag) {
        int64_t key = string_id(pprof, profile->tag ? profile->tag : "class");
        put_pair(&sample, 3, key, string_id(pprof, tag)); /* label */
    }
    put_part(&pprof->body, SAMPLE, &sample);
}

/* One mapping, which says that the locations have their names: or pprof looks for a binary. */
static void put_mapping(struct agent_pprof *pprof)
{
    struct agent_text mapping = {0};
    put_number(&mapping, 1, 1);                        /* id */
    put_number(&mapping, 5, string_id(pprof, "java")); /* filename */
    for (int has = 7; has <= 10; has++) /* functions, filenames, line numbers, inline frames */
        put_number(&mapping, has, true);
    put_part(&pprof->body, MAPPING, &mapping);
}

/* A comment such as "agent: waiters", unless there is nothing to say. */
static void put_fact(struct agent_pprof *pprof, const char *name, const char *value)
{
    struct agent_text comment = {0};
    if (value && *value)
        agent_appendf(&comment, "%s: %s", name, value);
    if (comment.size)
        put_number(&pprof->body, COMMENT, string_id(pprof, comment.bytes));
    pprof->body.failed |= comment.failed;
    agent_text_finish(&comment);
}

/* The time and the length have fields of their own, which pprof prints with the comments. */
static void put_origin(struct agent_pprof *pprof, const struct agent_origin *origin)
{
    char pid[24];
    snprintf(pid, sizeof pid, "%" PRId64, origin->pid);
    put_fact(pprof, "agent", origin->agent);
    put_fact(pprof, "options", origin->options);
    put_fact(pprof, "pid", pid);
    put_fact(pprof, "main class", origin->main_class);
    put_fact(pprof, "JDK", origin->jdk);
    put_number(&pprof->body, TIME_NANOS, origin->time);
    put_number(&pprof->body, DURATION_NANOS, origin->length);
}

void agent_pprof_write(struct agent_text *out, struct agent_profile *profile,
                       const struct agent_origin *origin)
{
    static const char *const units[] = {"bytes", "nanoseconds", "count"};
    static const char *const names[] = {"space", "time", "samples"};
    const struct agent_measure only[] = {{names[profile->unit], profile->unit}, {0}};
    const struct agent_measure *measures = profile->measures ? profile->measures : only;
    struct agent_pprof *pprof = pprof_of(profile);
    out->failed |= profile->failed;
    if (!pprof)
        return;
    for (const struct agent_measure *measure = measures; measure->name; measure++) {
        int64_t name = string_id(pprof, measure->name);
        put_pair(&pprof->body, SAMPLE_TYPE, name, string_id(pprof, units[measure->unit]));
    }
    put_mapping(pprof);
    put_number(&pprof->body, COMMENT, string_id(pprof, profile->title));
    for (const char *error = NULL; (error = agent_next_error(error));)
        put_number(&pprof->body, COMMENT, string_id(pprof, error));
    put_origin(pprof, origin);
    put_number(&pprof->body, DEFAULT_SAMPLE_TYPE, string_id(pprof, measures[profile->drawn].name));
    out->failed |= pprof->body.failed;
    if (!out->failed)
        agent_append(out, pprof->body.bytes, pprof->body.size);

    agent_text_finish(&pprof->body);
    agent_text_finish(&pprof->stack);
    agent_table_finish(&pprof->strings);
    agent_table_finish(&pprof->functions);
    agent_table_finish(&pprof->locations);
    free(pprof);
    profile->pprof = NULL;
}
