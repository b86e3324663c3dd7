// One way into each parser. libfuzzer.c gives them made-up files, and replay.c the kept ones.
#pragma once

#include <stdbool.h>

#include "base/file.h"

typedef struct {
    const char *name; // Also that of its folder in inputs/, and of its dictionary.
    const char *file; // What the input is saved as, beside copies of the files in companions/.
    bool (*run)(const char *path);
    const char *opened;          // The companion that names `file`, where it is not opened itself.
    void (*repair)(Bytes input); // Mends a length or checksum, to reach what lies behind it.
} Target;

enum { TARGET_COUNT = 29 };
extern const Target targets[TARGET_COUNT];

// Moves into a new scratch folder, which is all that an input can read.
void targets_open(void);
void targets_close(void);

// Whether the input was accepted. A refusal with no reason, or a picture that is not finite,
// aborts.
bool target_try(const Target *target, const void *data, size_t size);

// Why the library refused the last input.
const char *target_error(void);
