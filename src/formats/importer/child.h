// The Python process that runs an importer, and the messages to and from it.
//
// It has a process group of its own, which the kernel kills when this process ends in any way.
#pragma once

#include <sys/types.h>

#include "scene/scene.h"

typedef LIST(char) Message;

// A zeroed one is not running.
typedef struct {
    pid_t id;
    pid_t parent; // A process that has been forked from this one must leave the child alone.
    int socket, lifeline;
    double file_bytes; // Of all that it has been let to read. Its limits grow with them.
    unsigned requests;
    double received; // Bytes, since the last request.
} Child;

// Those that give false have made a report, at the scene's location.

// `format` is the file's extension.
bool child_start(Child *child, Scene *scene, const char *format);
bool child_is_running(const Child *child);
void child_stop(Child *child);

// Raises the limits for a file of that size.
void child_allow(Child *child, double file_bytes);

// Sends texts, of which NULL arrives as "". A failure shows at the next child_receive.
void child_send(Child *child, const char *const *texts, size_t count);
// The same for a new request, which gets its own time.
void child_request(Child *child, const char *const *texts, size_t count);

// Waits for the next message. If the child has ended instead, it says why.
bool child_receive(Child *child, Scene *scene, Message *message);
