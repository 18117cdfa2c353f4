/* Reads the JDK's private fields by name. They differ from one JDK to the next, so a field that is
 * not there reads as 0 or null. No Java code runs, and no class is initialised. */
#ifndef FIELDS_H
#define FIELDS_H

#include "agent.h"

/* Remembers the fields that it has looked up. Set the first two members and leave the rest zero. */
struct field_reader {
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    struct known_field *known;
    size_t count, capacity;
};

void field_reader_finish(struct field_reader *reader);

/* The object may be NULL. A field that a subclass of the program's declares is passed over. A
 * number is a long, an int or a boolean, and an object comes as a new local reference. */
int64_t read_number(struct field_reader *reader, jobject object, const char *name);
jobject read_object(struct field_reader *reader, jobject object, const char *name);
bool has_field(struct field_reader *reader, jobject object, const char *name);

/* A static field of an initialised class: a number, or the value of an AtomicLong. */
int64_t read_static_number(struct field_reader *reader, jclass klass, const char *name);

#endif
