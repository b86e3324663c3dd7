#include "compile/geometry/flatten.h"

#include "compile/geometry/backs.h"
#include "compile/geometry/census.h"
#include "compile/geometry/instances.h"
#include "compile/geometry/origin.h"
#include "compile/geometry/outline.h"
#include "compile/geometry/piece.h"
#include "compile/geometry/tags.h"
#include "compile/geometry/visible.h"
#include "compile/splats/captures.h"

enum { SLICE_LENGTH = 1 << 14 }; // How many primitives a thread writes at a time.

typedef struct {
    const Mesh *mesh;
    const float *uvs;
    float **made;
} TangentJob;

typedef struct {
    Layout *layout;
    World *world;
    Pool *pool;
    Report *report;
    Vec3 *origins;      // For each prototype,
    const Box *visible; // and so are these.
    Numbering numbering;
    // What the world's arrays held before.
    BUFFER(Part) old_parts;
    const PartSource *old_sources;
    size_t old_triangle_count;
    bool had_knots;
    LIST(PieceSlice) slices;
    LIST(TangentJob) tangent_jobs;
} Flattening;

// False when memory is out.
static bool resize_arrays(const Totals *totals, World *world) {
    Geometry *geometry = &world->geometry;
    return buffer_resize(&geometry->vertices, totals->vertices) &&
           buffer_resize(&geometry->triangles, totals->triangles) &&
           buffer_resize(&geometry->spheres, totals->spheres) &&
           buffer_resize(&geometry->sphere_parts, totals->spheres) &&
           buffer_resize(&geometry->knots, totals->knots > 0 ? totals->spheres : 0) &&
           buffer_resize(&world->extras, totals->extras) &&
           buffer_resize(&world->tangents, totals->tangents);
}

// Finding what to write.

typedef enum { PART_UNCHANGED, PART_MOVED, PART_NEW } PartChange;

static PartChange change_of(const Flattening *f, size_t number) {
    // A sphere's place in its array is its number less the count of triangles.
    const Geometry *geometry = &f->world->geometry;
    bool is_displaced =
        !f->numbering.pieces[number]->mesh && (f->old_triangle_count != geometry->triangles.count ||
                                               f->had_knots != (geometry->knots.count > 0));
    if (number >= f->old_parts.count || is_displaced)
        return PART_NEW;
    const Part *old = &f->old_parts.items[number], *part = &f->world->parts.items[number];
    const PartSource *was = &f->old_sources[number], *is = &f->numbering.sources.items[number];
    if (old->first_primitive != part->first_primitive ||
        old->primitive_count != part->primitive_count || old->extra_offset != part->extra_offset ||
        was->first_vertex != is->first_vertex || was->topology != is->topology ||
        was->is_mirrored != is->is_mirrored)
        return PART_NEW;
    bool has_same_tangents = !((old->flags ^ part->flags) & PART_HAS_TANGENTS) &&
                             old->tangent_offset == part->tangent_offset &&
                             was->has_tangents_from_uv2 == is->has_tangents_from_uv2;
    return was->contents == is->contents && was->placing == is->placing && has_same_tangents
               ? PART_UNCHANGED
               : PART_MOVED;
}

static bool plan_tangents(Flattening *f, const Piece *piece, bool from_uv2) {
    const Mesh *mesh = piece->mesh;
    float **made = &piece->data->tangents[from_uv2];
    if (mesh->tangents || *made)
        return true;
    return list_push(&f->tangent_jobs,
                     (TangentJob){mesh, from_uv2 ? mesh->uvs2 : mesh->uvs, made}) &&
           (*made = malloc((size_t)mesh->triangle_count * 3 * 4 * sizeof(float)));
}

