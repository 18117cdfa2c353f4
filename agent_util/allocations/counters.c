/* Lets the hook count an object with no native call.
 *
 * The hook makes a key from the probe, the object's class and the calling context, and looks the
 * key up in a table in native memory. If the key is missing, the hook calls probes.c, which finds
 * the site in the slow way. Once the context is trusted, the key gets an entry that names the
 * site's counter. Each platform thread has a row with its own copy of every counter, so a count is
 * a plain addition. A census adds up the rows.
 *
 * Whatever does not fit here takes the native call each time, and is counted all the same. The hook
 * may read this memory at any time, even after a stop, so the memory is never freed. */
#include <stddef.h>

#include "tracking.h"

/* The first three are as in HookBase.java, and so are the structs. */
enum {
    OWNER_SLOTS = 1 << 13,
    QUICK_PROBES = 1 << 18,
    BUCKET_BITS = 17,
    ENTRIES = 1 << 19,
    COUNTERS = 1 << 18,
    MOST_ROWS = 1024,
    LARGEST_PAGE = 1 << 16
};

/* Entry 0 ends a chain. Counter 0 belongs to no site, and takes the counts that nobody wants. */
struct entry {
    int64_t key;
    int32_t next;
    _Atomic uint32_t checked; /* the entry is valid while this is the board's version */
    int32_t counter;
    int32_t begun;       /* the counter that has had this object since its `new` */
    int32_t base, scale; /* for the size of an array; both 0 for an instance */
};

struct row {
    int64_t until_check;
    struct {
        _Atomic int64_t objects, bytes; /* the bytes are those of arrays alone */
    } counters[COUNTERS];
};

struct board {
    _Atomic int32_t is_on;
    _Atomic uint32_t version;
    int32_t depth, watches, first_probe, alignment;
    char padding[LARGEST_PAGE - 24]; /* the tables after the owners are cleared by the page */
    struct owner {
        _Atomic int64_t thread, row;
    } owners[OWNER_SLOTS];                  /* by the low bits of a thread's id */
    _Atomic int32_t of_probe[QUICK_PROBES]; /* by its rank: the counter of its `new` */
    _Atomic int32_t buckets[1 << BUCKET_BITS];
    struct entry entries[ENTRIES];
    struct site *_Atomic sites[COUNTERS]; /* by counter */
};

/* A row outlives its thread, with its counts, and then serves another thread. */
struct lease {
    struct row *row;
    struct owner *owner; /* NULL while the row is free */
};

static struct board *_Atomic board;
static agent_key own_lease;

/* Guards the rest, and the writing of the board's tables. Its holder never calls the JVM. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct lease leases[MOST_ROWS];
static atomic_int rows_made, entries_made, counters_made;
static atomic_bool is_out_of_rows;

static void end_lease(void *held)
{
    struct lease *lease = held;
    agent_lock(&lock);
    lease->owner->thread = 0;
    lease->owner->row = 0;
    lease->owner = NULL;
    is_out_of_rows = false;
    agent_unlock(&lock);
}

bool counters_set_up(JNIEnv *jni, jclass base)
{
    if (!board && agent_key_create(&own_lease, end_lease))
        board = agent_reserve(sizeof *board);
    if (!board)
        return agent_fail("No address space for the counters");
    jfieldID field = (*jni)->GetStaticFieldID(jni, base, "board", "J");
    if (field)
        (*jni)->SetStaticLongField(jni, base, field, (jlong)(intptr_t)board);
    return agent_check_jni(jni, "give the hook its counters");
}

void counters_start(int depth, int32_t first_probe, int32_t alignment)
{
    counters_stop(); /* again: a thread may have been inside the hook at the last stop */
    board->depth = depth;
    board->watches = !tracking.counts_only;
    board->first_probe = first_probe;
    board->alignment = alignment;
    board->is_on = true;
}

void counters_stop(void)
{
    if (!board)
        return;
    agent_clear_reserved(board->of_probe, sizeof *board - offsetof(struct board, of_probe));
    for (int i = 0; i < rows_made; i++)
        agent_clear_reserved(leases[i].row, sizeof(struct row));
    entries_made = counters_made = 0;
}

