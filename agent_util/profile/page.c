/* A profile as a web page: the flame graph, with the profile inside as JSON. */
#include <inttypes.h>
#include <string.h>

#include "profile/internal.h"

/* Made from the files in flame/ by join.py. */
extern const unsigned char agent_flame_page[];

/* The page reads its profile from here. flame/read.js describes the JSON. */
#define DATA_ELEMENT "<script id=\"profile\" type=\"application/json\">"

/* A JSON string with no '<', which alone could end the element that holds it. */
static void write_string(struct agent_text *out, const char *before, const char *text)
{
    agent_appendf(out, "%s\"", before);
    agent_append_name(out, text ? text : "", "\"\\\t<");
    agent_append(out, "\"", 1);
}

static void write_title(struct agent_text *out, const char *subject)
{
    struct agent_text title = {0};
    agent_appendf(&title, "%s", subject);
    for (const char *error = NULL; (error = agent_next_error(error));)
        agent_appendf(&title, ". Error: %s", error);
    write_string(out, "{\"title\":", title.failed ? subject : title.bytes);
    agent_text_finish(&title);
}

/* Times are in milliseconds, as JavaScript's are. */
static void write_origin(struct agent_text *out, const struct agent_origin *origin)
{
    write_string(out, ",\"origin\":{\"agent\":", origin->agent);
    write_string(out, ",\"options\":", origin->options);
    write_string(out, ",\"mainClass\":", origin->main_class);
    write_string(out, ",\"jdk\":", origin->jdk);
    agent_appendf(out, ",\"pid\":%" PRId64 ",\"time\":%" PRId64 ",\"length\":%.3f}", origin->pid,
                  origin->time / 1000000, (double)origin->length / 1e6);
}

static void write_unit(struct agent_text *out, const struct agent_profile *profile)
{
    static const char *const units[] = {"bytes", "nanoseconds", "samples"};
    write_string(out, ",\"unit\":", units[profile->unit]);
    if (profile->unit == AGENT_SAMPLES && profile->measures)
        write_string(out, ",\"counts\":", profile->measures[profile->drawn].name);
    agent_appendf(out, ",\"accrues\":%s", profile->accrues ? "true" : "false");
}

static void write_kinds(struct agent_text *out, const struct agent_table *names)
{
    static const char letters[] = {
        [AGENT_KIND_UNKNOWN] = '?', [AGENT_KIND_METHOD] = 'm', [AGENT_KIND_FIELD] = 'f',
        [AGENT_KIND_TYPE] = 't',    [AGENT_KIND_STATE] = 's',  [AGENT_KIND_THREAD] = 'h',
        [AGENT_KIND_REMARK] = 'r'};
    agent_appendf(out, ",\"kinds\":\"r");
    for (struct name *name = agent_table_first(names); name; name = agent_table_next(name))
        agent_append(out, name->has_line ? "l" : &letters[name->kind], 1);
    agent_appendf(out, "\"");
}

static void write_under(struct agent_text *out, const struct agent_table *names)
{
    size_t count = 0;
    agent_appendf(out, ",\"under\":[");
    for (struct name *name = agent_table_first(names); name; name = agent_table_next(name))
        if (name->is_under)
            agent_appendf(out, "%s%zu", count++ ? "," : "", name->number);
    agent_appendf(out, "]");
}

/* Name 0 and node 0 are the root. Each other node is three numbers: parent, name and weight. */
static void write_tree(struct agent_text *out, const struct agent_profile *profile)
{
    write_string(out, ",\"names\":[", "all");
    for (struct name *name = agent_table_first(&profile->names); name;
         name = agent_table_next(name))
        write_string(out, ",\n", name->text);
    agent_appendf(out, "],\"nodes\":[0,0,0");
    for (struct node *node = agent_table_first(&profile->nodes); node;
         node = agent_table_next(node))
        agent_appendf(out, ",\n%zu,%zu,%" PRId64,
                      node->place.parent ? node->place.parent->number : 0, node->place.name->number,
                      node->weight);
    agent_appendf(out, "]");
}

void agent_write_html(struct agent_text *out, const struct agent_profile *profile,
                      const struct agent_origin *origin)
{
    const char *page = (const char *)agent_flame_page;
    const char *rest = strstr(page, DATA_ELEMENT) + strlen(DATA_ELEMENT);
    out->failed |= profile->failed;
    agent_append(out, page, rest - page);
    write_title(out, profile->title);
    write_origin(out, origin);
    write_unit(out, profile);
    write_kinds(out, &profile->names);
    write_under(out, &profile->names);
    write_tree(out, profile);
    agent_append(out, "}", 1);
    agent_append(out, rest, strlen(rest));
}
