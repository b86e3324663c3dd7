#include "compile/geometry/parts.h"

#include "base/limits.h"
#include "scene/shape_types.h"

static bool has_extras(const Piece *piece) {
    if (piece->mesh)
        return mesh_has_extras(piece->mesh);
    if (object_type_number(piece->shape) == SHAPE_CURVES)
        return piece->data->strands.colors.values || piece->data->strands.uvs.values;
    return object_type_number(piece->shape) == SHAPE_SPHERES && shape_spheres(piece->shape).colors;
}

static uint32_t form_flags(const Piece *piece) {
    if (piece->mesh)
        return 0;
    if (object_type_number(piece->shape) == SHAPE_CURVES)
        return PART_IS_CURVES | (piece->data->strands.uvs.values ? PART_HAS_KNOT_UVS : 0);
    return object_type_number(piece->shape) == SHAPE_SPLATS ? PART_IS_SPLATS : 0;
}

// Spheres are numbered from 0 for now.
static void add_part(const Layout *layout, const Piece *piece, uint32_t prototype,
                     Numbering *numbering, World *world) {
    const Mesh *mesh = piece->mesh;
    Totals *totals = &numbering->totals;
    size_t *primitives = mesh ? &totals->triangles : &totals->spheres;
    size_t count = piece_primitive_count(piece);
    int32_t flags = layout->materials->records.items[piece->material].flags;
    Part part = {.material = piece->material,
                 .flags = form_flags(piece),
                 .object = piece->object,
                 .first_primitive = (uint32_t)*primitives,
                 .primitive_count = (uint32_t)count};
    PartSource source = {.first_vertex = (uint32_t)totals->vertices, .prototype = prototype};
    if (has_extras(piece)) {
        part.flags |= PART_HAS_EXTRAS;
        part.extra_offset = (uint32_t)(totals->extras - (mesh ? totals->vertices : *primitives));
        totals->extras += mesh ? mesh->vertex_count : count;
    }
    if (mesh && (flags & USES_TANGENT) && (mesh->tangents || mesh->uvs || mesh->uvs2)) {
        part.flags |= PART_HAS_TANGENTS;
        part.tangent_offset = (uint32_t)(totals->tangents - *primitives);
        totals->tangents += count;
        source.has_tangents_from_uv2 = ((flags & TANGENT_FROM_UV2) && mesh->uvs2) || !mesh->uvs;
    }
    if (prototype == 0 && is_lamp(flags) && !(part.flags & PART_IS_CURVES))
        part.flags |= PART_IS_SAMPLED;
    size_t number = world->parts.count++;
    world->parts.items[number] = part;
    world->geometry.part_is_filtered.items[number] = flags & HAS_ALPHA;
    numbering->pieces[number] = piece;
    numbering->sources.items[number] = source;
    totals->vertices += mesh ? mesh->vertex_count : 0;
    totals->knots += part.flags & PART_IS_CURVES ? count : 0;
    totals->splats += part.flags & PART_IS_SPLATS ? count : 0;
    *primitives += count;
}

static void add_prototype(const Layout *layout, uint32_t prototype, Numbering *numbering,
                          World *world) {
    const Totals before = numbering->totals, *after = &numbering->totals;
    const PieceList *pieces = &layout->prototypes.items[prototype];
    for (size_t i = 0; i < pieces->count; i++)
        add_part(layout, &pieces->items[i], prototype, numbering, world);
    world->vertices_of.items[prototype] =
        (VertexRun){(uint32_t)before.vertices, (uint32_t)(after->vertices - before.vertices)};
    size_t before_planes = after->triangles;
    for (size_t i = 0; prototype == 0 && i < layout->planes.count; i++)
        add_part(layout, &layout->planes.items[i], prototype, numbering, world);
    world->plane_triangles = (uint32_t)(after->triangles - before_planes);
    size_t spheres = after->spheres - before.spheres - (after->splats - before.splats);
    world->geometry.prototypes.items[prototype] =
        (Prototype){(uint32_t)before.triangles, (uint32_t)(after->triangles - before.triangles),
                    (uint32_t)before.spheres, (uint32_t)spheres};
}

// Spheres follow the triangles, and emitters are numbered once all primitives are.
static void finish_numbers(const Numbering *numbering, World *world) {
    world->emitter_count = 0;
    for (size_t i = 0; i < world->parts.count; i++) {
        Part *part = &world->parts.items[i];
        if (!numbering->pieces[i]->mesh) {
            part->first_primitive += (uint32_t)numbering->totals.triangles;
            part->extra_offset -= (uint32_t)numbering->totals.triangles;
        }
        if (part->flags & PART_IS_SAMPLED) {
            part->emitter_offset = world->emitter_count - part->first_primitive;
            world->emitter_count += part->primitive_count;
        }
    }
}

bool parts_number(Layout *layout, Report *report, Numbering *numbering, World *world) {
    size_t prototypes = layout->prototypes.count, parts = layout->planes.count;
    for (size_t i = 0; i < prototypes; i++)
        parts += layout->prototypes.items[i].count;
    if (!(numbering->pieces = ARENA_NEW(&layout->arena, const Piece *, parts)) ||
        !buffer_allocate(&numbering->sources, parts) || !buffer_allocate(&world->parts, parts) ||
        !buffer_allocate(&world->geometry.part_is_filtered, parts) ||
        !buffer_allocate(&world->geometry.prototypes, prototypes) ||
        !buffer_allocate(&world->vertices_of, prototypes))
        return report_no_memory(report);
    world->parts.count = 0;
    for (size_t i = prototypes; i-- > 0;)
        add_prototype(layout, (uint32_t)i, numbering, world);
    finish_numbers(numbering, world);
    const Totals *totals = &numbering->totals;
    return (totals->triangles + totals->spheres <= MOST_PRIMITIVES &&
            totals->vertices <= MOST_PRIMITIVES) ||
           report_error(report, numbering->pieces[0]->shape->location,
                        "the scene has more than %d primitives or vertices", MOST_PRIMITIVES);
}
