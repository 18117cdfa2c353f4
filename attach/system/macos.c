/* Processes, as macOS shows them through libproc. */
#include "system.h"

#ifdef __APPLE__
#include <libproc.h>
#include <signal.h>
#include <sys/sysctl.h>
#include <unistd.h>

char *system_own_path(void)
{
    char path[PROC_PIDPATHINFO_MAXSIZE];
    return proc_pidpath(getpid(), path, sizeof path) > 0 ? agent_real_path(path) : NULL;
}

void system_list_processes(struct agent_text *pids)
{
    int room = proc_listallpids(NULL, 0) + 100; /* more may start meanwhile */
    int *all = needed(calloc(room, sizeof *all));
    int count = proc_listallpids(all, room * (int)sizeof *all);
    agent_append(pids, all, count > 0 ? count * sizeof *all : 0);
    free(all);
}

static void list_mapped_files(struct process *process)
{
    struct proc_regionwithpathinfo region;
    for (uint64_t address = 0; proc_pidinfo(process->pid, PROC_PIDREGIONPATHINFO, address, &region,
                                            sizeof region) == sizeof region;
         address = region.prp_prinfo.pri_address + region.prp_prinfo.pri_size)
        agent_appendf(&process->mapped_files, "%s\n", region.prp_vip.vip_path);
}

bool process_open(struct process *process, int pid)
{
    *process = (struct process){.pid = pid};
    struct kinfo_proc info;
    size_t size = sizeof info;
    int question[] = {CTL_KERN, KERN_PROC, KERN_PROC_PID, pid};
    if (sysctl(question, 4, &info, &size, NULL, 0) != 0 || size != sizeof info)
        return false;
    process->user_id = info.kp_eproc.e_ucred.cr_uid;
    process->group_id = info.kp_eproc.e_ucred.cr_groups[0];
    process_look_up_user(process);
    process->is_stranger = process->user_id != geteuid();
    process->is_stopped = info.kp_proc.p_stat == SSTOP;
    process->is_unready = !(info.kp_proc.p_sigcatch & sigmask(SIGQUIT));
    list_mapped_files(process);
    return true;
}

int64_t process_cpu_time(const struct process *process)
{
    struct proc_taskinfo task;
    if (proc_pidinfo(process->pid, PROC_PIDTASKINFO, 0, &task, sizeof task) != sizeof task)
        return -1;
    return (int64_t)(task.pti_total_user + task.pti_total_system);
}
#endif
