/* Platform threads, by where they were started. A thread's bytes are the size of its stack. */
#ifndef THREADS_H
#define THREADS_H

#include "agent.h"

bool threads_init(JNIEnv *jni);
void threads_finish(void);

/* Notes the account of a thread that is about to start. Takes over the hold on the account. */
void thread_starting(jthread thread, struct agent_stack *account);

/* Adds the threads that are alive to a reading of the ledger. */
void add_threads(struct agent_table *reading, JNIEnv *jni);

#endif
