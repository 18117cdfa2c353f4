/* The lock is taken at each event, so a mutex would be a quarter of a hook's cost.
 *
 * It is a flag, and releasing it wakes nobody: one waiter polls, and the others queue behind that
 * one. A busy thread thus runs on for a while, and the shadow heap stays in its core's cache.
 *
 * A user that has taken the flag many times in a row becomes the favourite, and no longer takes the
 * flag. The favourite only notes that it is inside, and then checks that it is still the favourite.
 * Those two steps need a memory fence between them. The next thread to take the flag pays for that
 * fence: the thread ends the favour, has all threads run a fence, and waits until the favourite is
 * outside. */
#include "lock.h"

#include "system/system.h"

enum {
    POLL_NANOS = 20000,
    LONG_STREAK = 4096, /* outweighs the cost of ending a favour */
};

static atomic_bool is_taken;
static struct agent_mutex queue = AGENT_MUTEX_INIT;
static bool may_favour;
static struct lock_user *_Atomic favourite; /* changed by the thread that has the flag */

/* Under the lock. */
static atomic_bool *held; /* is_taken, or the favourite's is_inside */
static const struct lock_user *latest;
static unsigned streak;

static struct agent_mutex changing = AGENT_MUTEX_INIT;
static struct agent_condition changed;

void recorder_setup_lock(void)
{
    may_favour = system_fence_all_threads();
    agent_condition_init(&changed);
}

static bool take_flag(void)
{
    return !atomic_exchange_explicit(&is_taken, true, memory_order_acquire);
}

void recorder_lock(void)
{
    if (!take_flag()) {
        agent_lock(&queue);
        while (!take_flag())
            agent_sleep(POLL_NANOS);
        agent_unlock(&queue);
    }
    struct lock_user *former = favourite;
    if (former) {
        favourite = NULL;
        system_fence_all_threads();
        while (former->is_inside)
            agent_sleep(POLL_NANOS);
    }
    held = &is_taken;
}

static void lock_and_count(struct lock_user *user)
{
    recorder_lock();
    streak = user == latest ? streak + 1 : 0;
    latest = user;
    if (streak == LONG_STREAK && may_favour) {
        favourite = user;
        streak = 0;
    }
}

void recorder_lock_as(struct lock_user *user)
{
    atomic_store_explicit(&user->is_inside, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&favourite, memory_order_acquire) == user) {
        held = &user->is_inside;
    } else {
        atomic_store_explicit(&user->is_inside, false, memory_order_release);
        lock_and_count(user);
    }
}

void recorder_unlock(void)
{
    atomic_store_explicit(held, false, memory_order_release);
}

bool recorder_wait(int64_t deadline)
{
    agent_lock(&changing);
    recorder_unlock();
    bool woken = agent_wait_until(&changed, &changing, deadline);
    agent_unlock(&changing);
    recorder_lock();
    return woken;
}

void recorder_wake(void)
{
    agent_lock(&changing);
    agent_notify_all(&changed);
    agent_unlock(&changing);
}
