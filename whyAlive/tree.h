/* Chains as text for people. Chains that start alike form a tree, and a collection's inner links
 * fold into the field that holds the collection. */
#ifndef TREE_H
#define TREE_H

#include "answer.h"

struct tree {
    struct agent_table branches, leaves;
};

/* Adds a row's objects at the end of its chain. A holder's chain is a row with no type. */
void tree_add(struct tree *tree, const struct row *row);
/* After the last tree_add: how many leaves there are. Rows that fold alike are one leaf. */
int64_t tree_leaf_count(const struct tree *tree);
/* Writes the leaves with most bytes, and frees the tree. */
void tree_write(struct tree *tree, struct agent_text *out, int64_t most_leaves);

#endif
