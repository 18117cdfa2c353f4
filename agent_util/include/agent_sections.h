/* Critical sections: they keep callbacks apart from an agent's last report. */
#ifndef AGENT_SECTIONS_H
#define AGENT_SECTIONS_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A critical section. An event can arrive on any thread, even during VMDeath or after it was
 * disabled, so a callback begins with agent_enter and returns at once if that is false. The last
 * report waits for every agent_leave. Neither call blocks or calls the JVM, so all callbacks may
 * use them. They keep the agent open, not other threads out: shared data still needs a mutex. */
bool agent_enter(void);
void agent_leave(void);

/* An agent with no struct agent calls these itself: the first before it enables events, the second
 * in VMDeath. That refuses new sections and waits for the others: false if they take over 5 s. */
void agent_sections_open(void);
bool agent_sections_close(void);

#ifdef __cplusplus
}
#endif

#endif
