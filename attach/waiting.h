/* Waiting for a JVM: progress on the terminal, and Ctrl-C. */
#ifndef WAITING_H
#define WAITING_H

#include "jvm.h"

/* Names the work in the line of progress. `length` is how long the work should take, or 0. */
void waiting_begin(const char *work, int64_t length);
/* Sleeps for a moment. False, with a message, if the user no longer wants to wait. */
bool waiting_pause(const struct jvm *jvm);

/* Should the work end early? So it should after Ctrl-C, or once its output has nowhere to go. */
bool waiting_is_interrupted(void);
void waiting_interrupt(void);

#endif
