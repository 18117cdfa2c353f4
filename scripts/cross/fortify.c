/* What Debian's libz.a, which was built for glibc, asks for and musl lacks. */
#include <stdarg.h>
#include <stdio.h>

int __vsnprintf_chk(char *to, size_t size, int flag, size_t room, const char *format, va_list args)
{
    return vsnprintf(to, size < room ? size : room, format, args);
}

int __snprintf_chk(char *to, size_t size, int flag, size_t room, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int length = __vsnprintf_chk(to, size, flag, room, format, args);
    va_end(args);
    return length;
}
