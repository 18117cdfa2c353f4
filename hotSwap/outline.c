/* Reads the structure of a class file (JVMS 4.1). code.c reads the instructions. */
#include "outline.h"
#include "rewriter.h"

enum {
    MAJOR_VERSION_AT = 6,
    MAJOR_OF_JAVA_0 = 44
};

static bool read_members(struct outline *outline, struct reader *in, bool is_method)
{
    for (uint32_t count = read_u2(in); count > 0; count--) {
        struct member member = {.access = read_u2(in), .is_method = is_method};
        member.name = cf_pool_text(&outline->pool, read_u2(in));
        member.descriptor = cf_pool_text(&outline->pool, read_u2(in));
        struct reader code = find_attribute(&outline->pool, in, "Code");
        if (code.left) {
            read_u4(&code); /* max_stack and max_locals */
            member.code = read_part(&code, read_u4(&code));
        }
        if (!member.name || !member.descriptor || member.code.failed ||
            !agent_grow(&outline->members, &outline->member_capacity, outline->member_count + 1,
                        sizeof member))
            return false;
        outline->members[outline->member_count++] = member;
    }
    return true;
}

static bool read_class(struct outline *outline, const unsigned char *bytes, size_t size)
{
    struct reader in = {bytes, size, false};
    if (cf_pool_init(&outline->pool, &in))
        return false;
    outline->java_version = load_u2(bytes + MAJOR_VERSION_AT) - MAJOR_OF_JAVA_0;
    read_u2(&in); /* access flags */
    outline->name = cf_pool_class(&outline->pool, read_u2(&in));
    read_u2(&in);                             /* superclass */
    read_part(&in, 2 * (size_t)read_u2(&in)); /* interfaces */
    if (!outline->name || !read_members(outline, &in, false) || !read_members(outline, &in, true))
        return false;
    outline->bootstraps = find_attribute(&outline->pool, &in, "BootstrapMethods");
    for (size_t i = 0; i < outline->member_count; i++) {
        struct member *member = &outline->members[i];
        if (member->code.left && !outline_code(outline, member))
            return false;
        outline->body += member->body; /* a sum, since the JVM puts methods in another order */
    }
    return read_exactly(&in);
}

struct outline *outline_create(const unsigned char *bytes, size_t size)
{
    struct outline *outline = agent_calloc(1, sizeof *outline);
    if (outline && read_class(outline, bytes, size))
        return outline;
    outline_destroy(outline);
    return NULL;
}

void outline_destroy(struct outline *outline)
{
    if (!outline)
        return;
    cf_pool_finish(&outline->pool);
    free(outline->members);
    free(outline->creations);
    free(outline->variables);
    free(outline);
}

const struct member *outline_member(const struct outline *outline, const char *name,
                                    const char *descriptor)
{
    for (size_t i = 0; i < outline->member_count; i++) {
        const struct member *member = &outline->members[i];
        if (strcmp(member->name, name) == 0 && strcmp(member->descriptor, descriptor) == 0)
            return member;
    }
    return NULL;
}
