#include "agent_filter.h"
#include "agent_jvm.h"
#include "agent_util.h"
#include "os/internal.h"

void stdout_message(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vfprintf(stdout, format, args);
    va_end(args);
    fflush(stdout);
}

void fatal_error(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    exit(3);
}

char *get_token(const char *str, const char *seps, char *buf, int max)
{
    if (max > 0)
        buf[0] = '\0';
    if (!str)
        return NULL;
    str += strspn(str, seps);
    size_t size = strcspn(str, seps);
    if (size == 0 || max <= 0 || size >= (size_t)max)
        return NULL;
    memcpy(buf, str, size);
    buf[size] = '\0';
    return (char *)str + size;
}

int interested(const char *cname, const char *mname, const char *include, const char *exclude)
{
    struct agent_filter filter = {.include = include, .exclude = exclude};
    return agent_filter_method(&filter, cname, mname ? mname : "");
}

void check_jvmti_error(jvmtiEnv *jvmti, jvmtiError errnum, const char *str)
{
    if (errnum != JVMTI_ERROR_NONE)
        fatal_error("ERROR: JVMTI: %d(%s): %s\n", errnum, agent_error_name(errnum), str ? str : "");
}

void *allocate(jvmtiEnv *jvmti, jint len)
{
    unsigned char *memory = NULL;
    check_jvmti_error(jvmti, (*jvmti)->Allocate(jvmti, len, &memory), "Cannot allocate memory");
    return memory;
}

void deallocate(jvmtiEnv *jvmti, void *ptr)
{
    check_jvmti_error(jvmti, (*jvmti)->Deallocate(jvmti, ptr), "Cannot deallocate memory");
}

/* Adds the jar if it is there, and empties path. */
static bool add_jar(jvmtiEnv *jvmti, struct agent_text *path)
{
    char *real = path->failed ? NULL : agent_real_path(path->bytes);
    bool found = real != NULL;
    free(real);
    if (found)
        check_jvmti_error(jvmti, (*jvmti)->AddToBootstrapClassLoaderSearch(jvmti, path->bytes),
                          "Cannot add to the boot class path");
    agent_text_finish(path);
    return found;
}

void add_demo_jar_to_bootclasspath(jvmtiEnv *jvmti, const char *name)
{
    const char *library = agent_library_path(), *slash = strrchr(library, '/');
    struct agent_text path = {0};
    agent_appendf(&path, "%.*s%s.jar", slash ? (int)(slash + 1 - library) : 0, library, name);
    bool found = add_jar(jvmti, &path);

    char *home = NULL;
    check_jvmti_error(jvmti, (*jvmti)->GetSystemProperty(jvmti, "java.home", &home),
                      "Cannot read java.home");
    for (int parent = 0; !found && parent < 2; parent++) {
        agent_appendf(&path, "%s%s/demo/jvmti/%s/%s.jar", home, parent ? "/.." : "", name, name);
        found = add_jar(jvmti, &path);
    }
    if (!found)
        fprintf(stderr, "%s: no %s.jar beside the library or under %s\n", name, name, home);
    deallocate(jvmti, home);
}
