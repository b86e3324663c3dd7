// Digests of the objects that the user made, and of the user's changes to those that files gave.
//
// Checkpoints store these, so how they are worked out never changes. They do not depend on the
// order in which parameters were set, on the parameter tables, or on what else a reader made.
#pragma once

#include "scene/scene.h"

// A zeroed Edits is that of a scene with none.
typedef struct {
    Digest of_kind[KIND_COUNT]; // 0 for none. What stands in a slot is left out.
    Map labels;                 // For each object, a digest of how the scene leads to it.
} Edits;

// edits_free is due even after a failure.
bool edits_find(const Scene *scene, Edits *edits);
void edits_free(Edits *edits);

// Of a parameter that is set. A path counts as its file's contents.
Digest edits_digest_value(const Edits *edits, const Object *object, const Param *param);
