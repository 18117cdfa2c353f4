/* Clocks, locks, threads and the process. */
#include "os/internal.h"

#ifdef _WIN32
#include "agent_windows.h"

#include <locale.h>

#define SECOND INT64_C(1000000000)

enum {
    PRECISE_TIMER = 2 /* CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, from Windows 10 1803 on */
};

int64_t agent_now(void)
{
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return count.QuadPart / rate.QuadPart * SECOND +
           count.QuadPart % rate.QuadPart * SECOND / rate.QuadPart;
}

int64_t agent_wall_time(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return agent_since_1970(agent_ticks_of(now));
}

struct tm agent_calendar(int64_t wall_time, bool local)
{
    struct tm calendar;
    __time64_t seconds = wall_time / SECOND;
    if (local)
        _localtime64_s(&calendar, &seconds);
    else
        _gmtime64_s(&calendar, &seconds);
    return calendar;
}

/* Rounded up, and short of INFINITE. */
static DWORD milliseconds(int64_t nanos)
{
    return nanos <= 0 ? 0 : nanos > 86400 * SECOND ? 86400000 : (DWORD)((nanos + 999999) / 1000000);
}

/* Sleep alone would take a whole tick of the scheduler, which is 16 ms. */
void agent_sleep(int64_t nanos)
{
    if (nanos <= 0) {
        SwitchToThread();
        return;
    }
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, PRECISE_TIMER, TIMER_ALL_ACCESS);
    LARGE_INTEGER from_now = {.QuadPart = -(nanos / 100 + 1)};
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep(milliseconds(nanos));
    if (timer)
        CloseHandle(timer);
}

void agent_lock(struct agent_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

bool agent_lock_until(struct agent_mutex *mutex, int64_t deadline)
{
    while (!TryAcquireSRWLockExclusive((SRWLOCK *)mutex)) {
        if (agent_now() >= deadline)
            return false;
        agent_sleep(SECOND / 1000);
    }
    return true;
}

void agent_unlock(struct agent_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void agent_condition_init(struct agent_condition *condition)
{
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

/* A wait may end a little early, which to the caller is a wake-up like any other. */
bool agent_wait_until(struct agent_condition *condition, struct agent_mutex *mutex,
                      int64_t deadline)
{
    return SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex,
                                     milliseconds(deadline - agent_now()), 0) ||
           agent_now() < deadline;
}

void agent_notify_all(struct agent_condition *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

uintptr_t agent_thread_id(void)
{
    return GetCurrentThreadId();
}

bool agent_key_create(agent_key *key, void (*at_thread_end)(void *value))
{
    *key = FlsAlloc(at_thread_end);
    return agent_succeeded(*key != FLS_OUT_OF_INDEXES);
}

void *agent_key_get(agent_key key)
{
    DWORD error = GetLastError(); /* which FlsGetValue clears, and the host may yet want to read */
    void *value = FlsGetValue(key);
    SetLastError(error);
    return value;
}

void agent_key_set(agent_key key, void *value)
{
    FlsSetValue(key, value);
}

int agent_pid(void)
{
    return (int)GetCurrentProcessId();
}

static HMODULE own_library(DWORD flag)
{
    static const wchar_t anchor[1] = L""; /* any address inside the library */
    HMODULE library = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flag, anchor, &library);
    return library;
}

/* With '/' between directories. */
const char *agent_library_path(void)
{
    static struct agent_mutex lock = AGENT_MUTEX_INIT;
    static char *path;
    wchar_t wide[4096];
    HMODULE library = own_library(GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
    agent_lock(&lock);
    if (!path && GetModuleFileNameW(library, wide, ARRAYSIZE(wide)))
        path = agent_narrow(wide);
    for (char *at = path; at && (at = strchr(at, '\\'));)
        *at = '/';
    const char *found = path ? path : "";
    agent_unlock(&lock);
    return found;
}

void agent_keep_library_loaded(void)
{
    own_library(GET_MODULE_HANDLE_EX_FLAG_PIN);
}

static _Atomic uint64_t reserved;

/* It takes no memory until it is touched, but it counts toward the system's commit limit. So that
 * programs can still allocate, an agent keeps to a quarter of what is left, beyond a first 256 MB.
 */
void *agent_reserve(size_t size)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    errno = ENOMEM;
    if (reserved + size > (256 << 20) + status.ullAvailPageFile / 4)
        return NULL;
    void *memory =
        VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT | MEM_WRITE_WATCH, PAGE_READWRITE);
    reserved += memory ? size : 0;
    return memory;
}

/* Pages cannot be given back in one step, and another thread may still write to them. So those that
 * were ever written are filled with zeros. */
void agent_clear_reserved(void *memory, size_t size)
{
    for (char *at = memory, *end = at + size; at < end;) {
        void *pages[256];
        ULONG_PTR count = ARRAYSIZE(pages);
        DWORD page_size;
        if (GetWriteWatch(0, at, end - at, pages, &count, &page_size) != 0) {
            memset(at, 0, end - at);
            return;
        }
        for (ULONG_PTR i = 0; i < count; i++)
            memset(pages[i], 0, page_size);
        at = count == ARRAYSIZE(pages) ? (char *)pages[count - 1] + page_size : end;
    }
}

/* The JVM leaves the C library in the C locale, but a program that embeds it may not. */
struct locale {
    int mode;
    char name[];
};

void *agent_use_c_locale(void)
{
    const char *name = setlocale(LC_ALL, NULL);
    struct locale *previous =
        !name || strcmp(name, "C") == 0 ? NULL : malloc(sizeof *previous + strlen(name) + 1);
    if (!previous)
        return NULL;
    memcpy(previous->name, name, strlen(name) + 1);
    previous->mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    if (previous->mode != -1) /* or else the locale is that of all threads */
        setlocale(LC_ALL, "C");
    return previous;
}

void agent_restore_locale(void *previous)
{
    const struct locale *locale = previous;
    if (locale && locale->mode != -1) {
        setlocale(LC_ALL, locale->name);
        _configthreadlocale(locale->mode);
    }
    free(previous);
}
#endif
