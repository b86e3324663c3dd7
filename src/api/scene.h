// What the public API keeps beside each scene.
#pragma once

#include "api/context.h"
#include "compile/compiler.h"
#include "formats/formats.h"

// It is the scene's `owner`.
typedef struct {
    ir_context *context;
    Loader loader;
    Compiler compiler;
    double load_seconds;
} SceneOwner;

static inline SceneOwner *owner_of(const Scene *scene) {
    return scene->owner;
}

// Start and end a call on a scene or one of its objects. The first is context_begin. The second is
// context_status, after freeing what the scene no longer uses if that is due.
ir_context *scene_begin(Scene *scene);
ir_status scene_end(Scene *scene);

// Reads the `file` shapes that are new or have changed, and gives files their poses and variants.
// It does nothing if no edit calls for that.
//
// This is a step before a scene is compiled or measured, and not a part of each edit. Parameters
// are set one call at a time, so a shape's `path` may come before the `animation` and `materials`
// that it must be read with, and the file may not even exist yet.
bool scene_update_files(Scene *scene);

// The same, but files stay as they are while a change is open, since reading cannot be taken back.
bool scene_update_files_if_closed(Scene *scene);

// The scene's world as it is now, with its trees if they are wanted. Its files must be up to date.
// The world is the compiler's, and changes at the next call. NULL after a report.
const World *scene_world(Scene *scene, bool with_trees);
