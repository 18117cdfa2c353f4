/* What must hold for any bytes at all. A libFuzzer target, which the property tests call too. */
#include "all_probes.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct tally {
    size_t rewritten;
    size_t skipped;
    size_t malformed; /* among the skipped */
};

static struct tally tally;

static void rewritten(void *context, const struct classfile_method *method,
                      const struct classfile_place *places, size_t count)
{
    assert(count > 0 && places[0].bci == 0 && places[count - 1].bci < method->code_size);
    for (size_t i = 1; i < count; i++)
        assert(places[i].offset > places[i - 1].offset && places[i].bci > places[i - 1].bci);
    tally.rewritten++;
}

static void skipped(void *context, const char *class_name, const struct classfile_method *method,
                    const char *reason)
{
    assert(*reason && (class_name || !method));
    assert(method || tally.rewritten == 0);
    tally.skipped++;
    tally.malformed += strstr(reason, "malformed") != NULL;
}

static void call(void *context, struct classfile_site *site)
{
    classfile_call(site, "H", "h", "()V");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct classfile_bytes out;
    if (classfile_rename(data, size, (struct classfile_rename[]){{"Code", "Code"}, {0}}, &out)) {
        assert(out.size == size && memcmp(out.data, data, size) == 0);
        free(out.data);
    }

    struct classfile_probes probes = all_probes("H");
    probes.rewritten = rewritten;
    probes.skipped = skipped;
    tally = (struct tally){0};
    bool changed = classfile_rewrite(data, size, &probes, &out);
    assert(changed == (tally.rewritten > 0));
    if (!changed)
        return 0;

    /* Rewriting damages nothing: a second pass can find fault only with what was skipped. */
    struct tally first = tally;
    struct classfile_bytes again = {0};
    probes =
        (struct classfile_probes){.on_entry = call, .rewritten = rewritten, .skipped = skipped};
    tally = (struct tally){0};
    classfile_rewrite(out.data, out.size, &probes, &again);
    assert(tally.malformed <= first.skipped && tally.rewritten + tally.skipped >= first.rewritten);
    free(again.data);
    free(out.data);
    return 0;
}
