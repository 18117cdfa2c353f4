#include <stdlib.h>
#include <string.h>

#include "rows.h"

enum {
    MOST_CLAIMS = 1000 /* bounds the memory that variables take */
};

struct entry {
    struct row row; /* holds its stack */
    jvmtiFrameInfo handler;
    uint32_t number;
    /* How many of the row's exceptions were still on their way at the last report. */
    int64_t put_off;
    bool is_claimed; /* by rows_claim_variables */
};

/* Guards all that follows. Its holder never calls the JVM. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table entries;   /* by stack, fate and handler */
static struct agent_table by_number; /* pointers to the entries, by row number */
static uint32_t last_number;
static int64_t rethrows;
static int64_t claims;

static struct entry *find(uint32_t number)
{
    struct entry **entry = agent_table_find(&by_number, &number, sizeof number);
    return entry ? *entry : NULL;
}

/* Finds or makes a row. NULL if memory ran out. */
static struct entry *entry_of(struct agent_stack *thrown, enum fate fate, jvmtiFrameInfo handler)
{
    int64_t key[] = {(intptr_t)thrown, fate, (intptr_t)handler.method, handler.location};
    struct entry *entry = agent_table_put(&entries, key, sizeof key, sizeof *entry);
    if (!entry || entry->number)
        return entry;
    while (++last_number == 0 || last_number == UINT32_MAX || find(last_number))
        continue;
    struct entry **pointer =
        agent_table_put(&by_number, &last_number, sizeof last_number, sizeof(void *));
    if (!pointer) {
        agent_table_remove(&entries, entry);
        return NULL;
    }
    *entry = (struct entry){
        {.thrown = agent_stack_share(thrown), .fate = fate}, handler, .number = last_number};
    return *pointer = entry;
}

/* A row keeps its first example, unless only the later one has variables. */
static void offer(struct entry *entry, struct example *example)
{
    struct example *kept = entry ? entry->row.example : NULL;
    if (entry && example && (!kept || (example->frames.size > 0 && kept->frames.size == 0))) {
        entry->row.example = example;
        example_release(kept);
    } else {
        example_release(example);
    }
}

/* Returns the number of the row in which the exception is counted afterwards. A row that is empty
 * has been reported, and with it this exception. */
static uint32_t move(uint32_t number, jint hash, enum fate fate, jvmtiFrameInfo handler)
{
    struct entry *from = find(number);
    struct entry *to = from && from->row.count ? entry_of(from->row.thrown, fate, handler) : NULL;
    if (!to)
        return number;
    from->row.count--;
    from->put_off -= from->put_off > from->row.count;
    to->row.count++;
    struct example *example = from->row.example;
    if (example && (example->exception == hash || from->row.count == 0)) {
        from->row.example = NULL;
        offer(example->exception == hash ? to : NULL, example);
    }
    return to->number;
}

uint32_t rows_throw(struct agent_stack *thrown)
{
    agent_lock(&lock);
    struct entry *entry = entry_of(thrown, ON_ITS_WAY, (jvmtiFrameInfo){0});
    uint32_t number = entry ? entry->number : 0;
    if (entry)
        entry->row.count++;
    agent_unlock(&lock);
    return number;
}

uint32_t rows_rethrow(uint32_t number, jint hash)
{
    agent_lock(&lock);
    rethrows += number != 0;
    number = move(number, hash, ON_ITS_WAY, (jvmtiFrameInfo){0});
    agent_unlock(&lock);
    return number;
}

uint32_t rows_settle(jvmtiEnv *jvmti, JNIEnv *jni, uint32_t number, jint hash,
                     jvmtiFrameInfo handler)
{
    struct agent_frame named = {0};
    if (number && handler.method)
        agent_name_frames(jvmti, jni, &handler, 1, &named);
    agent_lock(&lock);
    uint32_t moved = move(number, hash,
                          !handler.method ? UNCAUGHT
                          : named.method  ? CAUGHT
                                          : ON_ITS_WAY,
                          named.method ? handler : (jvmtiFrameInfo){0});
    if (moved != number)
        find(moved)->row.handler = named;
    agent_unlock(&lock);
    return moved;
}

