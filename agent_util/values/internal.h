/* What the files of this part share with each other, and not with agents. */
#ifndef AGENT_VALUES_INTERNAL_H
#define AGENT_VALUES_INTERNAL_H

#include <stdatomic.h>
#include <string.h>

#include "agent_values.h"
#include "jvm/internal.h"

/* What it takes to look into objects. */
struct reader {
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    struct class_cache *cache; /* NULL: JVMTI is asked about each object's class */
};

static inline bool is_reference(char type)
{
    return type == 'L' || type == '[' || type == AGENT_IDENTITY;
}

static inline bool is_remark(char type)
{
    return type == AGENT_HIDDEN || type == AGENT_UNREADABLE || type == AGENT_MISSING;
}

static inline int64_t integer_of(char type, jvalue value)
{
    return type == 'I' ? value.i : type == 'J' ? value.j : type == 'S' ? value.s : value.b;
}

/* fields.c: steps through the instance fields of a class, and then through those that it inherits.
 * Start from {klass}. */
struct field_walk {
    jclass klass; /* which declares the field */
    const struct agent_field *field;
    bool is_inherited;
    struct agent_field *all;
    jint count, index;
};

bool agent_next_field(const struct reader *reader, struct field_walk *walk);
void agent_field_walk_finish(const struct reader *reader, struct field_walk *walk);

/* layouts.c: where the JDK's own classes keep their contents. Each shape's comment lists what the
 * layout's fields are, in their order. Those in brackets may be left out. */
enum shape {
    PLAIN,     /* any other class */
    THROWABLE, /* message */
    NODE,      /* of a map or list: [key], value, next or left, [after or right] */
    TREE_BIN,  /* first node */
    NOTHING,   /* stands in where there is no node, or for null */
    COUNTER,   /* value */

    STRING,      /* characters */
    BOX,         /* value */
    ENUM,        /* name */
    BUILDER,     /* characters, count, [coder] */
    BIG_INTEGER, /* sign, magnitude */
    BIG_DECIMAL, /* unscaled value as a long, the same as a BigInteger, scale */

    ARRAY,        /* no fields; this and all that follow are collections */
    SLICE,        /* array, [size], [index of the first element] */
    RING,         /* array, head, tail */
    FEW,          /* [element], [element or filler] */
    LINKED,       /* first node, size */
    SPARSE,       /* array with gaps, size */
    ENUM_SET,     /* constants, bits */
    WRAPPER,      /* another collection, [offset, size] */
    KEYS,         /* map */
    PAIR,         /* [key, value]; this and all that follow are maps */
    SPARSE_PAIRS, /* array with gaps in which keys and values alternate, size */
    ENUM_MAP,     /* constants, size, values */
    HASHED,       /* array of nodes, size */
    CONCURRENT,   /* array of nodes, base of the size, counters to add to it */
    LINKED_PAIRS, /* first node, size */
    TREE,         /* root node, size */
};

enum {
    LAYOUT_FIELDS = 4
};

struct layout {
    const char *name;                  /* java/util/ArrayList, or [I */
    const char *fields[LAYOUT_FIELDS]; /* each a name, a space, and the start of its descriptor */
    _Atomic(jfieldID) ids[LAYOUT_FIELDS];
    enum shape shape;
    atomic_bool has_ids;
};

/* The layout of the class, or of its nearest superclass that has one. Never NULL. */
const struct layout *agent_class_layout(const struct reader *reader, jclass klass);
/* The layout of this shape, if agent_class_layout has returned one before, or else NULL. */
const struct layout *agent_known_layout(enum shape shape);

/* The type of a BOX's value, or of an ARRAY's elements. */
static inline char content_type(const struct layout *layout)
{
    return (layout->shape == BOX ? layout->fields[0] + sizeof "value" : layout->name + 1)[0];
}

static inline jobject object_at(JNIEnv *jni, jobject object, const struct layout *layout, int field)
{
    return (*jni)->GetObjectField(jni, object, layout->ids[field]);
}

static inline jint int_at(JNIEnv *jni, jobject object, const struct layout *layout, int field)
{
    return (*jni)->GetIntField(jni, object, layout->ids[field]);
}

