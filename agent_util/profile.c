/* A tree of weighted stacks, and its two formats. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "agent_log.h"
#include "agent_stacks.h"

/* The assembler finds the page by the -I that finds this directory's headers. */
__asm__(".pushsection .rodata\n"
        "agent_flame_page: .incbin \"flame.html\"\n"
        ".byte 0\n"
        ".popsection");
extern const char agent_flame_page[] __attribute__((visibility("hidden")));

/* The page reads its profile from here. */
#define DATA_ELEMENT "<script id=\"profile\" type=\"application/json\">"

struct name {
    size_t number; /* from 1, in the order of the table; the text is the key */
};

struct node {
    struct place {
        const struct node *parent; /* NULL at the bottom of a stack */
        const struct name *name;
    } place;              /* also the key */
    size_t number, depth; /* both from 1 */
    int64_t weight;       /* of the stacks that end here */
};

static struct node *child_of(struct agent_profile *profile, const struct node *parent,
                             const char *text)
{
    struct name *name = agent_table_put(&profile->names, text, strlen(text), sizeof *name);
    struct place place = {parent, name};
    struct node *node =
        name ? agent_table_put(&profile->nodes, &place, sizeof place, sizeof *node) : NULL;
    if (!node) {
        profile->failed = true;
        return NULL;
    }
    if (!name->number)
        name->number = agent_table_count(&profile->names);
    if (!node->number)
        *node = (struct node){place, agent_table_count(&profile->nodes),
                              parent ? parent->depth + 1 : 1, 0};
    return node;
}

void agent_profile_add(struct agent_profile *profile, const char *root,
                       const struct agent_frame *frames, size_t count, const char *leaf,
                       int64_t weight)
{
    if (weight < 1)
        return;
    struct node *node = root ? child_of(profile, NULL, root) : NULL;
    struct agent_text label = {0};
    for (size_t i = count; i-- > 0;) {
        label.size = 0;
        agent_appendf(&label, "%s.%s", frames[i].method->class_name, frames[i].method->name);
        if (i == 0 && profile->lines && frames[i].line > 0)
            agent_appendf(&label, ":%d", (int)frames[i].line);
        if (label.failed)
            profile->failed = true;
        else
            node = child_of(profile, node, label.bytes);
    }
    agent_text_finish(&label);
    if (leaf || !node)
        node = child_of(profile, node, leaf ? leaf : "(no stack)");
    if (node)
        node->weight += weight;
}

void agent_profile_finish(struct agent_profile *profile)
{
    agent_table_finish(&profile->names);
    agent_table_finish(&profile->nodes);
}

static void write_stack(struct agent_text *out, const struct node *top)
{
    const char **names = agent_calloc(top->depth, sizeof *names);
    if (!names) {
        out->failed = true;
        return;
    }
    for (const struct node *node = top; node; node = node->place.parent)
        names[node->depth - 1] = agent_table_key(node->place.name);
    for (size_t i = 0; i < top->depth; i++) {
        agent_append_name(out, *names[i] ? names[i] : "(no name)", ";\t");
        agent_append(out, i + 1 < top->depth ? ";" : " ", 1);
    }
    agent_appendf(out, "%" PRId64 "\n", top->weight);
    free(names);
}

void agent_write_collapsed(struct agent_text *out, const struct agent_profile *profile)
{
    out->failed |= profile->failed;
    agent_append(out, "", 0); /* an empty profile is a report too */
    for (struct node *node = agent_table_first(&profile->nodes); node;
         node = agent_table_next(node))
        if (node->weight > 0)
            write_stack(out, node);
}

/* A JSON string with no '<', which alone could end the element that holds it. */
static void write_string(struct agent_text *out, const char *before, const char *text)
{
    agent_appendf(out, "%s\"", before);
    agent_append_name(out, text, "\"\\\t<");
    agent_append(out, "\"", 1);
}

/* Name 0 and node 0 are the root. Each other node is three numbers: parent, name and weight. */
static void write_data(struct agent_text *out, const struct agent_profile *profile)
{
    static const char *const units[] = {"bytes", "nanoseconds", "samples"};
    write_string(out, "{\"title\":", profile->title);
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
    const char *rest = strstr(agent_flame_page, DATA_ELEMENT) + strlen(DATA_ELEMENT);
    out->failed |= profile->failed;
    agent_append(out, agent_flame_page, rest - agent_flame_page);
    write_data(out, profile);
    agent_append(out, rest, strlen(rest));
}
