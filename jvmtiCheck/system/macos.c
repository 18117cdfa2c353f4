#include "system/system.h"

#ifdef __APPLE__
#include <mach/mach.h>

void system_list_regions(void (*visit)(const struct region *region, void *context), void *context)
{
    vm_size_t size;
    for (vm_address_t start = 0;; start += size) {
        vm_region_basic_info_data_64_t info;
        mach_msg_type_number_t count = VM_REGION_BASIC_INFO_COUNT_64;
        mach_port_t unused;
        if (vm_region_64(mach_task_self(), &start, &size, VM_REGION_BASIC_INFO_64,
                         (vm_region_info_t)&info, &count, &unused) != KERN_SUCCESS)
            return;
        const struct region region = {
            .start = start,
            .end = start + size,
            .is_code = info.protection & VM_PROT_EXECUTE,
            .is_data = info.protection == (VM_PROT_READ | VM_PROT_WRITE) && !info.shared,
        };
        visit(&region, context);
    }
}

bool system_read_memory(uintptr_t address, void *copy, size_t size)
{
    vm_size_t copied;
    return vm_read_overwrite(mach_task_self(), address, size, (vm_address_t)copy, &copied) ==
           KERN_SUCCESS;
}
#endif
