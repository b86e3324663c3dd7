#include "world/world.h"

#include <string.h>

#include "base/list.h"

typedef struct {
    const char *name;
    size_t offset, item_size;
} Row;

#define ROW(member)                                                                                \
    { #member, offsetof(World, member), ITEM_SIZE(&((World *)NULL)->member) }
#define DISTRIBUTION(member) ROW(member.sums), ROW(member.guide)
#define CELL_TABLE(member) DISTRIBUTION(member.rows), DISTRIBUTION(member.columns)

static const Row rows[] = {
    ROW(geometry.vertices),
    ROW(geometry.triangles),
    ROW(geometry.spheres),
    ROW(geometry.sphere_parts),
    ROW(geometry.knots),
    ROW(geometry.part_is_filtered),
    ROW(geometry.backs),
    ROW(geometry.prototypes),
    ROW(geometry.instances),
    ROW(geometry.keys),
    ROW(bvh.lines),
    ROW(bvh.trees),
    ROW(bvh.part_is_in_pile),
    ROW(splats.lines),
    ROW(splats.harmonics),
    ROW(splats.captures),
    ROW(splats.placed),
    ROW(splats.top_lines),
    ROW(parts),
    ROW(placements),
    ROW(part_tags),
    ROW(instance_tags),
    ROW(extras),
    ROW(tangents),
    ROW(vertices_of),
    ROW(vertex_boxes),
    ROW(sphere_boxes),
    ROW(framed.prototypes),
    ROW(framed.runs),
    ROW(framed.instances),
    ROW(materials.records),
    ROW(materials.inputs),
    ROW(materials.traits),
    ROW(materials.ids),
    ROW(textures.nodes),
    ROW(textures.decodings),
    ROW(textures.images),
    ROW(media.records),
    ROW(media.grids),
    ROW(media.glows),
    ROW(media.words),
    ROW(media.boundaries),
    ROW(lights.lamps.records),
    ROW(lights.lamps.of_emitter),
    ROW(lights.lamps.nodes),
    DISTRIBUTION(lights.lamps.by_power),
    ROW(lights.profiles.records),
    ROW(lights.profiles.texels),
    ROW(lights.environment.panorama.texels),
    CELL_TABLE(lights.environment.panorama.by_brightness),
    CELL_TABLE(lights.environment.panorama.on_ground),
    ROW(lights.suns),
    ROW(spectra.sets),
    ROW(spectra.curves),
    ROW(spectra.quadratics),
};

size_t world_buffer_count(const World *world) {
    return COUNT_OF(rows) + world->textures.images.count;
}

BufferRow world_buffer(const World *world, size_t row) {
    if (row >= COUNT_OF(rows))
        return (BufferRow){"image", 1, &world->textures.images.items[row - COUNT_OF(rows)]};
    return (BufferRow){rows[row].name, rows[row].item_size,
                       (Buffer *)((const char *)world + rows[row].offset)};
}

void world_hold(const World *world) {
    for (size_t row = 0; row < world_buffer_count(world); row++)
        storage_hold(world_buffer(world, row).buffer->storage);
}

// Backwards, since the images' rows lie in a buffer themselves, which other worlds may share.
void world_release(World *world) {
    for (size_t row = world_buffer_count(world); row-- > 0;) {
        Buffer copy = *world_buffer(world, row).buffer;
        buffer_release(&copy);
    }
    *world = (World){0};
}

size_t world_bytes(const World *world) {
    size_t bytes = 0;
    for (size_t i = 0; i < world_buffer_count(world); i++) {
        BufferRow row = world_buffer(world, i);
        bytes += row.buffer->count * row.item_size;
    }
    return bytes;
}

static Buffer *row_in_member(const Row *row, const void *copy, size_t offset, size_t size) {
    bool is_inside = row->offset >= offset && row->offset < offset + size;
    return is_inside ? (Buffer *)((const char *)copy + (row->offset - offset)) : NULL;
}

void buffers_hold(const void *copy, size_t offset, size_t size) {
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
        const Buffer *buffer = row_in_member(row, copy, offset, size);
        if (buffer)
            storage_hold(buffer->storage);
    }
}

void buffers_release(void *copy, size_t offset, size_t size) {
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
        Buffer *buffer = row_in_member(row, copy, offset, size);
        if (buffer)
            buffer_release(buffer);
    }
    memset(copy, 0, size);
}
