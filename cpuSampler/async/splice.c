#include "splice.h"

enum {
    FURTHEST_MOVE = 64 /* frames that a thread leaves or enters before its next safepoint */
};

/* Are the frames of `seen` from i on those of `later` from j on? */
static bool agree(const struct frames *seen, jint i, const struct frames *later, jint j)
{
    for (; i < seen->count && j < later->count; i++, j++) {
        if (seen->all[i].method && seen->all[i].method != later->all[j].method)
            return false;
    }
    return i == seen->count || later->is_cut;
}

/* A frame that the signal saw keeps its location, unless that is 0, which may mean unknown. */
static void join(struct frames *seen, jint i, const struct frames *later, jint j)
{
    for (; j < later->count; i++, j++) {
        if (i >= seen->count || seen->all[i].location == 0)
            seen->all[i].location = later->all[j].location;
        seen->all[i].method = later->all[j].method;
    }
    seen->count = i;
    seen->is_cut = later->is_cut;
}

bool splice(struct frames *seen, const struct frames *later)
{
    for (jint i = 0; i < seen->count && i < FURTHEST_MOVE; i++) {
        for (jint j = 0; j < later->count && j < FURTHEST_MOVE; j++) {
            if (agree(seen, i, later, j)) {
                join(seen, i, later, j);
                return true;
            }
        }
    }
    return false;
}

void splice_end_to_end(struct frames *seen, const struct frames *later)
{
    join(seen, seen->count, later, 0);
}

bool remove_nameless(struct frames *frames)
{
    jint before = frames->count;
    frames->count = 0;
    for (jint i = 0; i < before; i++) {
        if (frames->all[i].method)
            frames->all[frames->count++] = frames->all[i];
    }
    return frames->count < before;
}
