// The scene on show, and the watch on its files.
#pragma once

#include "orbit.h"
#include "series/series.h"
#include "series/variants.h"

typedef struct {
    ir_scene *scene;
    ir_render *render;
    double size[2]; // Of its picture.
    Orbit home;     // Its own camera.
    json_t *files;  // From the path of each that it read, to how that file stood.
} Subject;

// It takes over what `old`, which may be NULL, has built. After a failure, which it has explained
// on stderr, there is nothing to free.
Outcome subject_load(Subject *subject, const Subject *old, const Arguments *arguments,
                     const Series *series, const SceneVariant *variant, ir_context *context);
void subject_free(Subject *subject);

// After a failure, which it has explained on stderr, the render is the one that it had.
Outcome subject_show_variant(Subject *subject, const SceneVariant *variant, ir_context *context);

// Whether any of its files has changed since the last call, or since it was read.
bool subject_has_changed(Subject *subject);

// For a subject that replaces `old`: an edit made while it was being read counts as a change.
void subject_take_over_watch(Subject *subject, const Subject *old);
