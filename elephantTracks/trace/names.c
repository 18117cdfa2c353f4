/* A line of a definition gets its newline only when the next line starts, so that interfaces can
 * still be added to the first line. */
#include "names.h"

#include <classfile_constants.h>
#include <stdatomic.h>

#include "agent_log.h"
#include "agent_os.h"

static atomic_uint classes, fields, methods, sites;

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* guards these, and all members */
static struct agent_stream *file;
static bool lost;

void names_open(struct agent_stream *stream)
{
    file = stream;
}

bool names_flush(void)
{
    agent_lock(&lock);
    bool whole = file && agent_stream_flush(file) && !lost;
    agent_unlock(&lock);
    return whole;
}

bool names_close(void)
{
    agent_lock(&lock);
    bool whole = agent_stream_close(file) && !lost;
    file = NULL;
    agent_unlock(&lock);
    return whole;
}

uint32_t names_new_class(void)
{
    return ++classes;
}

void names_append(struct agent_text *out, const char *name)
{
    agent_append_name(out, name, " ");
}

static void put_column(struct agent_text *out, const char *name)
{
    agent_append(out, " ", 1);
    names_append(out, name);
}

static void put_class(struct agent_text *out, struct names_class klass)
{
    agent_appendf(out, " 0x%x", klass.id);
    put_column(out, klass.name);
}

void names_begin(struct agent_text *out, struct names_class klass, bool is_interface,
                 uint32_t super)
{
    agent_append(out, is_interface ? "I" : "C", 1);
    put_class(out, klass);
    if (!is_interface)
        agent_appendf(out, " 0x%x", super);
}

void names_interface(struct agent_text *out, uint32_t interface)
{
    agent_appendf(out, " I:0x%x", interface);
}

void names_end(struct agent_text *out, struct names_class klass, struct names_members *members)
{
    agent_lock(&lock);
    if (members->lines.size > 0)
        agent_append(out, members->lines.bytes, members->lines.size);
    agent_append(out, "\nE", 2);
    put_class(out, klass);
    agent_append(out, "\n", 1);
    if (out->failed || members->lines.failed) {
        agent_out_of_memory();
        lost = true;
    } else if (file) {
        agent_stream_write(file, out->bytes, out->size);
    }
    agent_text_finish(&members->lines);
    agent_unlock(&lock);
    agent_text_finish(out);
}

uint32_t names_field(struct agent_text *out, struct names_class klass, const char *name,
                     const char *descriptor, bool is_static)
{
    uint32_t id = ++fields;
    agent_appendf(out, "\nF %c 0x%x", is_static ? 'S' : 'I', id);
    put_column(out, name);
    put_class(out, klass);
    put_column(out, descriptor);
    return id;
}

uint32_t names_method(struct names_members *members, const struct classfile_method *method)
{
    uint32_t id = ++methods;
    struct agent_text *out = &members->lines;
    agent_lock(&lock);
    agent_appendf(out, "\nN 0x%x", id);
    put_class(out, (struct names_class){members->class_id, method->class_name});
    put_column(out, method->name);
    put_column(out, method->descriptor);
    agent_appendf(out, " %c%s", method->access & JVM_ACC_STATIC ? 'S' : 'I',
                  method->access & JVM_ACC_NATIVE ? "N" : "");
    agent_unlock(&lock);
    return id;
}

uint32_t names_site(struct names_members *members, uint32_t method,
                    const struct classfile_site *site)
{
    uint32_t id = ++sites;
    bool is_simple = site->opcode == JVM_OPC_newarray || site->opcode == JVM_OPC_anewarray;
    const char *name = is_simple ? site->type + 1 : site->type;
    /* The format puts L and ; around whatever `new` or `anewarray` names, be it an array. */
    bool wrapped = site->opcode == JVM_OPC_new || (is_simple && *name == '[');
    struct agent_text *out = &members->lines;
    agent_lock(&lock);
    agent_appendf(out, "\nS 0x%x 0x%x 0x%x %s", method, members->class_id, id, wrapped ? "L" : "");
    names_append(out, name);
    agent_appendf(out, "%s %d", wrapped ? ";" : "", site->dimensions);
    agent_unlock(&lock);
    return id;
}
