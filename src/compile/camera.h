// Compiles the camera, and places it where the scene does not.
#pragma once

#include "scene/object.h"
#include "world/world.h"

// The geometry of `world` must be ready, since framing looks at it. The settings give the aspect.
bool camera_compile(const Object *object, const World *world, const Settings *settings,
                    Camera *camera);

// Half of the picture's width and height, in x and y: in focal lengths, or in scene units.
Vec3 camera_half_extent(const Object *object, const Settings *settings);

// Whether they would take the same picture.
bool camera_equal(const Camera *a, const Camera *b);

// Gives the world another camera, and turns an environment that follows the camera.
void camera_install(const Camera *camera, World *world);
