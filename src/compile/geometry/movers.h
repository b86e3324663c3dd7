// Large objects that the user keeps moving.
//
// Shapes are merged into the world's tree, since rays are about a tenth slower in an instance. To
// move one is then to write its vertices and refit its subtrees, at about an eighth of the cost of
// building them. That is too much for an object that is most of the scene, so such a one becomes an
// instance when it first moves. Its picture is then as true, but no longer has the bits of a fresh
// load: rays are rounded differently, and alpha draws other random numbers.
#pragma once

#include "base/list.h"
#include "scene/object.h"

typedef struct {
    uint64_t serial;
    Transform transform;
    size_t primitives;
    bool has_moved;
} LargeObject;

// Those of the scene's "objects" that are large, as one layout found them.
typedef struct {
    LIST(LargeObject) objects;
    size_t all_primitives; // That were merged into the world, or would have been.
} Movers;

// NULL unless the object should be an instance, given the last layout's.
const LargeObject *movers_find(const Movers *last, const Object *object);

// False when memory is out.
bool movers_note(Movers *movers, const Object *object, size_t primitives, bool has_moved);
