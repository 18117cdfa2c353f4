/* What the user asked for. A name that matches nothing is an error of the report. */
#ifndef QUESTION_H
#define QUESTION_H

#include "types.h"

enum {
    MOST_NAMED = 32 /* fields */
};

struct named_field {
    char *name;       /* CLASS.FIELD, with the class that the user named */
    char *declared;   /* the same with the class that declares the field */
    const char *type; /* the name of the class that the user named */
};

struct question {
    const char *class_names, *field_names; /* as typed, or NULL */
    bool loaders;

    struct named_field fields[MOST_NAMED];
    size_t field_count;
    bool wants_holders;
};

/* Takes the first three members, fills in the others, and marks the targets in `types`. False if
 * there is nothing to answer. */
bool read_question(struct question *question, struct types *types, JNIEnv *jni);
void question_finish(struct question *question);

#endif
