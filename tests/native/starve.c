/* For LD_PRELOAD: makes allocations fail, but only those of the agents. STARVE_FILE names a file
 * that holds a struct control, through which a test steers the running JVM. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct control {
    _Atomic uint32_t one_in; /* so many allocations; 0 for none */
    _Atomic uint32_t failures;
    char victims[1024]; /* the start of the paths of their libraries */
} * control;

__attribute__((constructor)) static void map_control(void)
{
    const char *path = getenv("STARVE_FILE");
    int fd = path ? open(path, O_RDWR) : -1;
    void *mapped = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapped == MAP_FAILED)
        abort();
    close(fd);
    control = mapped;
}

static bool fails(void *caller)
{
    uint32_t one_in = control ? control->one_in : 0;
    Dl_info library;
    if (!one_in || random() % one_in != 0 || !dladdr(caller, &library) ||
        strncmp(library.dli_fname, control->victims, strlen(control->victims)) != 0)
        return false;
    control->failures++;
    errno = ENOMEM;
    return true;
}

#define STARVED(type, name, parameters, ...)                                                       \
    type name parameters                                                                           \
    {                                                                                              \
        static __typeof__(name) *real;                                                             \
        if (!real)                                                                                 \
            real = dlsym(RTLD_NEXT, #name);                                                        \
        return fails(__builtin_return_address(0)) ? NULL : real(__VA_ARGS__);                      \
    }

STARVED(void *, malloc, (size_t size), size)
STARVED(void *, calloc, (size_t count, size_t size), count, size)
STARVED(void *, realloc, (void *old, size_t size), old, size)
STARVED(char *, strdup, (const char *text), text)
