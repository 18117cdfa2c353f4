/* A tree of weighted stacks, and its collapsed format. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile/internal.h"

#define NO_STACK "(no stack)"

/* A type and a method may be spelt alike, so the key has the kind before the text. */
static struct name *name_of(struct agent_profile *profile, struct agent_label label)
{
    const char kind[] = {(char)label.kind, (char)(label.line > 0)};
    struct agent_text key = {0};
    agent_append(&key, kind, sizeof kind);
    agent_append(&key, label.text, strlen(label.text));
    if (label.line > 0)
        agent_appendf(&key, ":%d", (int)label.line);
    struct name *name =
        key.failed ? NULL : agent_table_put(&profile->names, key.bytes, key.size, sizeof *name);
    agent_text_finish(&key);
    if (name && !name->number)
        *name = (struct name){.number = agent_table_count(&profile->names),
                              .text = (const char *)agent_table_key(name) + sizeof kind,
                              .kind = label.kind,
                              .has_line = label.line > 0};
    return name;
}

static struct node *child_of(struct agent_profile *profile, const struct node *parent,
                             struct agent_label label)
{
    struct place place = {parent, name_of(profile, label)};
    struct node *node =
        place.name ? agent_table_put(&profile->nodes, &place, sizeof place, sizeof *node) : NULL;
    if (!node)
        profile->failed = true;
    else if (!node->number)
        *node = (struct node){place, agent_table_count(&profile->nodes),
                              parent ? parent->depth + 1 : 1, 0};
    return node;
}

void agent_profile_add_labels(struct agent_profile *profile, const struct agent_label *labels,
                              size_t count, int64_t weight)
{
    struct node *node = NULL;
    for (size_t i = 0; i < count && weight > 0; i++)
        node = child_of(profile, node, labels[i]);
    if (node)
        node->weight += weight;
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

static struct agent_label root_label(const struct agent_profile *profile, const char *root)
{
    return (struct agent_label){root, profile->root_kind ? profile->root_kind : AGENT_KIND_REMARK,
                                0};
}

static enum agent_kind leaf_kind(const struct agent_profile *profile)
{
    return profile->leaf_kind ? profile->leaf_kind : AGENT_KIND_TYPE;
}

static void add_to_tree(struct agent_profile *profile, struct agent_label root,
                        const struct agent_frame *frames, size_t count, const char *leaf,
                        int64_t weight)
{
    struct node *node = root.text ? child_of(profile, NULL, root) : NULL;
    struct agent_text text = {0};
    for (size_t i = count; i-- > 0;) {
        int32_t line = i == 0 && profile->lines ? frames[i].line : 0;
        text.size = 0;
        agent_appendf(&text, "%s.%s", frames[i].method->class_name, frames[i].method->name);
        profile->failed |= text.failed;
        if (profile->failed)
            break;
        node = child_of(profile, node, (struct agent_label){text.bytes, AGENT_KIND_METHOD, line});
        if (node)
            node->place.name->is_under = agent_is_under(frames[i].method);
    }
    agent_text_finish(&text);
    if (leaf)
        node = child_of(profile, node, (struct agent_label){leaf, leaf_kind(profile), 0});
    else if (!node)
        node = child_of(profile, NULL, (struct agent_label){NO_STACK, AGENT_KIND_REMARK, 0});
    if (node)
        node->weight += weight;
}

static void add_frames(struct agent_profile *profile, struct agent_label root,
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
    if (root.text || count == 0)
        agent_pprof_name(profile, root.text ? root.text : leaf ? leaf : NO_STACK);
    agent_pprof_end(profile, leaf, values, count_measures(profile));
}

void agent_profile_add_values(struct agent_profile *profile, const char *root,
                              const struct agent_frame *frames, size_t count, const char *leaf,
                              const int64_t *values)
{
    add_frames(profile, root_label(profile, root), frames, count, leaf, values);
}

void agent_draw_names_as(struct agent_profile *profile, const char *const *names,
                         const enum agent_kind *kinds, size_t count, const int64_t *values)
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
    for (size_t i = 0; i < count; i++) {
        struct agent_label label = {names[i], kinds ? kinds[i] : AGENT_KIND_UNKNOWN, 0};
        node = child_of(profile, node, label);
    }
    if (node)
        node->weight += values[profile->drawn];
}

void agent_draw_stack(struct agent_profile *profile, const char *root,
                      const struct agent_stack *stack, const char *leaf, const int64_t *values)
{
    if (!(agent_format() & AGENT_PROFILES))
        return;
    struct agent_label first = root ? root_label(profile, root)
                                    : (struct agent_label){stack->remark, AGENT_KIND_REMARK, 0};
    /* A stack beyond the limit passed under= while it had frames, and would fail it now. */
    if (agent_stack_is_beyond_limit(stack) && agent_filters_stacks())
        agent_draw_names_as(profile, (const char *[]){first.text, leaf},
                            (enum agent_kind[]){first.kind, leaf_kind(profile)}, leaf ? 2 : 1,
                            values);
    else
        add_frames(profile, first, stack->frames, stack->depth, leaf, values);
}

static void write_stack(struct agent_text *out, const struct node *top)
{
    const char **names = agent_calloc(top->depth, sizeof *names);
    if (!names) {
        out->failed = true;
        return;
    }
    for (const struct node *node = top; node; node = node->place.parent)
        names[node->depth - 1] = node->place.name->text;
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

void agent_profile_finish(struct agent_profile *profile)
{
    agent_table_finish(&profile->names);
    agent_table_finish(&profile->nodes);
}

void agent_write_profile(struct agent_text *out, struct agent_profile *profile)
{
    if (agent_format() & (AGENT_PPROF | AGENT_HTML)) {
        struct agent_origin origin;
        agent_origin_init(&origin);
        if (agent_format() == AGENT_PPROF)
            agent_pprof_write(out, profile, &origin);
        else
            agent_write_html(out, profile, &origin);
        agent_origin_finish(&origin);
    } else {
        write_collapsed(out, profile);
    }
    agent_profile_finish(profile);
}
