#include "compile/geometry/instances.h"

#include "compile/geometry/affine.h"

static bool filter_parts(Layout *layout, const PartSource *sources, World *world) {
    bool *has_alpha = ARENA_NEW(&layout->arena, bool, layout->prototypes.count);
    if (!has_alpha)
        return false;
    for (size_t i = 0; i < layout->instances.count; i++) {
        const LaidInstance *laid = &layout->instances.items[i];
        has_alpha[laid->prototype] |=
            laid->material != NO_MATERIAL &&
            layout->materials->records.items[laid->material].flags & HAS_ALPHA;
    }
    for (size_t i = 0; i < world->parts.count; i++)
        world->geometry.part_is_filtered.items[i] |= has_alpha[sources[i].prototype];
    return true;
}

static void write_keys(const LaidInstance *laid, const Vec3 *origins, uint32_t count,
                       Affine *keys) {
    Transform to_world = transform_translate(vec3_scale(origins[0], -1));
    for (uint32_t k = 0; k < count; k++) {
        Transform key =
            transform_compose(motion_key(laid->start, laid->end, k, count), *laid->carried);
        key = transform_compose(key, transform_translate(origins[laid->prototype]));
        key = transform_compose(to_world, key);
        keys[k] = affine_narrow(&key);
    }
}

bool instances_write(Layout *layout, const Vec3 *origins, const PartSource *sources, World *world) {
    Geometry *geometry = &world->geometry;
    size_t count = layout->instances.count, keys = 0;
    if (!buffer_allocate(&geometry->instances, count) ||
        !buffer_allocate(&world->placements, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const LaidInstance *laid = &layout->instances.items[i];
        uint32_t key_count = motion_key_count(laid->start, laid->end);
        geometry->instances.items[i] =
            (Instance){laid->prototype, (uint32_t)keys, key_count, (uint32_t)i};
        world->placements.items[i] = (Placement){laid->material, laid->object};
        keys += key_count;
    }
    world->has_motion = keys > count;
    if (!buffer_allocate(&geometry->keys, keys))
        return false;
    for (size_t i = 0; i < count; i++) {
        const Instance *instance = &geometry->instances.items[i];
        write_keys(&layout->instances.items[i], origins, instance->key_count,
                   &geometry->keys.items[instance->first_key]);
    }
    return filter_parts(layout, sources, world);
}
