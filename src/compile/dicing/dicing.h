// The step of a layout that dices subdivided and displaced shapes, by their size on the screen and
// within the budget. All copies of a shape share one mesh, which is fine enough for the nearest.
#pragma once

#include "compile/geometry/layout.h"
#include "world/settings.h"

// What the last layout's dicing went by, besides the shapes. A zeroed one diced nothing.
typedef struct {
    Digest view; // As dicing_view_digest gave it, or 0 if no shape went by the view.
    LIST(const Object *) displaced;
    Digest heights; // Of their height maps.
} Dicing;

// Gives each piece that has only its cage so far its true triangles. False after a report.
bool dicing_run(Dicing *dicing, Layout *layout, const Scene *scene, const World *world, Pool *pool);

// For a scene whose shapes have not changed since. `images` is the cache of its textures.
bool dicing_is_current(const Dicing *dicing, const Scene *scene, const Settings *settings,
                       Cache *images, Pool *pool);
