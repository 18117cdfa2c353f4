#include "turn.h"

#include "objects.h"

#define PATIENCE INT64_C(5000000000)

/* The store that is under way. No batch ends during a store, so the store's shadows stay valid. */
static struct store store;
static uint64_t turns;
static int waiting;

/* The wait has a limit because a debugger can suspend a thread in the middle of a store. That
 * store is then left to the next reconciliation. */
void turn_await(void)
{
    while (store.thread && is_recording) {
        uint64_t turn = turns;
        waiting++;
        bool woken = recorder_wait(agent_now() + PATIENCE);
        waiting--;
        if (!woken && store.thread && turn == turns) {
            store.thread = NULL;
            totals.overtaken_stores++;
        }
    }
}

static void end_turn(void)
{
    store.thread->may_have_turn = false;
    store.thread = NULL;
    if (waiting > 0)
        recorder_wake();
}

void turn_take(struct store announced)
{
    if (announced.holder && announced.slot < announced.holder->slot_count) {
        store = announced;
        store.thread->may_have_turn = true;
        turns++;
    }
    recorder_unlock();
}

static void record_copy(uint32_t length)
{
    bool backwards = store.source == store.holder && store.start < store.slot;
    for (uint32_t done = 0; done < length; done++) {
        uint32_t i = backwards ? length - 1 - done : done;
        objects_store(store.thread, store.holder, store.slot + i,
                      store.source->slots[store.start + i]);
    }
}

/* An ArrayStoreException stops a copy at the first element that the target cannot hold. */
void turn_abandon(JNIEnv *jni, struct thread *thread)
{
    if (store.thread != thread)
        return;
    uint32_t copied = 0;
    while (copied < store.length && objects_slot_holds(jni, store.holder, store.slot + copied,
                                                       store.source->slots[store.start + copied]))
        copied++;
    record_copy(copied);
    end_turn();
}

static bool has_succeeded(JNIEnv *jni)
{
    return store.when == ALWAYS ||
           ((store.when == IF_HELD || store.holder->slots[store.slot] != store.target) &&
            objects_slot_holds(jni, store.holder, store.slot, store.target));
}

void turn_complete(JNIEnv *jni, struct thread *thread)
{
    if (store.thread == thread) {
        if (store.source)
            record_copy(store.length);
        else if (has_succeeded(jni))
            objects_store(thread, store.holder, store.slot, store.target);
        end_turn();
    }
}
