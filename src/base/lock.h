// Keeps other processes from writing a file. Writing replaces the file, so the lock is on an empty
// one beside it, .NAME.lock. The system lets go when a process ends, so one that is left behind
// stops nobody.
#pragma once

#include "base/list.h"
#include "base/report.h"

typedef struct {
    char *path; // Of the lock's own file.
    int file;
} Lock;

// Those that one owner holds. It may take one many times, and gives it back as often.
typedef LIST(Lock) Locks;

// False after a report, which calls the file a checkpoint.
bool locks_take(Locks *locks, const char *path, Report *report);

// Does nothing where it is not held.
void locks_give_back(Locks *locks, const char *path);

void locks_free(Locks *locks);
