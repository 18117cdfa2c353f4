#include "capabilities.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bit-fields must start at the low bit");

static bool has(const jvmtiCapabilities *set, int bit)
{
    return ((const unsigned char *)set)[bit / 8] >> bit % 8 & 1;
}

static const char *answer(const jvmtiCapabilities *set, int bit)
{
    return !set ? "?" : has(set, bit) ? "yes" : "no";
}

static void write_list(struct agent_text *out, const char *key, const jvmtiCapabilities *set)
{
    const char *names[8 * sizeof *set];
    size_t count = 0;
    for (int bit = 0; set && agent_capability_name(bit); bit++) {
        if (has(set, bit))
            names[count++] = agent_capability_name(bit);
    }
    struct agent_cell list = set ? AGENT_STRINGS(key, names, count) : AGENT_STRING(key, NULL);
    agent_write_cells(out, NULL, (struct agent_cell[]){list, {0}});
}

/* JSON has two lists, and text has a table. */
void write_capabilities(struct agent_text *out, const jvmtiCapabilities *on_load,
                        const jvmtiCapabilities *live)
{
    agent_begin_record(out, "capabilities");
    write_list(out, "on_load", on_load);
    write_list(out, "live", live);
    agent_end(out);
    agent_write_cells(out, "OnLoad Live   Capability\n", NULL);
    for (int bit = 0; agent_format() == AGENT_TEXT && agent_capability_name(bit); bit++)
        agent_line(out, "%-6s %-6s %s", answer(on_load, bit), answer(live, bit),
                   agent_capability_name(bit));
}
