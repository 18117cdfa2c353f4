/* Rewrites class files in place, and prints a line for each class changed or method skipped. */
#include "all_probes.h"

#include <err.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char usage[] =
    "usage: rewrite_classes probe HOOK_CLASS PATH   insert every kind of probe\n"
    "       rewrite_classes break HOOK_CLASS PATH   insert a probe that must fail to verify\n"
    "       rewrite_classes rename FROM TO PATH\n";

static struct classfile_probes probes;
static struct classfile_rename renames[2];

static void skipped(void *hooks, const char *class_name, const struct classfile_method *method,
                    const char *reason)
{
    printf("skipped %s.%s: %s\n", class_name ? class_name : "?", method ? method->name : "*",
           reason);
}

static void pass_int_as_string(void *hooks, struct classfile_site *site)
{
    classfile_push_int(site, 1);
    classfile_call(site, hooks, "plain", "(Ljava/lang/String;)V");
}

static int visit(const char *path, const struct stat *status, int type, struct FTW *position)
{
    const char *extension = strrchr(path, '.');
    if (type != FTW_F || !extension || strcmp(extension, ".class") != 0)
        return 0;
    size_t size = (size_t)status->st_size;
    uint8_t *data = malloc(size);
    FILE *file = fopen(path, "rb");
    if (!data || !file || fread(data, 1, size, file) != size || fclose(file) != 0)
        err(1, "cannot read %s", path);

    struct classfile_bytes out;
    if (renames[0].from ? classfile_rename(data, size, renames, &out)
                        : classfile_rewrite(data, size, &probes, &out)) {
        file = fopen(path, "wb");
        if (!file || fwrite(out.data, 1, out.size, file) != out.size || fclose(file) != 0)
            err(1, "cannot write %s", path);
        printf("changed %s\n", path);
        free(out.data);
    }
    free(data);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "probe") == 0) {
        probes = all_probes(argv[2]);
    } else if (argc == 4 && strcmp(argv[1], "break") == 0) {
        probes = (struct classfile_probes){.context = argv[2], .on_entry = pass_int_as_string};
    } else if (argc == 5 && strcmp(argv[1], "rename") == 0) {
        renames[0] = (struct classfile_rename){argv[2], argv[3]};
    } else {
        fputs(usage, stderr);
        return 2;
    }
    probes.skipped = skipped;
    if (nftw(argv[argc - 1], visit, 16, FTW_PHYS) != 0)
        err(1, "cannot walk %s", argv[argc - 1]);
    return 0;
}
