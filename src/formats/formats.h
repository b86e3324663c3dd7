// Reads any supported file into a scene, and keeps what it shows in step with later edits.
#pragma once

#include "base/pool.h"
#include "scene/scene.h"

// What the readers keep between calls on one scene. It starts zeroed, but for `scene`.
typedef struct {
    Scene *scene;
    struct Reading *readings; // The newest first.
    bool has_unused_readings; // A collection has found some, and they are not yet retired.
    uint64_t file_revision;   // The scene's, at the last refresh. 0 if that failed.
} Loader;

// Before the scene is destroyed.
void formats_free(Loader *loader);

// Adds the file's contents, and reads the files that it places. A bare model gets a studio too.
bool formats_load(Loader *loader, const char *path, Pool *pool);

// Adds the names of the file's variants to `names`. It reads no other file, and makes no object.
bool formats_list_variants(Scene *scene, const char *path, TextList *names);

// Catches up with what has been set since: frees the files that nothing shows, reads the `file`
// shapes that are new or have changed, turns them to the up axis, poses all that is animated, and
// shows the variants that are chosen.
bool formats_refresh(Loader *loader, Pool *pool);

// Whether any edit calls for that.
bool formats_has_work(const Loader *loader);

// Only poses the files that were loaded whole, which are the ones that give cameras.
bool formats_pose(Loader *loader);

// Frees the objects that neither the scene nor a file in use leads to, and what is kept of the
// other files. It changes nothing that a user can see. False, with no report, when memory is out.
bool formats_collect(Loader *loader);

// Sets the parameter, slot or member at `path` from YAML text, on all that share its name. A
// refusal changes nothing.
bool formats_set(Scene *scene, const char *path, const char *yaml);
