#include <errno.h>
#include <string.h>
#include <time.h>

#include "net.h"
#include "output.h"
#include "system/system.h"

enum {
    SPILL_SIZE = 256 * 1024
};

static const char explanation[] =
    "Written by hprof, a JVMTI agent. Sections refer to stack traces and threads by number.\n"
    "\n"
    "Heap dumps and live counts hold the objects that are reachable.\n"
    "CPU SAMPLES are taken at safepoints, from threads that the JVM calls runnable.\n"
    "CPU TIME is each thread's CPU time, probes included. Sleeping and blocking do not count.\n"
    "Calls that the JIT compiler replaces with an intrinsic do not count either.\n"
    "MONITOR TIME is wall-clock time.\n";

/* Guards the stream while no dump owns it, and the next two. Its holder never calls the JVM. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static bool owned;
static struct agent_text waiting;
static struct agent_stream *stream;

/* Only the dump that owns the output uses these: see output_begin. */
static struct agent_text buffer, header;
static struct agent_table strings, classes;
struct agent_text *const output = &buffer;

static bool cut_suffix(const char *text, int *size, const char *suffix)
{
    int cut = (int)strlen(suffix);
    bool found = *size >= cut && memcmp(text + *size - cut, suffix, cut) == 0;
    *size -= found ? cut : 0;
    return found;
}

struct agent_stream *output_open_file(const char *path)
{
    const char *name = path ? path : settings.binary ? "java.hprof" : "java.hprof.txt";
    int size = (int)strlen(name);
    bool gzip = cut_suffix(name, &size, ".gz");
    if (!settings.binary)
        cut_suffix(name, &size, ".txt");
    struct agent_text other = {0};
    agent_appendf(&other, "%.*s.%%p%s%s", size, name, settings.binary ? "" : ".txt",
                  gzip ? ".gz" : "");
    struct agent_target target = {name, settings.force ? NULL : other.bytes,
                                  .users_choice = path != NULL, .secret = settings.dump,
                                  .whole = settings.binary};
    struct agent_stream *opened = other.failed ? NULL : agent_stream_open(&target);
    agent_text_finish(&other);
    return opened;
}

bool output_open(const char *path)
{
    records_restart();
    if (settings.flame)
        return true;
    stream = settings.net ? net_connect(settings.net) : output_open_file(path);
    return stream != NULL;
}

void output_header(void)
{
    output_begin();
    if (settings.binary) {
        /* Segments, in which all dumps come, need 1.0.2. Older readers get 1.0.1 if it will do. */
        agent_appendf(output, "JAVA PROFILE 1.0.%d", settings.dump || settings.net ? 2 : 1);
        put(output, 1, 0);
        put(output, 4, ID_SIZE);
        put(output, 8, agent_wall_time() / 1000000);
        put_record(output, RECORD_SETTINGS, 6);
        put(output, 4, (settings.dump || settings.sites) | settings.samples << 1);
        put(output, 2, settings.depth);
        PUT_RECORD(output, RECORD_TRACE, EMPTY_TRACE, 0, 0);
    } else if (!settings.old) {
        agent_appendf(output, "JAVA PROFILE 1.0.1, created %s\n\n%s\n--------\n\n", output_date(),
                      explanation);
    }
    if (buffer.size > 0)
        agent_append(&header, buffer.bytes, buffer.size);
    output_end();
}

bool output_follow(void)
{
    if (!output_begin() || !agent_stream_follow(stream))
        return false;
    agent_table_finish(&strings);
    agent_table_finish(&classes);
    output_bytes(header.bytes, header.size);
    return true;
}

void output_close(void)
{
    agent_lock(&lock);
    agent_stream_close(stream);
    stream = NULL;
    agent_unlock(&lock);
    agent_text_finish(&header);
    agent_table_finish(&strings);
    agent_table_finish(&classes);
}

/* Writes and empties a text. If memory ran out while the text was built, it holds a broken record,
 * and is dropped. */
static bool pass_on(struct agent_text *text)
{
    if (text->failed)
        return false;
    size_t size = text->size;
    text->size = 0;
    return stream && agent_stream_write(stream, text->bytes, size);
}

void output_event(struct agent_text *records)
{
    agent_lock(&lock);
    if (owned && !records->failed)
        agent_append(&waiting, records->bytes, records->size);
    else if (pass_on(records))
        agent_stream_flush(stream);
    agent_unlock(&lock);
    agent_text_finish(records);
}

bool output_begin(void)
{
    agent_lock(&lock);
    owned = true;
    agent_unlock(&lock);
    return stream && agent_stream_flush(stream);
}

void output_catch_up(void)
{
    agent_lock(&lock);
    struct agent_text events = waiting;
    waiting = (struct agent_text){0};
    agent_unlock(&lock);
    pass_on(&buffer);
    pass_on(&events);
    agent_text_finish(&events);
}

bool output_end(void)
{
    bool whole = pass_on(&buffer);
    agent_text_finish(&buffer);
    agent_lock(&lock);
    pass_on(&waiting);
    agent_text_finish(&waiting);
    whole = stream && agent_stream_flush(stream) && whole;
    owned = false;
    agent_unlock(&lock);
    return whole;
}

bool output_spill(void)
{
    return (buffer.size < SPILL_SIZE && !buffer.failed) || pass_on(&buffer);
}

bool output_bytes(const void *bytes, size_t size)
{
    return pass_on(&buffer) && agent_stream_write(stream, bytes, size);
}

uint32_t output_string(const char *text)
{
    uint32_t *id = text ? agent_table_put(&strings, text, strlen(text), sizeof *id) : NULL;
    if (id && !*id)
        *id = put_string(output, text);
    return id ? *id : put_string(output, text);
}

uint32_t output_class(const char *name)
{
    uint32_t spare = 0, *serial = agent_table_put(&classes, name, strlen(name), sizeof *serial);
    if (!serial)
        serial = &spare;
    if (!*serial) {
        *serial = new_class_serial();
        uint32_t name_id = output_string(name);
        PUT_RECORD(output, RECORD_LOAD_CLASS, *serial, new_object_id(), EMPTY_TRACE, name_id);
    }
    return *serial;
}

/* Not strftime, which follows the host's locale. */
const char *output_date(void)
{
    static const char days[] = "SunMonTueWedThuFriSat",
                      months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    static char date[64];
    struct tm now;
    localtime_r(&(time_t){time(NULL)}, &now);
    snprintf(date, sizeof date, "%.3s %.3s %2d %02d:%02d:%02d %d", &days[3L * now.tm_wday],
             &months[3L * now.tm_mon], now.tm_mday, now.tm_hour, now.tm_min, now.tm_sec,
             now.tm_year + 1900);
    return date;
}

FILE *output_scratch(void)
{
    FILE *file = agent_open_scratch(stream && !settings.net ? agent_stream_name(stream) : NULL);
    if (!file)
        agent_fail("Cannot make a scratch file for the heap dump: %s", strerror(errno));
    return file;
}
