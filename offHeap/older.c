/* Each block has an owner in the heap: the object that will free it. One walk tags the owners, and
 * their fields are read afterwards, while the program runs.
 *
 * So an owner can free its block at any moment. But every owner marks itself as done before it
 * reaches the probe. If it is still not done after the block is in the ledger, the probe is yet to
 * come, and will take the block out. */
#include <stdlib.h>
#include <string.h>

#include "fields.h"
#include "ledger.h"
#include "older.h"

enum {
    /* A tag lengthens the pause. The JVM's pools count the buffers beyond these, in counters.c. */
    MOST_CLEANERS = 50000,
    MOST_SIZES = 1000, /* that get an account of their own */
    LOCAL_REFERENCES = 16
};

enum tag {
    UNTAGGED,
    OWNER, /* the tag of an object. The others are for classes, and their subclasses */
    OF_CLEANERS,
    OF_INFLATERS,
    OF_DEFLATERS,
    OF_ARENAS,
    OF_BUFFER_CACHES,
    OF_DEALLOCATORS, /* these last two are what a Cleaner runs, and are not owners */
    OF_UNMAPPERS
};

static const struct {
    const char *name;
    enum tag tag;
} tagged_classes[] = {
    {"sun/misc/Cleaner", OF_CLEANERS},
    {"jdk/internal/ref/Cleaner", OF_CLEANERS},
    {"java/util/zip/Inflater", OF_INFLATERS},
    {"java/util/zip/Deflater", OF_DEFLATERS},
    {"jdk/internal/foreign/ResourceScopeImpl$ResourceList", OF_ARENAS},
    {"jdk/internal/foreign/MemorySessionImpl$ResourceList", OF_ARENAS},
    {"sun/nio/ch/Util$BufferCache", OF_BUFFER_CACHES},
    {"java/nio/DirectByteBuffer$Deallocator", OF_DEALLOCATORS},
    {"sun/nio/ch/FileChannelImpl$Unmapper", OF_UNMAPPERS},
};

struct search {
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    struct field_reader fields;
    struct agent_table sizes; /* the set of those that have an account */
    int64_t cleaners;
};

static enum tag tag_for(const char *class_name)
{
    for (size_t i = 0; class_name && i < sizeof tagged_classes / sizeof *tagged_classes; i++) {
        if (strcmp(class_name, tagged_classes[i].name) == 0)
            return tagged_classes[i].tag;
    }
    return UNTAGGED;
}

static bool push_frame(JNIEnv *jni)
{
    (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES);
    return agent_check_jni(jni, "make local references");
}

/* The frame is for -Xcheck:jni, which counts the references of the newest frame at each call. */
static void tag_family(const struct search *search, const jclass *classes, jint count, jclass base,
                       enum tag tag)
{
    jvmtiEnv *jvmti = search->jvmti;
    JNIEnv *jni = search->jni;
    if (!push_frame(jni))
        return;
    for (jint i = 0; i < count; i++) {
        if ((*jni)->IsAssignableFrom(jni, classes[i], base))
            AGENT_OK((*jvmti)->SetTag(jvmti, classes[i], tag));
    }
    (*jni)->PopLocalFrame(jni, NULL);
}

static bool tag_classes(const struct search *search)
{
    JNIEnv *jni = search->jni;
    if (!push_frame(jni))
        return false;
    jint count;
    jclass *classes = agent_loaded_classes(search->jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        char *name = agent_class_name(search->jvmti, classes[i]);
        enum tag tag = tag_for(name);
        if (tag != UNTAGGED)
            tag_family(search, classes, count, classes[i], tag);
        free(name);
    }
    agent_release(search->jvmti, classes);
    (*jni)->PopLocalFrame(jni, NULL);
    return count > 0;
}

/* Runs while the JVM stands still, and only for the objects of tagged classes. */
static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
    struct search *search = data;
    bool is_one_too_many = class_tag == OF_CLEANERS && ++search->cleaners > MOST_CLEANERS;
    if (class_tag < OF_DEALLOCATORS && !is_one_too_many)
        *tag = OWNER;
    return 0;
}

static enum tag class_tag_of(const struct search *search, jobject object)
{
    jvmtiEnv *jvmti = search->jvmti;
    JNIEnv *jni = search->jni;
    jlong tag = UNTAGGED;
    if (object)
        AGENT_OK((*jvmti)->GetTag(jvmti, (*jni)->GetObjectClass(jni, object), &tag));
    return (enum tag)tag;
}

static void add_block(struct search *search, enum source source, jlong address, int64_t size)
{
    bool has_account = agent_table_find(&search->sizes, &size, sizeof size) ||
                       (agent_table_count(&search->sizes) < MOST_SIZES &&
                        agent_table_put(&search->sizes, &size, sizeof size, 1));
    ledger_add_older(address, size, ledger_older_account(source, has_account ? size : 0));
}

/* A Cleaner that has run is its own successor in the JDK's list. */
static bool has_run(struct search *search, jobject cleaner)
{
    JNIEnv *jni = search->jni;
    return (*jni)->IsSameObject(jni, read_object(&search->fields, cleaner, "next"), cleaner);
}

/* Slices and other views have no Cleaner, and nor has a buffer that JNI has wrapped around a native
 * library's memory. A buffer that is garbage keeps its Cleaner until the memory is freed. */
static void add_buffer(struct search *search, jobject cleaner)
{
    jobject action = read_object(&search->fields, cleaner, "thunk");
    enum tag tag = class_tag_of(search, action);
    jlong address = read_number(&search->fields, action, "address");
    if ((tag != OF_DEALLOCATORS && tag != OF_UNMAPPERS) || has_run(search, cleaner))
        return;
    add_block(search, tag == OF_DEALLOCATORS ? DIRECT_BUFFER : MAPPING, address,
              read_number(&search->fields, action, "size"));
    if (has_run(search, cleaner))
        ledger_remove_older(address);
}

