/* One attach of one agent, from the load until the agent has no more to say. The agent answers
 * through files in a new directory of the JVM's: see agent_util/output/terminal.c. */
#ifndef VISIT_H
#define VISIT_H

#include "courier.h"
#include "library.h"

enum channel {
    OUT,
    ERR,
    STATUS,
    SPOOL,
    CHANNELS
};

/* What an agent says, for a caller that does not want it shown. */
struct answer {
    struct agent_text out, err, file;
};

/* Set the first three members, and leave the rest zero. The visit frees the library. */
struct visit {
    const struct jvm *jvm;
    struct library library;
    struct answer *answer; /* NULL shows the answer, and writes its files */

    struct directory directory;
    int fds[CHANNELS], channel_count;
    uint64_t offsets[CHANNELS];
    struct courier courier;
    struct child loader, stopper;
    bool has_begun, is_stopping, is_over, has_lost_output;
    char status; /* the agent's digit, or 0 */
};

/* False with a message. End the visit in either case. */
bool visit_begin(struct visit *visit, const char *options);
/* Passes on what the agent has said, and an interruption to the agent. False once it is over. */
bool visit_poll(struct visit *visit);
/* Has the JVM yet to return from Agent_OnAttach? */
bool visit_is_loading(struct visit *visit);
/* Is the visit over, with no status from the agent? The JVM has then not loaded it, or has ended.
 */
bool visit_got_no_answer(const struct visit *visit);
/* Removes the visit's files. If the agent gave no status, says why. */
enum exit_status visit_end(struct visit *visit);
/* All of those, in turn. */
enum exit_status visit_run(struct visit *visit, const char *options);

void answer_finish(struct answer *answer);

#endif
