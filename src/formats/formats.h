// Reads any supported file into a scene.
#pragma once

#include "base/pool.h"
#include "scene/scene.h"

// Adds the file's contents, and reads the files that it places. A bare model gets a studio too.
bool formats_load(Scene *scene, const char *path, Pool *pool);

// Adds the names of the file's variants to the scene's, and nothing else. It reads no other file.
bool formats_list_variants(Scene *scene, const char *path);

// Catches up with what has been set since: reads the `file` shapes that are new or have changed,
// stands them on the stage, poses all that is animated, and shows the variants that are chosen.
bool formats_refresh(Scene *scene, Pool *pool);

// Only poses the files that were loaded whole, which are the ones that give cameras.
bool formats_pose(Scene *scene);

// Sets the parameter, slot or member at `path` from YAML text, on all that share its name. A
// refusal changes nothing.
bool formats_set(Scene *scene, const char *path, const char *yaml);
