/* Leads from the original code to the new code and back, and from the original to the source. */
#include "rewriter.h"

static const uint32_t *moved_table(const struct code *code)
{
    return (const uint32_t *)code->scratch[MOVED].data;
}

bool cf_is_instruction(const struct code *code, uint32_t bci)
{
    return bci < code->method.code_size && moved_table(code)[bci] != NOT_AN_INSTRUCTION;
}

uint32_t cf_moved(struct code *code, uint32_t bci)
{
    if (cf_is_instruction(code, bci))
        return moved_table(code)[bci];
    code_fail(code, BAD_CODE);
    return 0;
}

uint32_t cf_moved_end(struct code *code, uint32_t bci)
{
    return bci == code->method.code_size ? moved_table(code)[bci] : cf_moved(code, bci);
}

uint32_t cf_moved_new(struct code *code, uint32_t bci)
{
    uint32_t start = cf_moved(code, bci);
    return code->error || code->bytes.at[bci] != OP_NEW
               ? start
               : ((const uint32_t *)code->scratch[NEWS].data)[bci];
}

void cf_list_places(struct code *code)
{
    for (uint32_t bci = 0; bci < code->method.code_size; bci++) {
        if (!cf_is_instruction(code, bci))
            continue;
        struct classfile_place place = {(uint16_t)cf_moved(code, bci), (uint16_t)bci};
        put_bytes(&code->scratch[PLACES], &place, sizeof place);
    }
}

uint32_t classfile_original_bci(const struct classfile_place *places, size_t count, uint32_t offset)
{
    while (count > 1) {
        size_t half = count / 2;
        if (places[half].offset <= offset) {
            places += half;
            count -= half;
        } else {
            count = half;
        }
    }
    return places->bci;
}

/* There may be several tables, each in any order. Ties are broken as HotSpot breaks them. */
int32_t classfile_line(const struct classfile_site *site)
{
    const struct code *code = cf_site_code(site);
    int32_t best_line = -1;
    uint32_t best_start = 0;
    struct reader in = code->attributes;
    for (uint32_t count = read_u2(&in); count > 0; count--) {
        struct attribute table = read_attribute(&code->file->pool, &in);
        if (strcmp(table.name, "LineNumberTable") != 0)
            continue;
        for (read_u2(&table.body); table.body.left >= 4;) {
            uint32_t start = read_u2(&table.body);
            int32_t line = read_u2(&table.body);
            if (start == site->bci)
                return line;
            if (start < site->bci && start >= best_start) {
                best_start = start;
                best_line = line;
            }
        }
    }
    return best_line;
}
