/* Makes one stack of the frames that a signal saw and those at the thread's next safepoint. */
#ifndef SPLICE_H
#define SPLICE_H

#include "../samples.h"

/* `seen` is where the thread was, but may lack callers, and methods, which are then NULL. `later`
 * is complete, but the thread has moved a little. If the two have a frame in common, this gives
 * `seen` the methods and callers of `later`, and returns true. `seen` needs room for both. */
bool splice(struct frames *seen, const struct frames *later);
/* Puts all of `later` below `seen`. */
void splice_end_to_end(struct frames *seen, const struct frames *later);
/* Removes the frames that have no method. Returns whether there was any. */
bool remove_nameless(struct frames *frames);

#endif
