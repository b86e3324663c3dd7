#include "compile/geometry/tags.h"

#include "compile/geometry/affine.h"
#include "compile/geometry/census.h"
#include "compile/geometry/piece.h"
#include "scene/shape_types.h"

// A plane's triangles slide along it to stay under the scene, and so does the ground's transform.
// Neither is a move of the surface.
static Transform plane_placing(const Piece *plane) {
    return plane->shape ? transform_compose(*plane->transform,
                                            transform_translate(shape_offset(plane->shape)))
                        : transform_identity();
}

// A shape that is diced by its size has other vertices in each state, even if as many.
static bool keeps_its_vertices(const Piece *piece) {
    return piece->mesh && (!shape_is_diced(piece->shape) || object_has(piece->shape, "levels"));
}

static Digest digest_cage(const Piece *piece) {
    if (!piece->mesh || keeps_its_vertices(piece))
        return 0;
    Array positions = object_array(piece->shape, "positions");
    return positions.count > 0 ? digest_bytes(0, positions.data, positions.count * sizeof(float[3]))
                               : 0;
}

static PartTag tag_part(const Piece *piece, bool is_plane, uint32_t first_vertex, Vec3 origin) {
    Transform placing = transform_compose(transform_translate(vec3_scale(origin, -1)),
                                          is_plane ? plane_placing(piece) : piece_placing(piece));
    return (PartTag){affine_narrow(&placing), piece->id, first_vertex,
                     !is_plane && keeps_its_vertices(piece) ? piece->mesh->vertex_count : 0,
                     is_plane ? 0 : digest_cage(piece)};
}

bool tags_write(Layout *layout, const Numbering *numbering, const Vec3 *origins, World *world) {
    InstanceTag *of_prototype = ARENA_NEW(&layout->arena, InstanceTag, layout->prototypes.count);
    if (!of_prototype || !buffer_allocate(&world->part_tags, world->parts.count) ||
        !buffer_allocate(&world->instance_tags, 1 + layout->instances.count))
        return false;
    size_t first_plane = world->parts.count - layout->planes.count;
    for (uint32_t i = 0; i < world->parts.count; i++) {
        const PartSource *source = &numbering->sources.items[i];
        world->part_tags.items[i] = tag_part(numbering->pieces[i], i >= first_plane,
                                             source->first_vertex, origins[source->prototype]);
        if (of_prototype[source->prototype].part_count++ == 0)
            of_prototype[source->prototype].first_part = i;
    }
    world->instance_tags.items[0] = of_prototype[0];
    for (size_t i = 0; i < layout->instances.count; i++) {
        const LaidInstance *laid = &layout->instances.items[i];
        world->instance_tags.items[1 + i] = of_prototype[laid->prototype];
        world->instance_tags.items[1 + i].id = laid->id;
    }
    return true;
}
