/* The status with which the JVM is about to exit, for the option fail. */
#ifndef STATUS_H
#define STATUS_H

#include "state.h"

/* In Agent_OnLoad. */
bool status_watch(void);
/* Before the present thread detaches. */
void status_note_detach(void);
bool status_is_zero(void);

#endif