// Renders that are still in use keep the arrays as they were.
static bool own_arrays(World *world, const PieceSlice *slice) {
    Geometry *geometry = &world->geometry;
    uint32_t flags = world->parts.items[slice->part].flags;
    bool is_mesh = slice->piece->mesh;
    if (!(is_mesh ? buffer_edit(&geometry->vertices) : buffer_edit(&geometry->spheres)) ||
        ((flags & PART_HAS_TANGENTS) && !buffer_edit(&world->tangents)))
        return false;
    return !slice->has_new_topology ||
           ((is_mesh ? buffer_edit(&geometry->triangles)
                     : buffer_edit(&geometry->sphere_parts) &&
                           (geometry->knots.count == 0 || buffer_edit(&geometry->knots))) &&
            (!(flags & PART_HAS_EXTRAS) || buffer_edit(&world->extras)));
}

// False when memory is out.
static bool plan_part(Flattening *f, uint32_t number) {
    const Piece *piece = f->numbering.pieces[number];
    const Part *part = &f->world->parts.items[number];
    PartSource *source = &f->numbering.sources.items[number];
    piece_describe(piece, f->origins[source->prototype], source);
    PartChange change = change_of(f, number);
    if (change == PART_UNCHANGED)
        return true;
    PieceSlice slice = {piece, source, &f->origins[source->prototype], number,
                        .has_new_topology = change == PART_NEW};
    if (!own_arrays(f->world, &slice) || ((part->flags & PART_HAS_TANGENTS) &&
                                          !plan_tangents(f, piece, source->has_tangents_from_uv2)))
        return false;
    uint32_t vertices = piece->mesh ? piece->mesh->vertex_count : 0;
    for (; slice.first < vertices || slice.first < part->primitive_count; slice.first = slice.end) {
        slice.end = slice.first + SLICE_LENGTH;
        if (!list_push(&f->slices, slice))
            return false;
    }
    return true;
}

// Writing it.

static void make_tangents(void *context, size_t item, int worker) {
    (void)worker;
    const Flattening *f = context;
    const TangentJob *job = &f->tangent_jobs.items[item];
    if (!mesh_make_tangents(job->mesh, job->uvs, *job->made))
        report_set_no_memory(f->report);
}

static void write_slice(void *context, size_t item, int worker) {
    (void)worker;
    const Flattening *f = context;
    piece_write(&f->slices.items[item], f->world);
}

static bool write_parts(Flattening *f, size_t first, size_t end) {
    f->slices.count = f->tangent_jobs.count = 0;
    for (size_t i = first; i < end; i++)
        if (!plan_part(f, (uint32_t)i))
            return report_no_memory(f->report);
    pool_for(f->pool, f->tangent_jobs.count, make_tangents, f);
    if (report_ok(f->report))
        pool_for(f->pool, f->slices.count, write_slice, f);
    return report_ok(f->report);
}

static bool find_bounds(Flattening *f) {
    World *world = f->world;
    if (!outline_choose(f->layout, &f->numbering, f->visible, f->origins, world) ||
        !outline_begin(world))
        return report_no_memory(f->report);
    for (size_t i = 0; i < f->slices.count; i++) {
        const PieceSlice *slice = &f->slices.items[i];
        const Mesh *mesh = slice->piece->mesh;
        const Part *part = &world->parts.items[slice->part];
        size_t first = mesh ? slice->source->first_vertex
                            : part->first_primitive - world->geometry.triangles.count;
        size_t count = mesh ? mesh->vertex_count : part->primitive_count;
        outline_mark(world, !mesh, first + slice->first,
                     first + (slice->end < count ? slice->end : count));
    }
    outline_finish(world, f->pool);
    world->bounds = outline_bounds(world);
    if (box_is_empty(world->bounds) || vec3_largest(box_size(world->bounds)) == 0) {
        Transform to_world = transform_translate(vec3_scale(world->origin, -1));
        world->bounds = transform_box(&to_world, stand_in_bounds(f->layout));
    }
    return true;
}

// Planes.

