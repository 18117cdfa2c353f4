/* Which threads are inside a watched call just now. Hook.java writes this table, without a lock.
 * Only a thread's outermost watched call takes a slot: a call inside it can be slow only if the
 * outermost one is slow too. */
#ifndef SLOTS_H
#define SLOTS_H

#include <stdint.h>

enum {
    GROUPS = 8192, /* the low bits of a thread's id choose its group */
    GROUP_SIZE = 8,
    SLOTS = GROUPS * GROUP_SIZE,
    BLOCK_SIZE = 512,

    /* In place of a slot. */
    NESTED = -1,
    NO_ROOM = -2
};

struct slots {
    _Atomic int64_t owner[SLOTS]; /* the thread's id, or 0 if the slot is free */
    _Atomic int64_t began[SLOTS]; /* as System.nanoTime tells it, or 0 */
    _Atomic int64_t watch[SLOTS]; /* the id of the method's watch */
    /* Has any slot of this block been taken since the start? The sampler skips the others. */
    _Atomic int64_t is_used[SLOTS / BLOCK_SIZE];
};

#endif
