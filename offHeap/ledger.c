#include <string.h>

#include "ledger.h"

#define SWEEP_PERIOD INT64_C(1000000000)

enum {
    MOST_ACCOUNTS = 50000
};

/* An account's values. Its number has the source, and for an older account also the size. */
enum {
    COUNT,
    BYTES,
    COUNT_BEFORE,
    BYTES_BEFORE
};

static const char older_label[] = "older";

struct block {
    struct agent_stack *account; /* held */
    int64_t size;
};

static struct agent_stack_table *accounts;

/* Guards what follows and the accounts' values, and keeps a sweep apart from a reading. The holder
 * of the lock never calls the JVM. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table blocks; /* by address */
static struct agent_amount sums[SOURCES];
static int64_t next_sweep;

bool ledger_init(void)
{
    accounts = agent_stack_table_create(MOST_ACCOUNTS);
    return accounts != NULL;
}

void ledger_finish(void)
{
    agent_table_finish(&blocks);
    memset(sums, 0, sizeof sums);
    agent_stack_table_destroy(accounts);
    accounts = NULL;
}

static enum source source_of(const struct agent_stack *account)
{
    return (enum source)(account->number % SOURCES);
}

static bool is_older(const struct agent_stack *account)
{
    return strcmp(account->label, older_label) == 0;
}

/* Drops the accounts that have nothing left, unless that was tried a moment ago. */
static bool sweep_if_due(void)
{
    agent_lock(&lock);
    bool is_due = agent_now() >= next_sweep;
    if (is_due) {
        agent_stack_table_sweep(accounts);
        next_sweep = agent_now() + SWEEP_PERIOD;
    }
    agent_unlock(&lock);
    return is_due;
}

struct agent_stack *ledger_account(jvmtiEnv *jvmti, JNIEnv *jni, enum source source,
                                   const jvmtiFrameInfo *frames, jint count, bool is_cut)
{
    struct agent_stack_key key = {frames, count, is_cut, NULL, source};
    struct agent_stack *account = agent_stack_hold(accounts, jvmti, jni, &key, NULL);
    bool is_table_full = account && count > 0 && account->depth == 0;
    if (!is_table_full || !sweep_if_due())
        return account;
    agent_stack_release(account);
    return agent_stack_hold(accounts, jvmti, jni, &key, NULL);
}

struct agent_stack *ledger_older_account(enum source source, int64_t size)
{
    struct agent_stack_key key = {.label = older_label, .number = size * SOURCES + source};
    return agent_stack_hold(accounts, NULL, NULL, &key, NULL);
}

/* The sign is 1 for a block that comes, and -1 for a block that goes. */
static void book(const struct block *block, int sign)
{
    struct agent_amount change = {sign, sign * block->size};
    agent_stack_count(block->account, COUNT, change.objects);
    agent_stack_count(block->account, BYTES, change.bytes);
    agent_amount_add(&sums[source_of(block->account)], change);
}

static void add(jlong address, struct block new_block, bool replaces)
{
    if (!new_block.account)
        return;
    struct agent_stack *unused = new_block.account;
    agent_lock(&lock);
    struct block *block = agent_table_put(&blocks, &address, sizeof address, sizeof *block);
    if (block && (!block->account || replaces)) {
        if (block->account) /* freed by code that has no probe */
            book(block, -1);
        unused = block->account;
        *block = new_block;
        book(block, 1);
    }
    agent_unlock(&lock);
    agent_stack_release(unused);
}

void ledger_add(jlong address, int64_t size, struct agent_stack *account)
{
    add(address, (struct block){account, size}, true);
}

void ledger_add_older(jlong address, int64_t size, struct agent_stack *account)
{
    add(address, (struct block){account, size}, false);
}

static void take_out(jlong address, bool only_if_older)
{
    agent_lock(&lock);
    struct block *block = agent_table_find(&blocks, &address, sizeof address);
    if (block && (!only_if_older || is_older(block->account))) {
        book(block, -1);
        agent_stack_release(block->account);
        agent_table_remove(&blocks, block);
    }
    agent_unlock(&lock);
}

void ledger_remove(jlong address)
{
    take_out(address, false);
}

void ledger_remove_older(jlong address)
{
    take_out(address, true);
}

void ledger_totals(struct agent_amount totals[SOURCES])
{
    agent_lock(&lock);
    memcpy(totals, sums, sizeof sums);
    agent_unlock(&lock);
}

/* A balance holds its account until the reading ends. NULL if memory ran out. */
static struct balance *balance_of(struct agent_table *reading, struct agent_stack *account)
{
    struct balance *balance = agent_table_put(reading, &account, sizeof(void *), sizeof *balance);
    if (balance && !balance->account)
        *balance = (struct balance){
            .account = agent_stack_share(account),
            .source = source_of(account),
            .is_older = is_older(account),
            .size = account->number / SOURCES,
            .before = {account->values[COUNT_BEFORE], account->values[BYTES_BEFORE]},
        };
    return balance;
}

void ledger_begin_reading(struct agent_table *reading)
{
    agent_lock(&lock);
    for (struct agent_stack *account = NULL; (account = agent_stack_next(accounts, account));) {
        bool is_in_use = account->values[COUNT] || account->values[BYTES_BEFORE];
        struct balance *balance = is_in_use ? balance_of(reading, account) : NULL;
        if (balance)
            balance->now = (struct agent_amount){account->values[COUNT], account->values[BYTES]};
    }
    agent_unlock(&lock);
}

void ledger_add_to_reading(struct agent_table *reading, struct agent_stack *account,
                           struct agent_amount amount)
{
    struct balance *balance = account ? balance_of(reading, account) : NULL;
    if (balance)
        agent_amount_add(&balance->now, amount);
    agent_stack_release(account);
}

void ledger_end_reading(struct agent_table *reading)
{
    agent_lock(&lock);
    for (struct balance *each = agent_table_first(reading); each; each = agent_table_next(each)) {
        each->account->values[COUNT_BEFORE] = each->now.objects;
        each->account->values[BYTES_BEFORE] = each->now.bytes;
        agent_stack_release(each->account);
    }
    agent_stack_table_sweep(accounts);
    agent_unlock(&lock);
    agent_table_finish(reading);
}
