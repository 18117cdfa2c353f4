/* The size and some items of an array or collection, read from its private fields.
 *
 * Other threads may be changing the collection, or may not have finished making it. So any
 * reference may be null, no size is trusted to fit its array, and every walk has a limit. */
#include "values/internal.h"

enum {
    MOST_WORK =
        4096, /* slots and nodes: a table can have millions of slots, and nearly all empty */
    MOST_WRAPPERS = 8,
    TALLEST_TREE = 64,
};

static bool wants_more(struct items *items)
{
    return items->count < items->wanted && items->count < items->size && items->work++ < MOST_WORK;
}

static void add(struct items *items, jobject key, jobject value)
{
    items->keys[items->count] = key;
    items->values[items->count++].l = value;
}

static jsize length_of(JNIEnv *jni, jarray array)
{
    return array ? (*jni)->GetArrayLength(jni, array) : 0;
}

static jvalue element_at(JNIEnv *jni, jarray array, char type, jsize index)
{
    jvalue value = {.j = 0};
    if (type == 'Z')
        (*jni)->GetBooleanArrayRegion(jni, array, index, 1, &value.z);
    else if (type == 'B')
        (*jni)->GetByteArrayRegion(jni, array, index, 1, &value.b);
    else if (type == 'C')
        (*jni)->GetCharArrayRegion(jni, array, index, 1, &value.c);
    else if (type == 'S')
        (*jni)->GetShortArrayRegion(jni, array, index, 1, &value.s);
    else if (type == 'I')
        (*jni)->GetIntArrayRegion(jni, array, index, 1, &value.i);
    else if (type == 'J')
        (*jni)->GetLongArrayRegion(jni, array, index, 1, &value.j);
    else if (type == 'F')
        (*jni)->GetFloatArrayRegion(jni, array, index, 1, &value.f);
    else if (type == 'D')
        (*jni)->GetDoubleArrayRegion(jni, array, index, 1, &value.d);
    else
        value.l = (*jni)->GetObjectArrayElement(jni, array, index);
    return value;
}

/* For ARRAY, SLICE and RING. The elements may wrap around the array's end. */
static void read_slice(JNIEnv *jni, jobject object, const struct layout *layout,
                       struct items *items)
{
    jarray array = layout->shape == ARRAY ? object : object_at(jni, object, layout, 0);
    int64_t length = length_of(jni, array), first = 0;
    items->size = length;
    if (layout->shape == ARRAY) {
        items->type = content_type(layout);
    } else if (layout->shape == RING) {
        first = int_at(jni, object, layout, 1);
        items->size = length ? (int_at(jni, object, layout, 2) - first + length) % length : 0;
    } else if (layout->fields[1]) {
        items->size = int_at(jni, object, layout, 1);
        first = layout->fields[2] ? int_at(jni, object, layout, 2) : 0;
    }
    if (length == 0 || first < 0)
        return;
    for (int64_t i = items->skip; i < items->size && i < length && wants_more(items); i++)
        items->values[items->count++] =
            element_at(jni, array, items->type, (jsize)((first + i) % length));
}

static void read_few(const struct reader *reader, jobject object, const struct layout *layout,
                     struct items *items)
{
    jobject elements[2];
    for (items->size = 0; items->size < 2 && layout->fields[items->size]; items->size++)
        elements[items->size] = object_at(reader->jni, object, layout, (int)items->size);
    if (items->size == 2 && agent_is_filler_element(reader, elements[1]))
        items->size = 1;
    for (int64_t i = items->skip; i < items->size && wants_more(items); i++)
        add(items, NULL, elements[i]);
}

static void read_sparse(JNIEnv *jni, jarray array, struct items *items)
{
    jsize length = length_of(jni, array), width = items->is_map ? 2 : 1;
    for (jsize i = 0; i + width <= length && wants_more(items); i += width) {
        jobject first = (*jni)->GetObjectArrayElement(jni, array, i);
        if (first)
            add(items, first,
                items->is_map ? (*jni)->GetObjectArrayElement(jni, array, i + 1) : first);
    }
}

static void read_enum_set(JNIEnv *jni, jarray constants, uint64_t bits, struct items *items)
{
    for (uint64_t rest = bits; rest; rest >>= 1)
        items->size += (int64_t)(rest & 1);
    for (jsize i = 0; i < length_of(jni, constants) && bits && wants_more(items); i++, bits >>= 1) {
        if (bits & 1)
            add(items, NULL, (*jni)->GetObjectArrayElement(jni, constants, i));
    }
}

static void read_enum_map(const struct reader *reader, jarray constants, jarray values,
                          struct items *items)
{
    JNIEnv *jni = reader->jni;
    jsize length = length_of(jni, values);
    for (jsize i = 0; i < length && i < length_of(jni, constants) && wants_more(items); i++) {
        jobject value = (*jni)->GetObjectArrayElement(jni, values, i);
        if (value)
            add(items, (*jni)->GetObjectArrayElement(jni, constants, i),
                agent_layout_of(reader, value)->shape == NOTHING ? NULL : value);
    }
}

