#include <stdlib.h>
#include <string.h>

#include "counters.h"
#include "fields.h"
#include "ledger.h"

enum {
    MOST_TRIES = 100,
    LAST_JDK_WITH_ALL_SEGMENTS_IN_POOL = 21
};

/* The static fields of each counter. A class has those of at most one row. */
static const struct counter {
    const char *class_name; /* its end, since a program's copy of Netty may be in any package */
    enum source source;
    const char *bytes, *count;
    const char *condition; /* a flag without which the counter is about other memory */
} counters[] = {
    {"java/nio/Bits", DIRECT_BUFFER, "RESERVED_MEMORY", "COUNT", NULL},
    {"java/nio/Bits", DIRECT_BUFFER, "reservedMemory", "count", NULL},
    {"sun/nio/ch/FileChannelImpl$Unmapper", MAPPING, "totalSize", "count", NULL},
    {"sun/nio/ch/FileChannelImpl$DefaultUnmapper", MAPPING, "totalSize", "count", NULL},
    {"sun/nio/ch/FileChannelImpl$SyncUnmapper", MAPPING, "totalSize", "count", NULL},
    {"/util/internal/PlatformDependent", NETTY_BUFFER, "DIRECT_MEMORY_COUNTER", NULL,
     "USE_DIRECT_BUFFER_NO_CLEANER"},
};

struct loaded_counter {
    const struct counter *counter;
    jclass klass;
};

struct survey {
    struct field_reader fields;
    struct loaded_counter *loaded;
    size_t count, capacity;
    bool uses_segments;
};

static bool ends_with(const char *text, const char *end)
{
    size_t size = strlen(text), end_size = strlen(end);
    return size >= end_size && strcmp(text + size - end_size, end) == 0;
}

static bool is_initialised(jvmtiEnv *jvmti, jclass klass)
{
    jint status;
    return AGENT_OK((*jvmti)->GetClassStatus(jvmti, klass, &status)) &&
           (status & JVMTI_CLASS_STATUS_INITIALIZED);
}

static void find_counters_in(struct survey *survey, jvmtiEnv *jvmti, jclass klass)
{
    char *name = agent_class_name(jvmti, klass);
    for (size_t i = 0; name && i < sizeof counters / sizeof *counters; i++) {
        if (ends_with(name, counters[i].class_name) && is_initialised(jvmti, klass) &&
            agent_grow(&survey->loaded, &survey->capacity, survey->count + 1,
                       sizeof *survey->loaded))
            survey->loaded[survey->count++] = (struct loaded_counter){&counters[i], klass};
    }
    survey->uses_segments |= name && ends_with(name, "/NativeMemorySegmentImpl$1");
    free(name);
}

static void read_counters(struct survey *survey, struct agent_amount amounts[SOURCES])
{
    struct field_reader *fields = &survey->fields;
    memset(amounts, 0, SOURCES * sizeof *amounts);
    for (size_t i = 0; i < survey->count; i++) {
        const struct counter *counter = survey->loaded[i].counter;
        jclass klass = survey->loaded[i].klass;
        if (counter->condition && !read_static_number(fields, klass, counter->condition))
            continue;
        amounts[counter->source].bytes += read_static_number(fields, klass, counter->bytes);
        if (counter->count)
            amounts[counter->source].objects += read_static_number(fields, klass, counter->count);
    }
}

/* The counters and the ledger must be of one moment. So the ledger is read between two readings of
 * the counters, until those agree. A program that allocates without a pause leaves an error of a
 * few blocks. */
static void find_surplus(struct survey *survey, struct agent_amount surplus[SOURCES])
{
    struct agent_amount first[SOURCES], booked[SOURCES];
    int tries = 0;
    do {
        read_counters(survey, first);
        ledger_totals(booked);
        read_counters(survey, surplus);
    } while (memcmp(first, surplus, sizeof first) != 0 && ++tries < MOST_TRIES);
    agent_amount_add(&booked[DIRECT_BUFFER], booked[SEGMENT_IN_POOL]);
    for (int source = 0; source < SOURCES; source++) {
        int64_t count = surplus[source].objects - booked[source].objects;
        surplus[source].objects = count > 0 ? count : 0;
        surplus[source].bytes -= booked[source].bytes;
    }
}

void add_counted_blocks(struct agent_table *reading, jvmtiEnv *jvmti, JNIEnv *jni,
                        bool has_all_buffers)
{
    (*jni)->PushLocalFrame(jni, 16); /* for a reference to each class */
    if (!agent_check_jni(jni, "make local references"))
        return;
    struct survey survey = {.fields = {.jvmti = jvmti, .jni = jni}};
    jint count;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    for (jint i = 0; i < count; i++)
        find_counters_in(&survey, jvmti, classes[i]);
    agent_release(jvmti, classes);

    struct agent_amount surplus[SOURCES];
    find_surplus(&survey, surplus);
    /* What else is in the pool of direct buffers, and has no owner, is of the global arena. */
    if (has_all_buffers && survey.uses_segments &&
        agent_java_version(jvmti) <= LAST_JDK_WITH_ALL_SEGMENTS_IN_POOL) {
        surplus[SEGMENT_IN_POOL] = surplus[DIRECT_BUFFER];
        surplus[DIRECT_BUFFER].bytes = 0;
    }
    for (int source = 0; source < SOURCES; source++) {
        if (surplus[source].bytes > 0)
            ledger_add_to_reading(reading, ledger_older_account(source, 0), surplus[source]);
    }
    field_reader_finish(&survey.fields);
    free(survey.loaded);
    (*jni)->PopLocalFrame(jni, NULL);
}
