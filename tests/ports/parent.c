/* Runs the rest of its command line, and exits with that program's code.
 *
 * Under wine, a program whose threads end just as it exits may then die of SIGSEGV or SIGKILL,
 * about once in 200 runs. The code that Windows reports is right even so, and is 5 for a crash. */
#ifdef _WIN32
#include <wchar.h>
#include <windows.h>

enum {
    CANNOT_RUN = 127
};

int main(void)
{
    /* The child joins this job, and so does not outlive a parent that is killed. */
    HANDLE job = CreateJobObjectW(NULL, NULL);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    if (!SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) ||
        !AssignProcessToJobObject(job, GetCurrentProcess()))
        return CANNOT_RUN;

    /* Wine puts the first word in quotes. */
    wchar_t *rest = wcsstr(GetCommandLineW(), L"\" ");
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    if (!rest || !CreateProcessW(NULL, rest + 2, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child))
        return CANNOT_RUN;
    DWORD code = CANNOT_RUN;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &code);
    return (int)code;
}
#endif
