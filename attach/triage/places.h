/* Charges each sample to a method of the program's own, and not to the library that the method has
 * called. */
#ifndef PLACES_H
#define PLACES_H

#include "evidence.h"

/* The samples that are charged to one method. */
struct place {
    int64_t count, amount;
    const struct sample *example; /* one at the method's heaviest line */
    size_t own;                   /* the index of the method among the example's frames */
    int64_t line_amount;          /* of that line */
};

/* Is a frame in code that the program or one of its libraries brings? */
bool is_outside_jdk(const struct frame *frame);
/* Is it in neither the JDK nor a well-known library? */
bool is_programs_own(const struct frame *frame);
/* The index of the innermost frame that is the program's own. Failing that, of the innermost
 * outside the JDK, or else 0. */
size_t own_frame(const struct frame *frames, size_t depth);

/* Fills a table with a struct place for each method's name, from the samples that pass the test,
 * which may be NULL. */
void places_gather(struct agent_table *places, const struct samples *samples,
                   bool (*test)(const struct sample *sample));
/* The same, but charges each sample to the method's nearest caller of the program's own. */
void places_gather_callers(struct agent_table *places, const struct samples *samples,
                           bool (*test)(const struct sample *sample));

#endif
