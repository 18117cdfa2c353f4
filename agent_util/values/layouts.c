/* Where the JDK's own classes keep their contents. This is the only list of their private fields. A
 * row applies only if the running JDK has all the row's fields, so a class can have a row for each
 * of its versions. With no row that applies, an object is shown like any other. */
#include <stdlib.h>

#include "values/internal.h"

#define LANG "java/lang/"
#define UTIL "java/util/"
#define COLLECTIONS UTIL "Collections$"
#define IMMUTABLE UTIL "ImmutableCollections$"
#define CONCURRENT_MAP UTIL "concurrent/ConcurrentHashMap"
#define ROW(class_name, its_shape, ...)                                                            \
    {                                                                                              \
        class_name, .shape = its_shape, .fields = { __VA_ARGS__ }                                  \
    }

/* These classes are never unloaded, so the ids of their fields are kept for good. */
static struct layout layouts[] = {
    ROW(LANG "String", STRING, "value ["),
    ROW(LANG "Boolean", BOX, "value Z"),
    ROW(LANG "Byte", BOX, "value B"),
    ROW(LANG "Character", BOX, "value C"),
    ROW(LANG "Short", BOX, "value S"),
    ROW(LANG "Integer", BOX, "value I"),
    ROW(LANG "Long", BOX, "value J"),
    ROW(LANG "Float", BOX, "value F"),
    ROW(LANG "Double", BOX, "value D"),
    ROW(LANG "Enum", ENUM, "name Ljava/lang/String;"),
    ROW(LANG "Throwable", THROWABLE, "detailMessage Ljava/lang/String;"),
    ROW(LANG "AbstractStringBuilder", BUILDER, "value [B", "count I", "coder B"),
    ROW(LANG "AbstractStringBuilder", BUILDER, "value [C", "count I"), /* JDK 8 */
    ROW("java/math/BigInteger", BIG_INTEGER, "signum I", "mag [I"),
    ROW("java/math/BigDecimal", BIG_DECIMAL, "intCompact J", "intVal L", "scale I"),

    ROW("[Z", ARRAY, NULL),
    ROW("[B", ARRAY, NULL),
    ROW("[C", ARRAY, NULL),
    ROW("[S", ARRAY, NULL),
    ROW("[I", ARRAY, NULL),
    ROW("[J", ARRAY, NULL),
    ROW("[F", ARRAY, NULL),
    ROW("[D", ARRAY, NULL),
    ROW("[L", ARRAY, NULL),
    ROW("[[", ARRAY, NULL),

    ROW(UTIL "ArrayList", SLICE, "elementData [L", "size I"),
    ROW(UTIL "ArrayList$SubList", WRAPPER, "root L", "offset I", "size I"),
    ROW(UTIL "ArrayList$SubList", WRAPPER, "this$0 L", "offset I", "size I"), /* JDK 8 */
    ROW(UTIL "Arrays$ArrayList", SLICE, "a [L"),
    ROW(UTIL "Vector", SLICE, "elementData [L", "elementCount I"),
    ROW(UTIL "PriorityQueue", SLICE, "queue [L", "size I"),
    ROW(UTIL "ArrayDeque", RING, "elements [L", "head I", "tail I"),
    ROW(UTIL "LinkedList", LINKED, "first L", "size I"),
    ROW(UTIL "LinkedList$Node", NODE, NULL, "item L", "next L"),
    ROW(UTIL "concurrent/ArrayBlockingQueue", SLICE, "items [L", "count I", "takeIndex I"),
    ROW(UTIL "concurrent/CopyOnWriteArrayList", SLICE, "array [L"),
    ROW(UTIL "concurrent/CopyOnWriteArraySet", WRAPPER, "al L"),

    ROW(UTIL "HashSet", KEYS, "map L"),
    ROW(UTIL "TreeSet", KEYS, "m L"),
    ROW(UTIL "RegularEnumSet", ENUM_SET, "universe [L", "elements J"),
    ROW(UTIL "HashMap", HASHED, "table [L", "size I"),
    ROW(UTIL "HashMap$Node", NODE, "key L", "value L", "next L"),
    ROW(UTIL "HashMap$KeySet", KEYS, "this$0 L"),
    ROW(UTIL "LinkedHashMap", LINKED_PAIRS, "head L", "size I"),
    ROW(UTIL "LinkedHashMap$Entry", NODE, "key L", "value L", "next L", "after L"),
    ROW(UTIL "TreeMap", TREE, "root L", "size I"),
    ROW(UTIL "TreeMap$Entry", NODE, "key L", "value L", "left L", "right L"),
    ROW(UTIL "Hashtable", HASHED, "table [L", "count I"),
    ROW(UTIL "Hashtable$Entry", NODE, "key L", "value L", "next L"),
    ROW(UTIL "Properties", WRAPPER, "map L"), /* on JDK 8 it is a plain Hashtable */
    ROW(UTIL "IdentityHashMap", SPARSE_PAIRS, "table [L", "size I"),
    ROW(UTIL "EnumMap", ENUM_MAP, "keyUniverse [L", "size I", "vals [L"),
    ROW(UTIL "EnumMap$1", NOTHING, NULL),
    ROW(CONCURRENT_MAP, CONCURRENT, "table [L", "baseCount J", "counterCells [L"),
    ROW(CONCURRENT_MAP "$Node", NODE, "key L", "val L", "next L"),
    ROW(CONCURRENT_MAP "$TreeBin", TREE_BIN, "first L"),
    ROW(CONCURRENT_MAP "$ForwardingNode", NOTHING, NULL),
    ROW(CONCURRENT_MAP "$ReservationNode", NOTHING, NULL),
    ROW(CONCURRENT_MAP "$CounterCell", COUNTER, "value J"),
    ROW(CONCURRENT_MAP "$KeySetView", KEYS, "map L"),

