/* The constant pool (JVMS 4.4). Old constants keep their indexes; new ones go at the end. */
#ifndef CLASSFILE_POOL_H
#define CLASSFILE_POOL_H

#include "bytes.h"
#include "classfile.h"

/* Reasons that several files give for skipping. */
#define NO_MEMORY "out of memory"
#define BAD_CLASS "malformed class file"

enum constant_tag {
    TAG_UTF8 = 1,
    TAG_INTEGER = 3,
    TAG_FLOAT,
    TAG_LONG,
    TAG_DOUBLE,
    TAG_CLASS,
    TAG_STRING,
    TAG_FIELD,
    TAG_METHOD,
    TAG_INTERFACE_METHOD,
    TAG_NAME_AND_TYPE,
    TAG_METHOD_HANDLE = 15,
    TAG_METHOD_TYPE,
    TAG_DYNAMIC,
    TAG_INVOKE_DYNAMIC,
    TAG_MODULE,
    TAG_PACKAGE,
};

enum {
    POOL_BUCKETS = 1024
};

struct pool {
    const uint8_t *bytes; /* the original constants */
    size_t size;
    uint32_t count;
    const uint8_t **constants; /* by index; NULL where an index is unusable */
    char *texts;               /* a copy of `bytes`, with a NUL after each text */

    struct buffer added;            /* the new constants, encoded */
    struct buffer links;            /* a struct link for each of them */
    uint16_t buckets[POOL_BUCKETS]; /* by hash: one more than the number of a link, or 0 */
    const char *error;              /* why a constant could not be added */
};

/* Reads a class file up to the end of its pool. Returns NULL, or what is wrong. */
const char *cf_pool_init(struct pool *pool, struct reader *in);
void cf_pool_finish(struct pool *pool);
void cf_pool_write(const struct pool *pool, struct buffer *out);

/* These give 0, NULL or false unless `index` is an original constant of the right kind. */
uint8_t cf_pool_tag(const struct pool *pool, uint32_t index);
const char *cf_pool_text(const struct pool *pool, uint32_t index);
const char *cf_pool_class(const struct pool *pool, uint32_t index);
bool cf_pool_member(const struct pool *pool, uint32_t index, struct classfile_member *member);

/* These give an index, or set pool->error. A constant is added only once. */
uint16_t cf_pool_add_text(struct pool *pool, const char *text);
uint16_t cf_pool_add_integer(struct pool *pool, int32_t value);
uint16_t cf_pool_add_named(struct pool *pool, enum constant_tag tag, const char *text);
uint16_t cf_pool_add_method(struct pool *pool, const struct classfile_member *method);

#endif