bool rows_lack_example(uint32_t number)
{
    agent_lock(&lock);
    const struct entry *entry = find(number);
    bool lacks = entry && entry->row.count > 0 && !entry->row.example;
    agent_unlock(&lock);
    return lacks;
}

bool rows_claim_variables(uint32_t number)
{
    agent_lock(&lock);
    struct entry *entry = find(number);
    int64_t claim = entry && !entry->is_claimed ? ++claims : 0;
    if (entry)
        entry->is_claimed = true;
    agent_unlock(&lock);
    if (claim == MOST_CLAIMS + 1)
        agent_warn("the variables of %d stacks are kept: further rows get none", MOST_CLAIMS);
    return claim > 0 && claim <= MOST_CLAIMS;
}

void rows_offer_example(uint32_t number, struct example *example)
{
    agent_lock(&lock);
    offer(find(number), example);
    agent_unlock(&lock);
}

jvmtiFrameInfo rows_handler(uint32_t number)
{
    agent_lock(&lock);
    const struct entry *entry = find(number);
    jvmtiFrameInfo handler = entry ? entry->handler : (jvmtiFrameInfo){0};
    agent_unlock(&lock);
    return handler;
}

bool rows_have_same_class(uint32_t number, uint32_t other_number)
{
    agent_lock(&lock);
    const struct entry *one = find(number), *other = find(other_number);
    bool is_same = one && other && strcmp(one->row.thrown->label, other->row.thrown->label) == 0;
    agent_unlock(&lock);
    return is_same;
}

bool rows_have_any_on_its_way(void)
{
    bool found = false;
    agent_lock(&lock);
    for (struct entry *entry = agent_table_first(&entries); entry && !found;
         entry = agent_table_next(entry))
        found = entry->row.fate == ON_ITS_WAY && entry->row.count > 0;
    agent_unlock(&lock);
    return found;
}

static void remove_entry(struct entry *entry)
{
    agent_stack_release(entry->row.thrown);
    example_release(entry->row.example);
    agent_table_remove(&by_number,
                       agent_table_find(&by_number, &entry->number, sizeof entry->number));
    agent_table_remove(&entries, entry);
}

/* An exception that is on its way may be caught a moment later. So with delta it is put off to the
 * next report, and counts as taken by native code only if it is still on its way then. */
struct tally rows_take(bool is_last)
{
    agent_lock(&lock);
    struct tally tally = {agent_calloc(agent_table_count(&entries) + 1, sizeof *tally.rows), 0,
                          rethrows};
    for (struct entry *entry = agent_table_first(&entries), *next; entry && tally.rows;
         entry = next) {
        next = agent_table_next(entry);
        struct row row = entry->row;
        if (row.fate == ON_ITS_WAY && agent_is_delta() && !is_last)
            row.count = entry->put_off;
        if (row.count > 0) {
            example_share(row.example);
            tally.rows[tally.count++] = row;
        }
        if (!agent_is_delta())
            continue;
        entry->is_claimed = false;
        if (row.count > 0) { /* the example has been reported */
            example_release(entry->row.example);
            entry->row.example = NULL;
        }
        entry->put_off = entry->row.count -= row.count;
        if (entry->row.count == 0)
            remove_entry(entry);
    }
    if (agent_is_delta())
        rethrows = claims = 0;
    agent_unlock(&lock);
    return tally;
}

void tally_finish(struct tally *tally)
{
    for (size_t i = 0; i < tally->count; i++)
        example_release(tally->rows[i].example);
    free(tally->rows);
}

void rows_finish(void)
{
    for (struct entry *entry = agent_table_first(&entries); entry; entry = agent_table_next(entry))
        example_release(entry->row.example);
    agent_table_finish(&by_number);
    agent_table_finish(&entries);
    rethrows = claims = 0;
}
