/* Builds a class T with an int field x and one method, for tests that need no JVM. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include "bytes.h"

/* The indexes of its constants. */
enum {
    C_CODE = 1,
    C_LINES,
    C_VARIABLES,
    C_VARIABLE_TYPES,
    C_FRAMES,
    C_TYPE_ANNOTATIONS,
    C_ANNOTATIONS,
    C_INTRINSIC,
    C_T,
    C_OBJECT,
    C_X,
    C_INT,
    C_INIT,
    C_VOID,
    C_NAME,
    C_THIS_CLASS,
    C_SUPERCLASS,
    C_X_INT,
    C_INIT_VOID,
    C_OWN_FIELD,
    C_OTHER_FIELD,
    C_CONSTRUCTOR,
    C_STRING,
    C_COUNT,
};

/* A reader of the bytes listed. */
#define BYTES(...) ((struct reader){(uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}), 0})

/* What is left out is empty. Each list starts with its count. */
struct sample {
    const char *name;
    uint16_t access;
    uint16_t field_access;
    uint16_t max_stack;
    uint16_t max_locals;
    struct reader code;
    struct reader handlers;
    struct reader attributes;  /* of the code */
    struct reader annotations; /* of the method */
};

/* The caller frees the data. */
struct buffer sample_class(const struct sample *sample);

/* Asserts that the class's method, which follows the pool, is the one described. */
void assert_method(const uint8_t *data, size_t size, const struct sample *expected);

#endif