static Transform ground_under(const World *world) {
    const double gap = 1e-4; // Of the model's size, so that a flat base does not fight the ground.
    Vec3 up = transform_column(&world->stage, 1), size = box_size(world->bounds);
    double drop = vec3_dot(size, up) / 2 + gap * vec3_length(size);
    Vec3 center = vec3_sub(box_center(world->bounds), vec3_scale(up, drop));
    return transform_compose(transform_translate(vec3_add(center, world->origin)), world->stage);
}

// Makes the plane's finest triangles as large as the scene, and slides them under it.
static bool fit_plane(Flattening *f, Piece *plane) {
    const World *world = f->world;
    if (!plane->shape) {
        Transform *ground = ARENA_NEW(&f->layout->arena, Transform, 1);
        if (!ground)
            return false;
        *ground = ground_under(world);
        plane->transform = ground;
    }
    Transform to_plane =
        transform_compose(transform_inverse(plane->transform), transform_translate(world->origin));
    Box scene = transform_box(&to_plane, world->bounds);
    Vec3 center = plane->shape ? shape_offset(plane->shape) : vec3(0, 0, 0);
    Vec3 slide = vec3_mul(vec3_sub(box_center(scene), center), vec3(1, 0, 1));
    plane->offset = vec3_add(center, slide);
    plane->data = shape_data_of_plane(f->layout->cache, vec3_length(box_size(scene)), slide);
    plane->mesh = plane->data ? &plane->data->mesh : NULL;
    return plane->data;
}

// The census took identical shapes to be instances, which some cannot be.
static bool check_copies(const Layout *layout) {
    double curved = 0;
    for (size_t p = 0; p < layout->prototypes.count; p++)
        for (size_t i = 0; i < layout->prototypes.items[p].count; i++)
            if (!census_add_curved(&curved, layout->prototypes.items[p].items[i].shape))
                return false;
    return true;
}

static bool run(Flattening *f) {
    Layout *layout = f->layout;
    World *world = f->world;
    Mesh any_plane; // All have the same counts.
    f->origins = ARENA_NEW(&layout->arena, Vec3, layout->prototypes.count);
    f->visible = visible_find(layout);
    if (!f->origins || !f->visible || !mesh_of_plane(1, &layout->arena, &any_plane))
        return report_no_memory(f->report);
    for (size_t i = 0; i < layout->planes.count; i++)
        layout->planes.items[i].mesh = &any_plane;
    if (!parts_number(layout, f->report, &f->numbering, world) || !check_copies(layout) ||
        !origins_choose(layout, f->visible[0], f->report, f->origins))
        return false;
    world->origin = f->origins[0];
    if (!resize_arrays(&f->numbering.totals, world) || !backs_write(&f->numbering, world) ||
        !instances_write(layout, f->origins, f->numbering.sources.items, world) ||
        !captures_write(&f->numbering, f->origins, f->pool, world))
        return report_no_memory(f->report);

    size_t first_plane = world->parts.count - layout->planes.count;
    if (!write_parts(f, 0, first_plane) || !find_bounds(f))
        return false;
    for (size_t i = 0; i < layout->planes.count; i++)
        if (!fit_plane(f, &layout->planes.items[i]))
            return report_no_memory(f->report);
    return write_parts(f, first_plane, world->parts.count) &&
           (tags_write(layout, &f->numbering, f->origins, world) || report_no_memory(f->report));
}

bool flatten(Layout *layout, Pool *pool, Report *report, PartSources *sources, World *world) {
    Flattening f = {layout,
                    world,
                    pool,
                    report,
                    .old_sources = sources->items,
                    .old_triangle_count = world->geometry.triangles.count,
                    .had_knots = world->geometry.knots.count > 0};
    buffer_share(&f.old_parts, &world->parts);
    bool ok = run(&f);
    buffer_release(&f.old_parts);
    buffer_release(sources);
    *sources = f.numbering.sources;
    list_free(&f.slices);
    list_free(&f.tangent_jobs);
    return ok;
}
