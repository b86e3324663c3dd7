// Denormal numbers are many times slower on some processors and carry no visible light, so the
// kernel flushes them to zero. It sets the whole mode, so that a host's cannot change a picture.
#pragma once

#include <stdint.h>

typedef uint64_t FloatMode;

static inline void float_mode_leave(FloatMode mode) {
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr((unsigned)mode);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
#else
    (void)mode;
#endif
}

// Returns the mode to leave by.
static inline FloatMode float_mode_enter(void) {
    FloatMode before = 0;
#if defined(__x86_64__)
    enum { NO_TRAPS = 0x1f80, FLUSH_RESULTS = 0x8000, FLUSH_INPUTS = 0x0040 };
    before = __builtin_ia32_stmxcsr();
    float_mode_leave(NO_TRAPS | FLUSH_RESULTS | FLUSH_INPUTS);
#elif defined(__aarch64__)
    enum { FLUSH_TO_ZERO = 1 << 24 };
    __asm__ volatile("mrs %0, fpcr" : "=r"(before));
    float_mode_leave(FLUSH_TO_ZERO);
#endif
    return before;
}
