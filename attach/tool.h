/* The attach protocol is left to jattach, or to the JDK's jcmd where there is no jattach. */
#ifndef TOOL_H
#define TOOL_H

#include "jvm.h"

/* Starts the tool that has the JVM load a library. False, with a message, if there is no tool. */
bool tool_load(struct child *tool, const struct jvm *jvm, const char *library, const char *options);
/* Ends the tool if it still runs, and gives what the tool has printed. */
void tool_finish(struct child *tool, struct agent_text *answer);

/* Runs one of jcmd's commands in the JVM, and waits for the answer. False with a message. */
bool tool_ask(const struct jvm *jvm, const char *command, struct agent_text *answer);

#endif
