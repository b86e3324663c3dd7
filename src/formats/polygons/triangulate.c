// Replaces each polygon's fan with the triangles that base/ears.h finds.
#include "base/ears.h"
#include "formats/polygons/builder.h"

// `corners` has room for the polygon's.
static void read_fan(const uint32_t *fan, uint32_t count, uint32_t *corners) {
    for (uint32_t i = 0; i < count; i++)
        corners[i] = fan[fan_place(i)];
}

static void rewrite_fan(uint32_t *fan, uint32_t count, const uint32_t *triangles,
                        uint32_t *corners) {
    read_fan(fan, count, corners);
    for (size_t i = 0; i < 3 * (size_t)(count - 2); i++)
        fan[i] = corners[triangles[i]];
}

// Attaching values will split the vertices, so a cage remembers how the faces were joined.
static bool keep_polygons(MeshBuilder *builder) {
    IndexList *joints = &builder->cage.joints;
    if (!list_reserve(joints, builder->indices.count))
        return false;
    for (; joints->count < builder->indices.count; joints->count++)
        joints->items[joints->count] = builder->indices.items[joints->count];
    return true;
}

bool builder_triangulate(MeshBuilder *builder, IndexList *lists, size_t list_count) {
    if (builder->cage.kind == CAGE_OF_POLYGONS)
        return keep_polygons(builder);
    const float *positions = builder->arrays[VERTEX_POSITION].items;
    Ears ears = {0};
    IndexList corners = {0};
    bool ok = true;
    for (size_t p = 0; ok && p < builder->polygons.count; p += 2) {
        size_t first = 3 * (size_t)builder->polygons.items[p];
        uint32_t count = builder->polygons.items[p + 1], *fan = &builder->indices.items[first];
        if (!(ok = list_reserve(&corners, count)))
            break;
        read_fan(fan, count, corners.items);
        const uint32_t *triangles = ears_cut_polygon(&ears, positions, corners.items, count);
        if (!(ok = triangles) || triangles == ears_fan)
            continue;
        rewrite_fan(fan, count, triangles, corners.items);
        for (size_t i = 0; i < list_count; i++)
            if (lists[i].count > 0)
                rewrite_fan(&lists[i].items[first], count, triangles, corners.items);
    }
    ears_free(&ears);
    list_free(&corners);
    list_free(&builder->polygons);
    return ok;
}