/* Follows the nodes' field number `link`, and deletes the reference to each node. */
static void read_chain(const struct reader *reader, jobject node, int link, struct items *items)
{
    JNIEnv *jni = reader->jni;
    while (node && wants_more(items)) {
        const struct layout *layout = agent_layout_of(reader, node);
        jobject next = NULL;
        if (layout->shape == TREE_BIN) {
            next = object_at(jni, node, layout, 0);
        } else if (layout->shape == NODE && layout->fields[link]) {
            if (items->skip > 0) { /* the user has asked for this much work */
                items->skip--;
                items->work--;
            } else {
                add(items, layout->fields[0] ? object_at(jni, node, layout, 0) : NULL,
                    object_at(jni, node, layout, 1));
            }
            next = object_at(jni, node, layout, link);
        }
        (*jni)->DeleteLocalRef(jni, node);
        node = next;
    }
}

static void read_table(const struct reader *reader, jarray table, struct items *items)
{
    JNIEnv *jni = reader->jni;
    for (jsize i = 0, length = length_of(jni, table); i < length && wants_more(items); i++)
        read_chain(reader, (*jni)->GetObjectArrayElement(jni, table, i), 2, items);
}

/* Threads that contend for a ConcurrentHashMap count its entries in counters of their own. */
static int64_t sum_counters(const struct reader *reader, jarray counters)
{
    JNIEnv *jni = reader->jni;
    int64_t sum = 0;
    for (jsize i = 0, length = length_of(jni, counters); i < length; i++) {
        jobject counter = (*jni)->GetObjectArrayElement(jni, counters, i);
        const struct layout *layout = counter ? agent_layout_of(reader, counter) : NULL;
        if (layout && layout->shape == COUNTER)
            sum += (*jni)->GetLongField(jni, counter, layout->ids[0]);
        (*jni)->DeleteLocalRef(jni, counter);
    }
    return sum;
}

static void read_tree(const struct reader *reader, jobject node, int depth, struct items *items)
{
    JNIEnv *jni = reader->jni;
    const struct layout *layout =
        node && depth < TALLEST_TREE && wants_more(items) ? agent_layout_of(reader, node) : NULL;
    if (layout && layout->shape == NODE && layout->fields[3]) {
        read_tree(reader, object_at(jni, node, layout, 2), depth + 1, items);
        if (wants_more(items))
            add(items, object_at(jni, node, layout, 0), object_at(jni, node, layout, 1));
        read_tree(reader, object_at(jni, node, layout, 3), depth + 1, items);
    }
    (*jni)->DeleteLocalRef(jni, node);
}

/* For a collection that holds its items itself. */
static void read_own(const struct reader *reader, jobject object, const struct layout *layout,
                     struct items *items)
{
    JNIEnv *jni = reader->jni;
    enum shape shape = layout->shape;
    if (shape == ARRAY || shape == SLICE || shape == RING) {
        read_slice(jni, object, layout, items);
        return;
    }
    if (shape == FEW) {
        read_few(reader, object, layout, items);
        return;
    }
    if (!layout->fields[0])
        return; /* the empty map */
    jobject first = object_at(jni, object, layout, 0);
    if (shape == PAIR) {
        items->size = 1;
        if (wants_more(items))
            add(items, first, object_at(jni, object, layout, 1));
    } else if (shape == ENUM_SET) {
        read_enum_set(jni, first, (*jni)->GetLongField(jni, object, layout->ids[1]), items);
    } else if (shape == CONCURRENT) {
        items->size = (*jni)->GetLongField(jni, object, layout->ids[1]) +
                      sum_counters(reader, object_at(jni, object, layout, 2));
        read_table(reader, first, items);
    } else {
        items->size = int_at(jni, object, layout, 1);
        if (shape == SPARSE || shape == SPARSE_PAIRS)
            read_sparse(jni, first, items);
        else if (shape == ENUM_MAP)
            read_enum_map(reader, first, object_at(jni, object, layout, 2), items);
        else if (shape == HASHED)
            read_table(reader, first, items);
        else if (shape == TREE)
            read_tree(reader, first, 0, items);
        else if (items->skip < items->size)
            read_chain(reader, first, shape == LINKED ? 2 : 3, items);
    }
}

bool agent_read_items(const struct reader *reader, jobject object, const struct layout *layout,
                      struct items *items)
{
    JNIEnv *jni = reader->jni;
    bool is_key_set = false;
    int64_t part_size = -1; /* of a sublist */
    for (int wrappers = 0; layout->shape == WRAPPER || layout->shape == KEYS; wrappers++) {
        is_key_set |= layout->shape == KEYS;
        if (layout->fields[1]) {
            if (part_size < 0)
                part_size = int_at(jni, object, layout, 2);
            if (items->wanted > part_size - items->skip)
                items->wanted = (int)(part_size > items->skip ? part_size - items->skip : 0);
            items->skip += (uint32_t)int_at(jni, object, layout, 1);
        }
        object = object_at(jni, object, layout, 0);
        if (!object || wrappers == MOST_WRAPPERS)
            return false;
        layout = agent_layout_of(reader, object);
    }
    if (layout->shape < ARRAY)
        return false;
    items->type = 'L';
    items->is_list = layout->shape <= LINKED;
    items->is_map = layout->shape >= PAIR;
    read_own(reader, object, layout, items);
    for (int i = 0; is_key_set && i < items->count; i++)
        items->values[i].l = items->keys[i];
    items->is_map &= !is_key_set;
    if (part_size >= 0)
        items->size = part_size;
    return true;
}