void counters_turn(bool is_on)
{
    if (board)
        board->is_on = is_on;
}

void counters_set_version(unsigned version)
{
    if (board)
        board->version = version;
}

/* A free row, or NULL. The caller holds the lock. */
static struct lease *free_lease(void)
{
    for (int i = 0; i < rows_made; i++)
        if (!leases[i].owner)
            return &leases[i];
    struct row *row = rows_made < MOST_ROWS ? agent_reserve(sizeof *row) : NULL;
    is_out_of_rows = !row;
    if (!row)
        return NULL;
    leases[rows_made].row = row;
    return &leases[rows_made++];
}

void counters_take_row(jlong carrier)
{
    struct owner *owner = &board->owners[carrier & (OWNER_SLOTS - 1)];
    /* A thread has the id 0 while it is being constructed. */
    if (owner->thread || !carrier || is_out_of_rows)
        return;
    /* A thread of the system gets a new id each time that it attaches to the JVM. */
    struct lease *lease = agent_key_get(own_lease);
    if (lease)
        end_lease(lease);
    agent_lock(&lock);
    lease = owner->thread ? NULL : free_lease();
    if (lease) {
        lease->owner = owner;
        owner->thread = carrier;
        owner->row = (intptr_t)lease->row;
    }
    agent_unlock(&lock);
    agent_key_set(own_lease, lease);
}

bool counters_check_is_due(void)
{
    struct lease *lease = agent_key_get(own_lease);
    bool is_due = lease && lease->row->until_check < 0;
    if (is_due)
        lease->row->until_check = SPOT_CHECK - 1;
    return is_due;
}

/* The caller holds the lock, and has made sure that there is room. */
static int32_t counter_of(struct site *site)
{
    if (site && !site->counter) {
        board->sites[++counters_made] = site;
        site->counter = counters_made;
    }
    return site ? site->counter : 0;
}

static bool has_room(void)
{
    return entries_made + 1 < ENTRIES && counters_made + 2 < COUNTERS;
}

void counters_add_probe(int32_t probe, struct site *site)
{
    uint32_t rank = (uint32_t)(probe - board->first_probe);
    if (rank >= QUICK_PROBES || board->of_probe[rank] || !has_room())
        return;
    agent_lock(&lock);
    if (has_room())
        board->of_probe[rank] = counter_of(site);
    agent_unlock(&lock);
}

struct site *counters_site_of_probe(int32_t probe)
{
    uint32_t rank = (uint32_t)(probe - board->first_probe);
    return rank < QUICK_PROBES ? board->sites[board->of_probe[rank]] : NULL;
}

static _Atomic int32_t *bucket_of(jlong key)
{
    return &board->buckets[(uint64_t)key >> (64 - BUCKET_BITS)];
}

static struct entry *find(jlong key)
{
    int32_t index = *bucket_of(key);
    while (index && board->entries[index].key != key)
        index = board->entries[index].next;
    return index ? &board->entries[index] : NULL;
}

void counters_add_key(jlong key, const struct counting *how, unsigned version)
{
    struct entry *entry = find(key);
    if (entry && board->sites[entry->counter] == how->site && entry->checked != version)
        entry->checked = version;
    if (entry || !has_room())
        return;
    agent_lock(&lock);
    if (has_room() && !find(key)) {
        board->entries[++entries_made] = (struct entry){
            .key = key,
            .next = *bucket_of(key),
            .checked = version,
            .counter = counter_of(how->site),
            .begun = counter_of(how->begun),
            .base = how->layout.base,
            .scale = how->layout.scale,
        };
        *bucket_of(key) = entries_made; /* last, so that the hook finds only whole entries */
    }
    agent_unlock(&lock);
}

void counters_remove_key(jlong key)
{
    struct entry *entry = find(key);
    if (entry)
        entry->checked = board->version - 1;
}

struct site *counters_site(int32_t counter)
{
    return board->sites[counter];
}

struct agent_amount counters_sum(const struct site *site)
{
    struct agent_amount sum = {0};
    int32_t counter = site->counter;
    for (int i = 0; counter && i < rows_made; i++) {
        sum.objects += leases[i].row->counters[counter].objects;
        sum.bytes += leases[i].row->counters[counter].bytes;
    }
    return sum;
}
