/* The ledger: each live block of memory by its address, and the sums for each stack. Any thread may
 * use the ledger between ledger_init and ledger_finish. */
#ifndef LEDGER_H
#define LEDGER_H

#include "agent.h"
#include "sources.h"

bool ledger_init(void);
void ledger_finish(void);

/* An account is a struct agent_stack that stands for the blocks of one source from one stack. The
 * caller gets a hold on the account, or NULL if memory ran out. */
struct agent_stack *ledger_account(jvmtiEnv *jvmti, JNIEnv *jni, enum source source,
                                   const jvmtiFrameInfo *frames, jint count, bool is_cut);
/* The account of the blocks that are older than the agent, and so have no stack, and that each have
 * this size. With the size 0, of those that have any size. */
struct agent_stack *ledger_older_account(enum source source, int64_t size);

/* These two take over the hold on the account, which may be NULL. A block from a probe replaces
 * what the ledger had at that address, and an older block does not. */
void ledger_add(jlong address, int64_t size, struct agent_stack *account);
void ledger_add_older(jlong address, int64_t size, struct agent_stack *account);
/* An address that the ledger lacks is ignored. */
void ledger_remove(jlong address);
/* The same, but a block from a probe stays. */
void ledger_remove_older(jlong address);

void ledger_totals(struct agent_amount totals[SOURCES]);

/* A reading is a table of these, with one for each account, at one moment. */
struct balance {
    struct agent_stack *account;
    enum source source;
    bool is_older;
    int64_t size; /* of each block of an older account, or 0 */
    struct agent_amount now;
    struct agent_amount before; /* in the previous reading */
};

/* Only one thread reads at a time. */
void ledger_begin_reading(struct agent_table *reading);
/* Adds what is not kept by address, such as a thread. Takes over the hold on the account. */
void ledger_add_to_reading(struct agent_table *reading, struct agent_stack *account,
                           struct agent_amount amount);
/* Makes the reading the previous one, and frees the table. */
void ledger_end_reading(struct agent_table *reading);

#endif