/* classes.c: what one step of a path has learnt about the classes that it has met. */
struct known_class {
    const struct layout *layout;
    jfieldID field; /* the one that the step names, or NULL if the class has none */
    char type;      /* of that field */
    /* What the next step knows of every object that the field can hold, or NULL. */
    _Atomic(struct known_class *) content;

    char *descriptor; /* of the field; NULL unless this is in a cache */
    jobject klass;    /* a weak reference, unless is_final */
    bool is_final;    /* a final class of the JDK's, which is never unloaded */
    struct known_class *next;
};

/* Only grows, so readers need no lock. */
struct class_cache {
    const char *field_name; /* or NULL */
    _Atomic(struct known_class *) newest;
    atomic_int count;
};

/* Looks in the reader's cache, or else learns the object's class. `holder` is the class from whose
 * field the object was read, or NULL. If the cache is full, the result is `spare`. Leaves at most
 * one local reference. */
struct known_class *agent_know_class(const struct reader *reader, jobject object,
                                     struct known_class *holder, struct known_class *spare);
/* With the reader's cache or without. Leaves no local reference. */
const struct layout *agent_layout_of(const struct reader *reader, jobject object);
void agent_class_cache_finish(struct class_cache *cache, JNIEnv *jni);

/* collections.c */
enum {
    MOST_ITEMS = 10,       /* that are shown of a collection */
    ITEM_REFERENCES = 128, /* the room that agent_read_items needs in the local frame */
};

struct items {
    int64_t skip; /* the caller sets these two: how many to pass over, and how many to read then */
    int wanted;

    int64_t size; /* of the whole collection */
    bool is_map, is_list;
    char type; /* of the values */
    int count;
    jobject keys[MOST_ITEMS];
    jvalue values[MOST_ITEMS];
    int work; /* private: the slots and nodes that have been looked at */
};

/* False if the object is no collection that is known. The caller pops the local frame. */
bool agent_read_items(const struct reader *reader, jobject object, const struct layout *layout,
                      struct items *items);

/* filler.c: does the second element of a FEW only stand for "none"? */
bool agent_is_filler_element(const struct reader *reader, jobject element);
void agent_filler_finish(JNIEnv *jni);

/* decimal.c: exact numbers. The value is sign * digits / 10^scale. */
enum {
    MOST_DIGITS = 1240
};

struct decimal {
    int sign, count;
    int64_t scale;
    char digits[MOST_DIGITS]; /* the first is not '0', and the number 0 has none */
};

/* False if the text is no number. */
bool agent_parse_decimal(const char *text, struct decimal *number);
/* From a BIG_INTEGER or BIG_DECIMAL. False if it has too many digits, or is still being made. */
bool agent_read_decimal(const struct reader *reader, jobject object, const struct layout *layout,
                        struct decimal *number);
/* Negative if a is the smaller. */
int agent_compare_decimals(const struct decimal *a, const struct decimal *b);
/* As BigDecimal.toString does. */
void agent_append_decimal(struct agent_text *out, const struct decimal *number);

/* scalars.c: values that have no parts. */

/* Copies up to `most` characters of a BUILDER, and returns how many it has in all. */
jsize agent_read_builder(JNIEnv *jni, jobject builder, const struct layout *layout, jchar *chars,
                         jsize most);
/* A reference is written as null. */
void agent_write_primitive(struct agent_text *out, const char *name, char type, jvalue value);
/* `quote` goes around the string in text. In JSON each of these three writes a string. */
void agent_write_string(struct agent_text *out, const char *name, JNIEnv *jni, jstring string,
                        const char *quote);
void agent_write_builder(struct agent_text *out, const char *name, JNIEnv *jni, jobject builder,
                         const struct layout *layout);
void agent_write_decimal(struct agent_text *out, const char *name, const struct reader *reader,
                         jobject number, const struct layout *layout);

/* hiding.c: NULL brings back the default. False if memory ran out. */
bool agent_set_hidden(const char *list);
/* Is the key of a map's entry a String that hide= takes in? The key may be NULL. */
bool agent_hides_key(const struct reader *reader, jobject key);

/* write.c: a negative number brings back the default. */
void agent_set_expand(int levels);

/* frames.c: returns the value's type, which may be AGENT_UNREADABLE. The caller pops the local
 * frame. */
char agent_read_variable(const struct agent_locals *locals, const struct agent_variable *variable,
                         jvmtiEnv *jvmti, jvalue *value);

#endif