static void add_zip_stream(struct search *search, jobject owner, enum source source)
{
    jobject stream = read_object(&search->fields, owner, "zsRef");
    jlong address = read_number(&search->fields, stream, "address"); /* 0 after end() */
    if (!address)
        return;
    add_block(search, source, address, sources[source].estimate);
    if (!read_number(&search->fields, stream, "address"))
        ledger_remove_older(address);
}

/* The list of a closed arena has only a marker, whose class is nested in that of the items. */
static bool is_closed(struct search *search, jobject list)
{
    JNIEnv *jni = search->jni;
    jobject first = read_object(&search->fields, list, "fst");
    jclass klass = first ? (*jni)->GetObjectClass(jni, first) : NULL;
    char *name = klass ? agent_class_name(search->jvmti, klass) : NULL;
    bool is_marker = name && strstr(name, "$ResourceCleanup$1");
    free(name);
    (*jni)->DeleteLocalRef(jni, klass);
    (*jni)->DeleteLocalRef(jni, first);
    return is_marker;
}

/* An item that frees a segment is of an anonymous class, whose fields are the variables that it has
 * captured. Up to JDK 21 every segment is charged to the pool. */
static void add_segment(struct search *search, jobject list, jobject item)
{
    struct field_reader *fields = &search->fields;
    bool has_new_names = has_field(fields, item, "val$allocationBase");
    jlong address = read_number(fields, item, has_new_names ? "val$allocationBase" : "val$buf");
    int64_t size =
        read_number(fields, item, has_new_names ? "val$allocationSize" : "val$alignedSize");
    bool is_in_pool = !has_field(fields, item, "val$shouldReserve") ||
                      read_number(fields, item, "val$shouldReserve");
    if (!address || is_closed(search, list))
        return;
    add_block(search, is_in_pool ? SEGMENT_IN_POOL : SEGMENT, address, size);
    if (is_closed(search, list))
        ledger_remove_older(address);
}

/* An arena has a linked list of what to free. On JDK 25 the first item has a field of its own. */
static void add_arena(struct search *search, jobject list)
{
    JNIEnv *jni = search->jni;
    add_segment(search, list, read_object(&search->fields, list, "cache"));
    for (jobject item = read_object(&search->fields, list, "fst"), next; item; item = next) {
        add_segment(search, list, item);
        next = read_object(&search->fields, item, "next");
        (*jni)->DeleteLocalRef(jni, item);
    }
}

/* Each thread keeps the buffers into which the JDK copies a heap buffer for input or output. On
 * JDK 25 those have no Cleaner. A buffer leaves its slot before it is used or freed. */
static void add_buffer_cache(struct search *search, jobject cache)
{
    JNIEnv *jni = search->jni;
    struct field_reader *fields = &search->fields;
    jobjectArray slots = read_object(fields, cache, "buffers");
    jint count = slots ? (*jni)->GetArrayLength(jni, slots) : 0;
    for (jint i = 0; i < count && push_frame(jni); i++) {
        jobject buffer = (*jni)->GetObjectArrayElement(jni, slots, i);
        if (buffer && !read_object(fields, buffer, "cleaner") &&
            !read_object(fields, buffer, "att")) {
            jlong address = read_number(fields, buffer, "address");
            add_block(search, TEMPORARY_BUFFER, address, read_number(fields, buffer, "capacity"));
            if (!(*jni)->IsSameObject(jni, buffer, (*jni)->GetObjectArrayElement(jni, slots, i)))
                ledger_remove_older(address);
        }
        (*jni)->PopLocalFrame(jni, NULL);
    }
}

static void add_owner(struct search *search, jobject owner)
{
    enum tag tag = class_tag_of(search, owner);
    if (tag == OF_CLEANERS)
        add_buffer(search, owner);
    else if (tag == OF_ARENAS)
        add_arena(search, owner);
    else if (tag == OF_BUFFER_CACHES)
        add_buffer_cache(search, owner);
    else
        add_zip_stream(search, owner, tag == OF_INFLATERS ? INFLATER : DEFLATER);
}

static bool walk_and_read(struct search *search)
{
    static const jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = on_object};
    jvmtiEnv *jvmti = search->jvmti;
    JNIEnv *jni = search->jni;
    jint count;
    jobject *owners;
    if (!AGENT_OK((*jvmti)->IterateThroughHeap(jvmti, JVMTI_HEAP_FILTER_CLASS_UNTAGGED, NULL,
                                               &callbacks, search)) ||
        !AGENT_OK((*jvmti)->GetObjectsWithTags(jvmti, 1, &(jlong){OWNER}, &count, &owners, NULL)))
        return false;
    agent_declare_references(jni, count);
    for (jint i = 0; i < count && push_frame(jni); i++) {
        add_owner(search, owners[i]);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    agent_release(jvmti, owners);
    return search->cleaners <= MOST_CLEANERS;
}

bool add_older_blocks(JNIEnv *jni)
{
    jvmtiEnv *jvmti = agent_tag_env(jni);
    if (!jvmti)
        return agent_fail("Cannot get a JVMTI environment for the walk of the heap");
    struct search search = {jvmti, jni, .fields = {.jvmti = jvmti, .jni = jni}};
    bool is_complete = false;
    if (tag_classes(&search) && push_frame(jni)) {
        is_complete = walk_and_read(&search);
        (*jni)->PopLocalFrame(jni, NULL); /* lets go of the owners */
    }
    field_reader_finish(&search.fields);
    agent_table_finish(&search.sizes);
    AGENT_OK((*jvmti)->DisposeEnvironment(jvmti)); /* drops all the tags */
    return is_complete;
}
