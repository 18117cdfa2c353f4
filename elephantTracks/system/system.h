/* What elephantTracks and etrace alone ask of the operating system. Each of posix.c and windows.c
 * is empty but on its own systems. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "agent_os.h"

/* Runs a line in the shell, and returns the command's input, or NULL with errno set. pclose waits
 * for the command. */
FILE *system_start_command(const char *line);

/* A thread that must not call the JVM, or NULL. Joining waits for its end, and frees it. */
struct system_thread *system_start_thread(void (*work)(void *argument), void *argument);
void system_join_thread(struct system_thread *thread);
uintptr_t system_thread_id(void);

/* As if each thread of the process ran a full memory fence, wherever it is. It takes microseconds.
 * Where it has succeeded once, it always does. */
bool system_fence_all_threads(void);

/* For etrace's main: makes its arguments UTF-8, and has its stdin and stdout pass bytes as they
 * are. */
void system_begin_program(int *argc, char ***argv);

#endif
