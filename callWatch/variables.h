/* The variables of a watched method, by which a path can start. An argument is read early, when
 * the call begins. `this`, `result` and `thrown` are read late, when it ends. */
#ifndef VARIABLES_H
#define VARIABLES_H

#include "watch.h"

/* What variables_find gives in place of an argument's index. */
enum {
    NO_VARIABLE = -1,
    THIS = -2,
    RESULT = -3,
    THROWN = -4
};

/* A watch's `data`: one block of memory. */
struct variables {
    int first;        /* the index of the first argument: 1 if the method has a `this` */
    int count;        /* which takes in `this` */
    int captured;     /* the arguments of a lambda's body that come before arg0 */
    char result_type; /* 'V' if there is none */
    bool is_constructor;
    struct variable {
        const char *name;
        char type;
        bool is_nameless; /* its name is one that the agent has made up, such as arg0 */
    } items[];
};

/* For the entry probe: gives the watch its variables, unless it has them. NULL if memory ran out.
 */
const struct variables *variables_of(struct watch *watch, const struct classfile_site *site);
/* THIS, RESULT or THROWN for those names, and otherwise NO_VARIABLE. */
int variables_find_late(const char *name);
/* The same, or an argument's index. An argument goes by its name, and by arg0, arg1 and so on. */
int variables_find(const struct variables *variables, const char *name);
/* Is the argument to be masked? A generated class, such as a proxy, has no names. Its argument is
 * masked if another implementation has a name for it that hide= takes in. */
bool variables_hide(const struct watch *watch, int index);

/* Tells the user of each path in the chain whose variable no watched method has so far. False if
 * there is such a path. */
bool variables_check(struct agent_path *paths);

#endif
