/* The two formats of Linux perf. Their descriptions are jit-interface.txt and
 * jitdump-specification.txt, in tools/perf/Documentation of the kernel's source. */
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "code.h"

enum {
    MAGIC = 0x4A695444,
    FILE_HEADER_SIZE = 40,
    CODE_LOAD = 0,
    DEBUG_INFO = 2,
#if defined(__x86_64__)
    MACHINE = EM_X86_64,
#elif defined(__aarch64__)
    MACHINE = EM_AARCH64,
#else
    MACHINE = EM_NONE,
#endif
};

static void *marker = MAP_FAILED;
/* Perf inject names a file after each index, so no index may repeat. */
static _Atomic uint64_t next_index;

static void append_symbol(struct agent_text *out, const struct code *code)
{
    if (code->stub) {
        agent_append_name(out, code->stub, "");
        return;
    }
    const struct method *method = agent_table_first(&code->methods);
    char *class_name = agent_type_name(method->class_signature);
    out->failed |= !class_name;
    agent_append_name(out, class_name ? class_name : "", "");
    agent_append(out, ".", 1);
    agent_append_name(out, method->name, "");
    free(class_name);
}

static void write_map_line(struct agent_text *out, const struct code *code)
{
    agent_appendf(out, "%" PRIxPTR " %x ", (uintptr_t)code->address, (unsigned)code->size);
    append_symbol(out, code);
    agent_append(out, "\n", 1);
}

static void put32(struct agent_text *out, uint32_t value)
{
    agent_append(out, &value, sizeof value);
}

static void put64(struct agent_text *out, uint64_t value)
{
    agent_append(out, &value, sizeof value);
}

static void put_record_header(struct agent_text *out, uint32_t type, size_t body_size)
{
    put32(out, type);
    put32(out, 16 + body_size);
    put64(out, agent_now()); /* the clock of `perf record -k mono` */
}

/* The source's path is that of the package: java/util/HashMap.java. */
static void put_line(struct agent_text *out, const void *address, const struct method *method,
                     jint line)
{
    put64(out, (uintptr_t)address);
    put32(out, line);
    put32(out, 0); /* the column */
    const char *name = method->class_signature + 1;
    const char *slash = memrchr(name, '/', strcspn(name, ".")); /* a hidden class ends in .0x... */
    if (slash)
        agent_append(out, name, slash + 1 - name);
    agent_append_name(out, method->source, "");
    agent_append(out, "", 1);
}

/* HotSpot gives the address at which a line's instructions end, and perf wants their start. */
static uint64_t put_lines(struct agent_text *out, const struct code *code)
{
    const struct method *last = NULL;
    jint last_line = 0;
    uint64_t count = 0;
    for (jint i = 0; i < code->pc_count; i++) {
        const PCStackInfo *pc = &code->pcs[i];
        const struct method *method = pc->numstackframes ? code_method(code, pc->methods[0]) : NULL;
        jint line = method && method->source ? code_line(method, pc->bcis[0]) : 0;
        if (line == 0 || (method == last && line == last_line))
            continue;
        put_line(out, i ? pc[-1].pc : code->address, method, line);
        last = method;
        last_line = line;
        count++;
    }
    if (!last)
        return 0;
    /* perf ends its table at the last entry, so one more marks the end of the code. */
    put_line(out, (const char *)code->address + code->size, last, last_line);
    return count + 1;
}

static void write_dump_records(struct agent_text *out, const struct code *code)
{
    struct agent_text lines = {0}, symbol = {0};
    uint64_t line_count = put_lines(&lines, code);
    append_symbol(&symbol, code);
    agent_append(&symbol, "", 1);
    out->failed |= lines.failed || symbol.failed;

    if (line_count) { /* the lines must come before their code */
        put_record_header(out, DEBUG_INFO, 16 + lines.size);
        put64(out, (uintptr_t)code->address);
        put64(out, line_count);
        agent_append(out, lines.bytes, lines.size);
    }
    put_record_header(out, CODE_LOAD, 40 + symbol.size + code->size);
    put32(out, getpid());
    put32(out, gettid());
    put64(out, (uintptr_t)code->address); /* of the mapping */
    put64(out, (uintptr_t)code->address); /* of the first instruction */
    put64(out, code->size);
    put64(out, next_index++);
    agent_append(out, symbol.bytes, symbol.size);
    agent_append(out, code->address, code->size);
    agent_text_finish(&lines);
    agent_text_finish(&symbol);
}

bool perf_check(void)
{
    return true;
}

void jitdump_begin(void)
{
    struct agent_text out = {0};
    const uint32_t fields[] = {MAGIC, 1 /* version */, FILE_HEADER_SIZE, MACHINE, 0, getpid()};
    agent_append(&out, fields, sizeof fields);
    put64(&out, agent_now());
    put64(&out, 0); /* flags */
    agent_emit(&out);

    /* perf record notes every executable mapping, and that is how perf inject finds the file. */
    marker = mmap(NULL, FILE_HEADER_SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE, agent_output_fd(), 0);
    if (marker == MAP_FAILED)
        agent_warn("perf will not find the dump: cannot map it as executable: %s", strerror(errno));
}

void jitdump_end(void)
{
    if (marker != MAP_FAILED)
        munmap(marker, FILE_HEADER_SIZE);
    marker = MAP_FAILED;
}

/* perf knows both files by their names. */
const struct writer perfmap_writer = {
    .default_file = "/tmp/perf-%p.map",
    .wants_stubs = true,
    .load = write_map_line,
};

const struct writer jitdump_writer = {
    .default_file = "jit-%p.dump",
    .wants_stubs = true,
    .wants_frames = true,
    .wants_lines = true,
    .load = write_dump_records,
};
