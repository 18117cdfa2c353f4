/* The registers of an interrupted thread. Only this file differs between processors. */
#ifndef REGISTERS_H
#define REGISTERS_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* A register holds an address as a number. NOLINTBEGIN(performance-no-int-to-ptr) */

enum {
    SMALLEST_PAGE = 4096 /* the bytes before an instruction can be read if they are on its page */
};

struct registers {
    uintptr_t pc, sp, fp; /* the instruction, the top of the stack, and the frame pointer */
};

#if defined(__x86_64__)

static inline struct registers registers_of(const ucontext_t *context)
{
    const greg_t *all = context->uc_mcontext.gregs;
    return (struct registers){all[REG_RIP], all[REG_RSP], all[REG_RBP]};
}

static inline void set_registers(ucontext_t *context, struct registers values)
{
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)values.pc;
    context->uc_mcontext.gregs[REG_RSP] = (greg_t)values.sp;
    context->uc_mcontext.gregs[REG_RBP] = (greg_t)values.fp;
}

/* The caller's registers, if the code that runs has no frame of its own. */
static inline struct registers caller_without_frame(const ucontext_t *context)
{
    struct registers now = registers_of(context);
    return (struct registers){*(const uintptr_t *)now.sp, now.sp + sizeof(uintptr_t), now.fp};
}

/* Is this the `pop rbp` at the end of a compiled method? The frame is gone by then, but
 * AsyncGetCallTrace still counts its size, and so may pass over a caller. */
static inline bool is_leaving_frame(const ucontext_t *context)
{
    return *(const uint8_t *)registers_of(context).pc == 0x5d;
}

/* Has the signal woken the thread from a system call? The call then fails with EINTR, or the kernel
 * has moved the thread back to the instruction `syscall`, to make the call again. */
static inline bool was_asleep(const ucontext_t *context)
{
    const uint8_t *code = (const uint8_t *)registers_of(context).pc;
    if (context->uc_mcontext.gregs[REG_RAX] == -EINTR && (uintptr_t)code % SMALLEST_PAGE >= 2)
        code -= 2;
    return code[0] == 0x0f && code[1] == 0x05;
}

#elif defined(__aarch64__)

static inline struct registers registers_of(const ucontext_t *context)
{
    const mcontext_t *all = &context->uc_mcontext;
    return (struct registers){all->pc, all->sp, all->regs[29]};
}

static inline void set_registers(ucontext_t *context, struct registers values)
{
    context->uc_mcontext.pc = values.pc;
    context->uc_mcontext.sp = values.sp;
    context->uc_mcontext.regs[29] = values.fp;
}

static inline struct registers caller_without_frame(const ucontext_t *context)
{
    struct registers now = registers_of(context);
    return (struct registers){context->uc_mcontext.regs[30], now.sp, now.fp};
}

static inline bool is_leaving_frame(const ucontext_t *context)
{
    return false;
}

static inline bool was_asleep(const ucontext_t *context)
{
    const uint32_t *code = (const uint32_t *)registers_of(context).pc;
    if ((int64_t)context->uc_mcontext.regs[0] == -EINTR && (uintptr_t)code % SMALLEST_PAGE != 0)
        code--;
    return *code == 0xd4000001; /* svc 0 */
}

#endif

/* The caller's registers, if the code that runs has a frame as a C function has. The frame pointer
 * then points to the caller's frame pointer and to the return address. */
static inline struct registers caller_of_frame(uintptr_t fp)
{
    const uintptr_t *saved = (const uintptr_t *)fp;
    return (struct registers){saved[1], fp + 2 * sizeof(uintptr_t), saved[0]};
}

/* NOLINTEND(performance-no-int-to-ptr) */

#endif
