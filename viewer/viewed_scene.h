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
    json_t *files;  // From the path of each that it read, to its inode, size and time.
} ViewedScene;

// It takes over what `old`, which may be NULL, has built. After a failure, which it has explained
// on stderr, there is nothing to free.
Outcome viewed_scene_load(ViewedScene *viewed, const ViewedScene *old, const Arguments *arguments,
                          const Series *series, const SceneVariant *variant, ir_context *context);
void viewed_scene_free(ViewedScene *viewed);

// After a failure, which it has explained on stderr, the render is the one that it had.
Outcome viewed_scene_show_variant(ViewedScene *viewed, const SceneVariant *variant,
                                  ir_context *context);

// Whether any of its files has changed since the last call, or since it was read.
bool viewed_scene_has_changed(ViewedScene *viewed);

// For a scene that replaces `old`: an edit made while it was being read counts as a change.
void viewed_scene_take_over_watch(ViewedScene *viewed, const ViewedScene *old);
