/* A profile as a web page: the flame graph, with the profile inside as JSON. */
#include <inttypes.h>
#include <string.h>

#include "profile/internal.h"

/* Made from the files in flame/ by join.py. */
extern const unsigned char agent_flame_page[];

/* The page reads its profile from here. */
#define DATA_ELEMENT "<script id=\"profile\" type=\"application/json\">"

/* A JSON string with no '<', which alone could end the element that holds it. */
static void write_string(struct agent_text *out, const char *before, const char *text)
{
    agent_appendf(out, "%s\"", before);
    agent_append_name(out, text, "\"\\\t<");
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

/* Name 0 and node 0 are the root. Each other node is three numbers: parent, name and weight. */
static void write_data(struct agent_text *out, const struct agent_profile *profile)
{
    static const char *const units[] = {"bytes", "nanoseconds", "samples"};
    write_title(out, profile->title);
    write_string(out, ",\"unit\":", units[profile->unit]);
    write_string(out, ",\"names\":[", "all");
    for (struct name *name = agent_table_first(&profile->names); name;
         name = agent_table_next(name))
        write_string(out, ",\n", agent_table_key(name));
    agent_appendf(out, "],\"nodes\":[0,0,0");
    for (struct node *node = agent_table_first(&profile->nodes); node;
         node = agent_table_next(node))
        agent_appendf(out, ",\n%zu,%zu,%" PRId64,
                      node->place.parent ? node->place.parent->number : 0, node->place.name->number,
                      node->weight);
    agent_appendf(out, "]}");
}

void agent_write_html(struct agent_text *out, const struct agent_profile *profile)
{
    const char *page = (const char *)agent_flame_page;
    const char *rest = strstr(page, DATA_ELEMENT) + strlen(DATA_ELEMENT);
    out->failed |= profile->failed;
    agent_append(out, page, rest - page);
    write_data(out, profile);
    agent_append(out, rest, strlen(rest));
}
