/* Agents that collect before each periodic report, and have the same period, fall into step and
 * share one collection. Their libraries share no symbol, so they meet in the JVM: the first defines
 * a class with one static field, which holds the address of this board. */
#include <stdlib.h>

#include "lifecycle/internal.h"

/* The number is that of the board's layout. */
#define BOARD_CLASS "java/lang/JvmtiHook_board1"

enum {
    BEATS = 8
};

struct board {
    struct agent_mutex lock; /* guards the beats */
    struct beat {
        int64_t period, due;
    } beats[BEATS];
    struct agent_mutex collecting; /* held during a collection, and only by the timers' threads */
    int64_t collection_began;      /* the latest that took place; guarded by collecting */
};

static struct board *board;
static _Atomic int64_t due; /* this agent's latest tick, or its next */

static jclass board_class(JNIEnv *jni)
{
    static const char bytes[] = "\xCA\xFE\xBA\xBE\0\0\0\x34\0\7" /* Java 8; six constants */
                                "\1\0\x1A" BOARD_CLASS "\7\0\1\1\0\x10java/lang/Object\7\0\3"
                                "\1\0\2at\1\0\1J"
                                "\x10\x30\0\2\0\4\0\0"   /* final synthetic class, no interface */
                                "\0\1\0\x0A\0\5\0\6\0\0" /* private static long at */
                                "\0\0\0\0";              /* no method, no attribute */
    jclass klass =
        (*jni)->DefineClass(jni, BOARD_CLASS, NULL, (const jbyte *)bytes, sizeof bytes - 1);
    (*jni)->ExceptionClear(jni); /* a LinkageError, if another agent came first */
    return klass ? klass : (*jni)->FindClass(jni, BOARD_CLASS);
}

/* The JVM starts its agents one at a time. Without a board, the agent collects for itself. */
void agent_beat_join(JNIEnv *jni)
{
    jclass klass = board ? NULL : board_class(jni);
    jfieldID field = klass ? (*jni)->GetStaticFieldID(jni, klass, "at", "J") : NULL;
    (*jni)->ExceptionClear(jni);
    if (!field)
        return;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    board = (struct board *)(intptr_t)(*jni)->GetStaticLongField(jni, klass, field);
    if (!board && (board = agent_calloc(1, sizeof *board))) {
        agent_mutex_init(&board->lock);
        agent_mutex_init(&board->collecting);
        (*jni)->SetStaticLongField(jni, klass, field, (intptr_t)board);
    }
}

/* Takes up the tick that another agent has planned, if that leaves the program half a period. */
int64_t agent_beat_next(int64_t period)
{
    int64_t now = agent_now();
    if (!board)
        return now + period;
    agent_lock(&board->lock);
    struct beat *beat = board->beats;
    for (struct beat *other = beat; other < board->beats + BEATS; other++) {
        if (beat->period != period && (other->period == period || other->due < beat->due))
            beat = other;
    }
    if (beat->period != period || beat->due < now + period / 2 || beat->due == due)
        *beat = (struct beat){period, now + period};
    int64_t next = beat->due;
    agent_unlock(&board->lock);
    due = next;
    return next;
}

bool agent_beat_collect(JNIEnv *jni, bool (*collect)(JNIEnv *jni, enum agent_cause cause))
{
    if (!board)
        return collect(jni, AGENT_PERIOD);
    agent_lock(&board->collecting);
    int64_t now = agent_now();
    bool done = board->collection_began >= due;
    if (!done && (done = collect(jni, AGENT_PERIOD)))
        board->collection_began = now;
    agent_unlock(&board->collecting);
    return done;
}
