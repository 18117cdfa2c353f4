/* The rows in which exceptions are counted. Any thread may call these.
 *
 * A row is known by its number, because with delta a report frees the rows. An exception whose row
 * is gone has been reported, and is not counted again. No row has the number 0 or UINT32_MAX. */
#ifndef ROWS_H
#define ROWS_H

#include "example.h"

enum fate {
    ON_ITS_WAY, /* in a report: no handler came, so native code or the JVM has taken it */
    CAUGHT,
    UNCAUGHT,
};

struct row {
    struct agent_stack *thrown; /* of the first throw; its label is the exception's signature */
    enum fate fate;
    struct agent_frame handler; /* if it was caught */
    int64_t count;
    struct example *example; /* the first of the exceptions that are counted here, or NULL */
};

/* These three count an exception, or move its count, and return the number of its new row. `hash`
 * is the exception's identity hash: an example moves along with its exception. */
uint32_t rows_throw(struct agent_stack *thrown);
uint32_t rows_rethrow(uint32_t number, jint hash);
/* A handler with no method means that the exception is uncaught. */
uint32_t rows_settle(jvmtiEnv *jvmti, JNIEnv *jni, uint32_t number, jint hash,
                     jvmtiFrameInfo handler);

bool rows_lack_example(uint32_t number);
/* For a row that rows_throw has returned: true once for each stack, and with delta once between two
 * reports. */
bool rows_claim_variables(uint32_t number);
/* Takes over the example, which may be NULL. */
void rows_offer_example(uint32_t number, struct example *example);

/* The row's handler. Its method is NULL if the row no longer exists, or if the row's exceptions
 * were not caught. */
jvmtiFrameInfo rows_handler(uint32_t number);
bool rows_have_same_class(uint32_t number, uint32_t other_number);
bool rows_have_any_on_its_way(void);

struct tally {
    struct row *rows; /* copies; NULL if memory ran out */
    size_t count;
    int64_t rethrows;
};

/* For a report. The copies' stacks last until the table of stacks is swept. */
struct tally rows_take(bool is_last);
void tally_finish(struct tally *tally);
void rows_finish(void);

/* report.c: adds the `max` largest rows, or in a profile all. Sorts the tally. */
void write_report(struct agent_text *out, struct tally *tally, int64_t max, enum agent_cause cause);

#endif
