/* What the tables of a struct agent_profile hold. */
#ifndef PROFILE_TREE_H
#define PROFILE_TREE_H

#include <stddef.h>
#include <stdint.h>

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

#endif
