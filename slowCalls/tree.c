/* Merges the slow calls' stacks into a tree, from the watched method down. */
#include "report.h"

enum {
    LEAST_PERCENT = 2 /* a branch with less of the time is left out */
};

/* A method below its callers, or the state of the thread in its parent. */
struct node {
    const struct agent_frame *frame; /* from the stack that has the most time; NULL for a state */
    const char *state;
    int64_t nanos, heaviest;
    struct agent_table children;
};

static struct node *add_to_child(struct node *parent, const void *key, size_t size,
                                 struct node more)
{
    struct node *child = parent ? agent_table_put(&parent->children, key, size, sizeof *child) : 0;
    if (!child)
        return NULL;
    child->nanos += more.nanos;
    child->state = more.state ? agent_table_key(child) : NULL;
    if (more.nanos > child->heaviest) {
        child->heaviest = more.nanos;
        child->frame = more.frame;
    }
    return child;
}

static struct node *add_words(struct node *parent, const char *words, int64_t nanos)
{
    return add_to_child(parent, words, strlen(words),
                        (struct node){.state = words, .nanos = nanos});
}

static void add_share(struct node *root, const struct share *share)
{
    const struct agent_stack *stack = share->stack;
    struct node *node = stack->remark ? add_words(root, stack->remark, share->nanos) : root;
    for (size_t i = stack->depth; i-- > 0;)
        node = add_to_child(node, &stack->frames[i].method, sizeof(void *),
                            (struct node){&stack->frames[i], .nanos = share->nanos});
    add_words(node, share->state, share->nanos);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct node *a = left, *b = right;
    return AGENT_DESCENDING(a->nanos, b->nanos);
}

static bool is_shown(const struct node *node, int64_t total)
{
    return node && node->nanos >= total / 100 * LEAST_PERCENT;
}

static void write_node(struct agent_text *out, const struct node *node, int indent, int64_t total)
{
    agent_appendf(out, "%7.1f%%  %*s", 100 * (double)node->nanos / (double)total, indent, "");
    if (node->state) {
        agent_line(out, "%s", node->state);
        return;
    }
    const struct agent_method *method = node->frame->method;
    agent_line(out, "%s.%s(%s:%d)", method->class_name, method->name,
               method->source ? method->source : "UnknownFile", (int)node->frame->line);
}

/* Only a fork indents its branches, so that a long chain of calls stays on the screen. */
static void write_children(struct agent_text *out, struct node *parent, int indent, int64_t total)
{
    agent_table_sort(&parent->children, heaviest_first);
    struct node *first = agent_table_first(&parent->children);
    bool is_fork = first && is_shown(agent_table_next(first), total);
    for (struct node *child = first; is_shown(child, total); child = agent_table_next(child)) {
        write_node(out, child, indent + (is_fork ? 2 : 0), total);
        write_children(out, child, indent + (is_fork ? 4 : 0), total);
    }
}

static void free_children(struct node *parent)
{
    for (struct node *n = agent_table_first(&parent->children); n; n = agent_table_next(n))
        free_children(n);
    agent_table_finish(&parent->children);
}

void write_tree(struct agent_text *out, const struct findings *findings, int64_t total)
{
    if (agent_format() != AGENT_TEXT)
        return;
    struct node root = {0};
    for (size_t i = 0; i < findings->share_count; i++)
        add_share(&root, &findings->shares[i]);
    write_children(out, &root, 0, total);
    free_children(&root);
}
