// Turns a scene into a World.
#pragma once

#include "base/pool.h"
#include "scene/scene.h"
#include "world/world.h"

// The scene's `file` shapes must have been read. After a failure there is nothing to release.
bool scene_compile(Scene *scene, Pool *pool, World *world);
