/* Where file= leads, when the JVM and the user may see different files. */
#ifndef DESTINATION_H
#define DESTINATION_H

#include "jvm.h"

/* Must this command write the file, since the JVM cannot? `typed` is the value of file=, or NULL
 * for a file that an agent names itself, in the current directory. */
bool destination_is_ours(const struct jvm *jvm, const char *typed);

/* Enters the directory of a typed path, so that no change to the path can redirect a later write.
 * Returns the file's name, with the JVM's pid for %p, which the caller frees. NULL with a message.
 */
char *destination_enter(const struct jvm *jvm, const char *typed);
/* agent_file_open for a name in the current directory. */
bool destination_open(const struct jvm *jvm, struct agent_file *file, const char *name);
/* Says "writing PATH". */
void destination_announce(const struct agent_file *file);

#endif
