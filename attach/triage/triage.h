/* The command triage: runs several agents for a few seconds, and says what stands out. */
#ifndef TRIAGE_H
#define TRIAGE_H

#include "../jvm.h"

/* `program` is how the user names this command, for the commands that the summary suggests. */
enum exit_status triage_run(struct jvm *jvm, const char *program, const char *typed);
enum exit_status triage_help(void);

#endif
