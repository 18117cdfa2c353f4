/* Private to agent_util: how filters and points recognise the objects of Scala and Kotlin. */
#ifndef OPTIONS_OBJECTS_H
#define OPTIONS_OBJECTS_H

#include <stdbool.h>
#include <string.h>

/* The members of a Scala object are in the class NAME$, and those of a Kotlin companion object in
 * NAME$Companion. Is this what follows NAME in such a class's name? */
static inline bool is_object_suffix(const char *suffix)
{
    return strcmp(suffix, "$") == 0 || strcmp(suffix, "$Companion") == 0;
}

#endif
