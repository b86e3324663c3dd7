// What the operating system knows: time, memory and processors.
#pragma once

#include <stddef.h>

// Seconds on a clock that never goes back.
double system_seconds(void);

// The most memory that the process has held.
size_t system_peak_bytes(void);

// The address space that it holds now.
size_t system_mapped_bytes(void);

// The CPUs that the process may use, by its affinity and its control group's quota.
int system_cpu_count(void);

// Asks for huge pages under memory from malloc, if it is large. They are far cheaper to touch for
// the first time, which is much of the cost of loading a model.
void system_prefer_huge_pages(void *memory, size_t bytes);

// Uninitialised memory for a large array that rays read at random: aligned to a cache line, and
// on huge pages where the system has them. Release it with free().
void *system_alloc_large(size_t bytes);

// Opens a library that comes with Irradia, as dlopen does. `own_path` is tried from the folder of
// our shared library or program, and from an installed program's library folder. Failing those, the
// system looks for `name`.
void *system_open_own_library(const char *own_path, const char *name);
