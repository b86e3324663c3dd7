#include "compile/geometry/movers.h"

// An object is large if it has this many primitives, and this share of the scene's.
enum { FEWEST_PRIMITIVES = 1 << 16 };
#define LEAST_SHARE 0.125

const LargeObject *movers_find(const Movers *last, const Object *object) {
    for (size_t i = 0; i < last->objects.count; i++) {
        const LargeObject *large = &last->objects.items[i];
        if (large->serial != object->serial ||
            (double)large->primitives < LEAST_SHARE * (double)last->all_primitives)
            continue;
        // An animation's frames must have the same bits from whichever frame it starts.
        bool is_users = object_origin(object, "transform") != ORIGIN_FILE;
        Transform now = object_transform(object, "transform");
        if (large->has_moved || (is_users && !transform_equal(&now, &large->transform)))
            return large;
    }
    return NULL;
}

bool movers_note(Movers *movers, const Object *object, size_t primitives, bool has_moved) {
    movers->all_primitives += primitives;
    if (primitives < FEWEST_PRIMITIVES)
        return true;
    LargeObject large = {object->serial, object_transform(object, "transform"), primitives,
                         has_moved};
    return list_push(&movers->objects, large);
}
