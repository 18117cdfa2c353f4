/* A tree of weighted stacks, and its collapsed format. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile/internal.h"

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

static size_t count_measures(const struct agent_profile *profile)
{
    size_t count = 1;
    while (profile->measures && profile->measures[count].name)
        count++;
    return count;
}

/* A graph has only the weight to draw; pprof takes a stack that has any value. */
static bool is_empty(const struct agent_profile *profile, const int64_t *values)
{
    if (agent_format() != AGENT_PPROF)
        return values[profile->drawn] < 1;
    for (size_t i = 0; i < count_measures(profile); i++) {
        if (profile->measures ? values[i] != 0 : values[i] > 0)
            return false;
    }
    return true;
}

static void add_to_tree(struct agent_profile *profile, const char *root,
                        const struct agent_frame *frames, size_t count, const char *leaf,
                        int64_t weight)
{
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

void agent_profile_add_values(struct agent_profile *profile, const char *root,
                              const struct agent_frame *frames, size_t count, const char *leaf,
                              const int64_t *values)
{
    if (is_empty(profile, values) || !agent_frames_pass(frames, count))
        return;
    if (agent_format() != AGENT_PPROF) {
        add_to_tree(profile, root, frames, count, leaf, values[profile->drawn]);
        return;
    }
    for (size_t i = 0; i < count; i++)
        agent_pprof_frame(profile, &frames[i]);
    if (root || count == 0)
        agent_pprof_name(profile, root ? root : leaf ? leaf : "(no stack)");
    agent_pprof_end(profile, leaf, values, count_measures(profile));
}

void agent_draw_names(struct agent_profile *profile, const char *const *names, size_t count,
                      const int64_t *values)
{
    if (!(agent_format() & AGENT_PROFILES) || count == 0 || is_empty(profile, values))
        return;
    if (agent_format() == AGENT_PPROF) {
        while (count > 0)
            agent_pprof_name(profile, names[--count]);
        agent_pprof_end(profile, NULL, values, count_measures(profile));
        return;
    }
    struct node *node = NULL;
    for (size_t i = 0; i < count; i++)
        node = child_of(profile, node, names[i]);
    if (node)
        node->weight += values[profile->drawn];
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

static void write_collapsed(struct agent_text *out, const struct agent_profile *profile)
{
    out->failed |= profile->failed;
    if (agent_format() & AGENT_PROFILES)
        agent_append(out, "", 0); /* an empty profile is a report too */
    for (struct node *node = agent_table_first(&profile->nodes); node;
         node = agent_table_next(node))
        if (node->weight > 0)
            write_stack(out, node);
}

void agent_write_profile(struct agent_text *out, struct agent_profile *profile)
{
    if (agent_format() == AGENT_PPROF)
        agent_pprof_write(out, profile);
    else if (agent_format() == AGENT_HTML)
        agent_write_html(out, profile);
    else
        write_collapsed(out, profile);
    agent_table_finish(&profile->names);
    agent_table_finish(&profile->nodes);
}