    ROW(COLLECTIONS "EmptyList", FEW, NULL),
    ROW(COLLECTIONS "EmptySet", FEW, NULL),
    ROW(COLLECTIONS "EmptyMap", PAIR, NULL),
    ROW(COLLECTIONS "SingletonList", FEW, "element L"),
    ROW(COLLECTIONS "SingletonSet", FEW, "element L"),
    ROW(COLLECTIONS "SingletonMap", PAIR, "k L", "v L"),
    ROW(COLLECTIONS "UnmodifiableCollection", WRAPPER, "c L"),
    ROW(COLLECTIONS "UnmodifiableMap", WRAPPER, "m L"),
    ROW(COLLECTIONS "SynchronizedCollection", WRAPPER, "c L"),
    ROW(COLLECTIONS "SynchronizedMap", WRAPPER, "m L"),
    ROW(COLLECTIONS "CheckedCollection", WRAPPER, "c L"),
    ROW(COLLECTIONS "CheckedMap", WRAPPER, "m L"),
    ROW(COLLECTIONS "SetFromMap", KEYS, "m L"),

    ROW(IMMUTABLE "List12", FEW, "e0 L", "e1 L"),
    ROW(IMMUTABLE "ListN", SLICE, "elements [L"),
    ROW(IMMUTABLE "SubList", WRAPPER, "root L", "offset I", "size I"),
    ROW(IMMUTABLE "Set12", FEW, "e0 L", "e1 L"),
    ROW(IMMUTABLE "SetN", SPARSE, "elements [L", "size I"),
    ROW(IMMUTABLE "Map1", PAIR, "k0 L", "v0 L"),
    ROW(IMMUTABLE "MapN", SPARSE_PAIRS, "table [L", "size I"),
};

/* `wanted` is as in a row: "size I". */
static jfieldID find_id(const struct reader *reader, jclass klass, const char *wanted)
{
    jfieldID id = NULL;
    struct field_walk walk = {.klass = klass};
    while (!id && agent_next_field(reader, &walk)) {
        size_t size = strlen(walk.field->name);
        if (agent_starts_with(wanted, walk.field->name) && wanted[size] == ' ' &&
            agent_starts_with(walk.field->descriptor, wanted + size + 1))
            id = walk.field->id;
    }
    agent_field_walk_finish(reader, &walk);
    return id;
}

/* Two threads may do this at once, and then store the same ids. */
static bool find_ids(const struct reader *reader, jclass klass, struct layout *layout)
{
    for (int i = 0; i < LAYOUT_FIELDS; i++) {
        jfieldID id = layout->fields[i] ? find_id(reader, klass, layout->fields[i]) : NULL;
        if (layout->fields[i] && !id)
            return false;
        layout->ids[i] = id;
    }
    layout->has_ids = true;
    return true;
}

/* Only the JDK may define a class whose name starts with java/, so the name is proof enough. */
static const struct layout *own_layout(const struct reader *reader, jclass klass)
{
    const struct layout *found = NULL;
    char *name = agent_class_name(reader->jvmti, klass);
    if (name && name[0] == '[')
        name[2] = '\0';
    for (size_t i = 0; name && !found && i < sizeof layouts / sizeof *layouts; i++) {
        struct layout *layout = &layouts[i];
        if (strcmp(name, layout->name) == 0 && (layout->has_ids || find_ids(reader, klass, layout)))
            found = layout;
    }
    free(name);
    return found;
}

const struct layout *agent_class_layout(const struct reader *reader, jclass klass)
{
    static const struct layout plain = {"", .shape = PLAIN};
    JNIEnv *jni = reader->jni;
    const struct layout *layout = own_layout(reader, klass);
    jclass super = layout ? NULL : (*jni)->GetSuperclass(jni, klass);
    while (super) {
        layout = own_layout(reader, super);
        jclass next = layout ? NULL : (*jni)->GetSuperclass(jni, super);
        (*jni)->DeleteLocalRef(jni, super);
        super = next;
    }
    return layout ? layout : &plain;
}

const struct layout *agent_known_layout(enum shape shape)
{
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        if (layouts[i].shape == shape && layouts[i].has_ids)
            return &layouts[i];
    }
    return NULL;
}
