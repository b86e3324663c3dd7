// The `image` and `render` settings, compiled.
#pragma once

#include "scene/scene.h"
#include "scene/setting_types.h"

bool settings_compile(const Scene *scene, Settings *settings);

// The pass that `length` characters name. An unknown one is an error that lists the known ones.
bool pass_named(const char *name, size_t length, Location where, Pass *pass, Report *report);
