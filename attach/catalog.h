/* The agents that this command knows by name, and their libraries on this side. */
#ifndef CATALOG_H
#define CATALOG_H

#include "common.h"

/* catalog.py makes this from the README's tables. It ends with {0}. */
extern const struct catalog_entry {
    const char *name, *question;
} catalog[];

/* The entry whose name is the typed one, in any letter case, or NULL. */
const struct catalog_entry *catalog_entry(const char *typed);
/* Adds a table of the agents. */
void catalog_list(struct agent_text *out);

/* Does the typed text name a library's file, and not an agent? */
bool is_library_path(const char *typed);
/* The real path of an agent's library, from a name or a path. The caller frees it. */
char *catalog_find(const char *typed);
/* Says that catalog_find has found nothing. Returns false. */
bool catalog_fail(const char *typed);

/* Is the file, which may be NULL, a library that is built on agent_util? Closes the file. */
bool is_our_agent(FILE *file);
/* Prints an agent's options, with no JVM. */
enum exit_status catalog_help(const char *typed);

#endif
