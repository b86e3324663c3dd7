// Whether two states are of one render, and if not, what differs.
//
// Two entries (scene/identity.h) match if their values are equal, or if the user gave neither. So a
// changed default, a new parameter or a better reader does not make another render.
#pragma once

#include "render/state/chunks.h"
#include "scene/identity.h"

// What the bits of samples depend on, besides the identity. Both are text, padded with NULs.
typedef struct {
    char build[32], isa[32];
} Maker;

// A digest of this library's sources, compiler and flags. The build system defines it.
extern const char build_id[];

typedef struct {
    Identity identity;
    Maker maker;
    bool is_format_1; // Its entries are those of format_1.h.
} Fingerprint;

// As three chunks:
//   identity, files  for each entry its name, value and source, each ending in a NUL
//   maker            a Maker
void fingerprint_write(ChunkWriter *writer, const Fingerprint *print);

// False for damage, and after a report where memory is out. The entries point into `all`. The
// caller frees the identity either way.
bool fingerprint_read(Span all, Fingerprint *print, Report *report);

// A list for a message, such as "render.seed (was 0, now 3), wood.png".
typedef struct {
    char text[1024];
} Differences;

// `was` and `now` may be NULL.
void differences_add(Differences *differences, const char *name, const char *was, const char *now);

// Empty if they are of one render. False after a report.
bool fingerprints_compare(const Fingerprint *saved, const Fingerprint *now,
                          Differences *differences, Report *report);

// How the first was made, where the second's bits may differ: "by another build of Irradia". Else
// NULL.
const char *fingerprints_other_maker(const Fingerprint *saved, const Fingerprint *now);
