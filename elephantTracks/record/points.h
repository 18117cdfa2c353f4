/* Places in the code about which a hook needs to remember something. A probe passes the index. */
#ifndef POINTS_H
#define POINTS_H

#include "types.h"

struct point {
    uint32_t method;
    uint32_t site;           /* of an allocation */
    uint8_t opcode;          /* 0 at a constructor's entry */
    uint8_t dimensions;      /* of an array */
    bool is_early;           /* a store into an object that is not initialised yet */
    char *name, *descriptor; /* of a field */

    /* Found out at the first execution. */
    struct type *type; /* allocated or constructed; or that which declares the field */
    uint32_t slot;
};

/* Copies the point, with its texts, and returns its index. Takes the lock. */
jint points_add(struct point point);

/* Call these two under the lock. points_resolve may release the lock for a while, and returns NULL
 * if the class or the field cannot be found. `named` is what classfile_push_class gave. */
struct point *points_get(jint index);
struct point *points_resolve(JNIEnv *jni, jint index, jobject named);

#endif
