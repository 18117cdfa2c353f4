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
    if (!set) {
        agent_json_text(out, key, NULL);
        return;
    }
    agent_json_open(out, key, '[');
    for (int bit = 0; agent_capability_name(bit); bit++) {
        if (has(set, bit))
            agent_json_text(out, NULL, agent_capability_name(bit));
    }
    agent_json_close(out, ']');
}

void write_capabilities(struct agent_text *out, const jvmtiCapabilities *on_load,
                        const jvmtiCapabilities *live)
{
    if (agent_format() == AGENT_JSON) {
        agent_json_begin(out, "capabilities");
        write_list(out, "on_load", on_load);
        write_list(out, "live", live);
        agent_json_end(out);
        return;
    }
    agent_line(out, "OnLoad Live   Capability");
    for (int bit = 0; agent_capability_name(bit); bit++)
        agent_line(out, "%-6s %-6s %s", answer(on_load, bit), answer(live, bit),
                   agent_capability_name(bit));
}
