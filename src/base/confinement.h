// Keeps reading inside one folder. Every path that a scene names is opened here.
//
// Nothing outside is ever looked at, so no answer depends on what is there. Inside, the kernel
// follows each link and "..", and refuses to leave, even while the folder is being changed.
#pragma once

#include <sys/stat.h>

#include "base/digest.h"
#include "base/report.h"

// A zeroed one confines nothing.
typedef struct {
    char *spellings[2]; // The folder's absolute path, with links resolved and as it was given.
    int folder;
} Confinement;

// A failure leaves it as it was.
bool confinement_set(Confinement *confinement, const char *folder, Report *report);
void confinement_free(Confinement *confinement);

// `confinement` may be NULL.
static inline bool confinement_is_set(const Confinement *confinement) {
    return confinement && confinement->spellings[0];
}

// Like open and stat. For a path that leads outside, errno is EXDEV. `confinement` may be NULL.
int confined_open(const Confinement *confinement, const char *path, int flags);
int confined_stat(const Confinement *confinement, const char *path, struct stat *status);

// Changes when the file is written or replaced. 0 where it is not found.
Digest confined_stamp(const Confinement *confinement, const char *path);
