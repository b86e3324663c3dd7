// The items of a file that users choose among: animations, variants and scenes.
#pragma once

#include <jansson.h>

#include "scene/scene.h"

// Adds each item's name, or else its position, to one of the scene's lists.
bool gltf_list_names(Scene *scene, const json_t *list, TextList *names);

// Sets `*position` to that of the item that the parameter `option` names, by name or else by
// position, and leaves it alone where that is unset. A miss is reported at the scene's location.
bool gltf_choose(const json_t *list, const Object *options, const char *option, size_t *position);
