#include <string.h>

#include "tree.h"

struct leaf {
    struct branch *branch;
    struct row row;
    struct leaf *next;
};

/* One word of a folded chain. Only the branches and leaves that will be shown are in the lists. */
struct branch {
    const char *text;
    struct branch *parent, *first_child, *last_child, *next;
    struct leaf *first_leaf, *last_leaf;
    bool is_shown;
};

/* A word under way: a link, and what has been folded into it. */
struct word {
    struct agent_text text;
    const char *collection; /* the first inner link, or NULL */
    bool is_in_key;
};

static void append_collection(struct word *word)
{
    const char *field = strrchr(word->collection, '.'), *start = field;
    while (start > word->collection && start[-1] != '.')
        start--;
    agent_appendf(&word->text, " (%.*s%s)", (int)(field - start), start,
                  word->is_in_key ? " keys" : "");
}

/* Ends the word, and returns its branch. If memory has run out, the word is left out. */
static struct branch *end_word(struct tree *tree, struct branch *parent, struct word *word)
{
    if (word->collection)
        append_collection(word);
    agent_append(&word->text, "", 1); /* so that the key begins with a string */
    agent_append(&word->text, (const void *)&parent, sizeof(void *));
    struct branch *branch = word->text.failed ? NULL
                                              : agent_table_put(&tree->branches, word->text.bytes,
                                                                word->text.size, sizeof *branch);
    if (branch && !branch->text)
        *branch = (struct branch){agent_table_key(branch), .parent = parent};
    agent_text_finish(&word->text);
    *word = (struct word){0};
    return branch ? branch : parent;
}

/* Returns the branch of all but the last word, which is left in `word`. */
static struct branch *fold(struct tree *tree, const struct chain *chain, struct word *word)
{
    struct branch *branch = chain->before ? fold(tree, chain->before, word) : NULL;
    const char *text = chain->link->text;
    if (!chain->link->is_inner) {
        branch = chain->before ? end_word(tree, branch, word) : NULL;
        agent_appendf(&word->text, "%s", text);
    } else if (strchr(text, '.')) {
        word->collection = word->collection ? word->collection : text;
        word->is_in_key |= strcmp(strrchr(text, '.'), ".key") == 0;
    } else if (!word->collection) {
        agent_appendf(&word->text, "[]");
    }
    if (chain->repeated && !chain->repeated->is_inner) {
        branch = end_word(tree, branch, word);
        agent_appendf(&word->text, "%s", chain->repeated->text);
    }
    if (chain->repeats && !word->collection)
        agent_appendf(&word->text, " ...");
    return branch;
}

void tree_add(struct tree *tree, const struct row *row)
{
    struct word word = {0};
    struct branch *branch = end_word(tree, fold(tree, row->key.chain, &word), &word);
    struct row_key key = {(const void *)branch, row->key.type, row->key.rank};
    struct leaf *leaf = branch ? agent_table_put(&tree->leaves, &key, sizeof key, sizeof *leaf) : 0;
    if (leaf) {
        leaf->branch = branch;
        leaf->row.key = row->key;
        agent_amount_add(&leaf->row.amount, row->amount);
    }
}

int64_t tree_leaf_count(const struct tree *tree)
{
    return (int64_t)agent_table_count(&tree->leaves);
}

static void show(struct leaf *leaf, struct branch *top)
{
    struct branch *branch = leaf->branch;
    *(branch->last_leaf ? &branch->last_leaf->next : &branch->first_leaf) = leaf;
    branch->last_leaf = leaf;
    for (; branch && !branch->is_shown; branch = branch->parent) {
        struct branch *parent = branch->parent ? branch->parent : top;
        *(parent->last_child ? &parent->last_child->next : &parent->first_child) = branch;
        parent->last_child = branch;
        branch->is_shown = true;
    }
}

static void write_leaf(struct agent_text *out, const struct row *row, int indent)
{
    static const char *const remarks[] = {
        [BY_STATIC] = "",
        [SOFTLY] = ", only softly reachable",
        [BY_FINALIZER] = ", held until the finalizer thread gets to them",
        [WEAKLY] = ", only weakly reachable",
        [UNKNOWN] = "",
    };
    agent_line(out, "%*s%lld object%s, %lld bytes of %s%s", indent, "",
               (long long)row->amount.objects, row->amount.objects == 1 ? "" : "s",
               (long long)row->amount.bytes, row->key.type, remarks[row->key.rank]);
}

/* A line goes on until the chains part, or one of them ends. */
static void write_branch(struct agent_text *out, const struct branch *branch, int indent)
{
    agent_appendf(out, "%*s%s", indent, "", branch->parent ? "-> " : "");
    agent_append_name(out, branch->text, "");
    while (!branch->first_leaf && branch->first_child == branch->last_child) {
        branch = branch->first_child;
        agent_appendf(out, " -> ");
        agent_append_name(out, branch->text, "");
    }
    agent_appendf(out, "\n");
    for (const struct leaf *leaf = branch->first_leaf; leaf; leaf = leaf->next) {
        if (leaf->row.key.type)
            write_leaf(out, &leaf->row, indent + 2);
    }
    for (const struct branch *child = branch->first_child; child; child = child->next)
        write_branch(out, child, indent + 2);
}

static int by_bytes(const void *left, const void *right)
{
    const struct leaf *a = left, *b = right;
    return AGENT_DESCENDING(a->row.amount.bytes, b->row.amount.bytes);
}

void tree_write(struct tree *tree, struct agent_text *out, int64_t most_leaves)
{
    struct branch top = {0};
    agent_table_sort(&tree->leaves, by_bytes);
    struct leaf *leaf = agent_table_first(&tree->leaves);
    for (; leaf && most_leaves-- > 0; leaf = agent_table_next(leaf))
        show(leaf, &top);
    for (const struct branch *root = top.first_child; root; root = root->next)
        write_branch(out, root, 0);
    agent_table_finish(&tree->branches);
    agent_table_finish(&tree->leaves);
}
