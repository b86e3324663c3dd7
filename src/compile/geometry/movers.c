#include "compile/geometry/movers.h"

enum {
    FEWEST_PRIMITIVES = 1 << 16,
    LEAST_SHARE_INVERSE = 8
}; // So it is an eighth of the scene, or more.

const LargeObject *movers_find(const Movers *last, const Object *object) {
    for (size_t i = 0; i < last->objects.count; i++) {
        const LargeObject *large = &last->objects.items[i];
        if (large->object != object ||
            large->primitives * LEAST_SHARE_INVERSE < last->all_primitives)
            continue;
        // An animation's frames must have the same bits from whichever frame it starts.
        Transform now = object_transform(object, "transform");
        bool is_users = object_origin(object, "transform") != ORIGIN_FILE;
        return large->has_moved || (is_users && !transform_equal(&now, &large->transform)) ? large
                                                                                           : NULL;
    }
    return NULL;
}

bool movers_note(Movers *movers, const Object *object, size_t primitives, bool has_moved) {
    movers->all_primitives += primitives;
    return primitives < FEWEST_PRIMITIVES ||
           list_push(&movers->objects, (LargeObject){object, object_transform(object, "transform"),
                                                     primitives, has_moved});
}
