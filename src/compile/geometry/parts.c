#include "compile/geometry/parts.h"

#include "base/limits.h"
#include "compile/geometry/census.h"

static bool has_extras(const Piece *piece) {
    return piece->mesh ? mesh_has_extras(piece->mesh) : shape_spheres(piece->shape).colors != NULL;
}

// Spheres are numbered from 0 for now.
static void add_part(const Layout *layout, const Piece *piece, uint32_t prototype,
                     Numbering *numbering, World *world) {
    const Mesh *mesh = piece->mesh;
    Totals *totals = &numbering->totals;
    size_t *primitives = mesh ? &totals->triangles : &totals->spheres;
    size_t count = mesh ? mesh->triangle_count : shape_sphere_count(piece->shape);
    int32_t flags = layout->materials->records.items[piece->material].flags;
    Part part = {.material = piece->material,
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
    if (prototype == 0 && (flags & EMITS) && !(flags & IS_UNLIT))
        part.flags |= PART_IS_SAMPLED;
    size_t number = world->parts.count++;
    world->parts.items[number] = part;
    world->geometry.part_is_filtered.items[number] = flags & HAS_ALPHA;
    numbering->pieces[number] = piece;
    numbering->sources.items[number] = source;
    totals->vertices += mesh ? mesh->vertex_count : 0;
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
    world->geometry.prototypes.items[prototype] =
        (Prototype){(uint32_t)before.triangles, (uint32_t)(after->triangles - before.triangles),
                    (uint32_t)before.spheres, (uint32_t)(after->spheres - before.spheres)};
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
