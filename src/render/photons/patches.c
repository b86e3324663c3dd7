#include "render/photons/patches.h"

#include "compile/geometry/affine.h"
#include "kernel/trace/ray.h"

// Instances with more focusing parts than that in all are taken whole, in crowds.
enum { USUAL_PATCHES = 4096, MOST_INSTANCED_PARTS = 1 << 15 };

// Each primitive of a run is drawn as often, so none may be more than this many times their mean
// area.
#define MOST_UNEVENNESS 3

// A patch's box and area, in its prototype.
typedef struct {
    Box box;
    double area;
    Vec3 normals; // Summed over the area.
} Extent;

static Extent triangle_extent(const Geometry *geometry, uint32_t primitive, const Patch *patch) {
    Vec3 corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = vec3_load(
            geometry->vertices.items[geometry->triangles.items[primitive].vertex[i]].position);
    Vec3 edge1 = vec3_sub(corners[1], corners[0]), edge2 = vec3_sub(corners[2], corners[0]);
    Vec3 across = vec3_scale(vec3_cross(edge1, edge2), 0.5);
    Extent extent = {box_empty(), vec3_length(across), across};
    for (int i = 0; i < 4; i++) {
        double u = patch->corner[0] + (i & 1 ? patch->size[0] : 0);
        double v = patch->corner[1] + (i & 2 ? patch->size[1] : 0);
        double shift = (u < v ? u : v) / 2; // As warp_to_triangle does.
        Vec3 within = vec3_add(vec3_scale(edge1, u - shift), vec3_scale(edge2, v - shift));
        extent.box = box_grow(extent.box, vec3_add(corners[0], within));
    }
    return extent;
}

static Extent sphere_extent(const Sphere *sphere, const Patch *patch) {
    enum { STEPS = 4 };
    Extent extent = {box_empty(), 4 * M_PI * sphere->radius * sphere->radius};
    Vec3 center = vec3_load(sphere->center), reach = vec3_scale(vec3(1, 1, 1), sphere->radius);
    if (patch->size[0] * patch->size[1] == 1)
        return (Extent){{vec3_sub(center, reach), vec3_add(center, reach)}, extent.area};
    for (int row = 0; row <= STEPS; row++) {
        for (int column = 0; column <= STEPS; column++) { // As warp_to_cap does.
            double z = 1 - 2 * (patch->corner[0] + (double)patch->size[0] * row / STEPS);
            double angle = 2 * M_PI * (patch->corner[1] + (double)patch->size[1] * column / STEPS);
            double across = sqrt(1 - z * z);
            Vec3 direction = vec3(across * cos(angle), across * sin(angle), z);
            extent.box = box_grow(extent.box, vec3_add(center, vec3_mul(direction, reach)));
        }
    }
    return extent;
}

static Extent primitive_extent(const Geometry *geometry, uint32_t primitive, const Patch *patch) {
    Extent extent =
        primitive < geometry->triangles.count
            ? triangle_extent(geometry, primitive, patch)
            : sphere_extent(&geometry->spheres.items[primitive - geometry->triangles.count], patch);
    double share = (double)patch->size[0] * patch->size[1];
    return (Extent){extent.box, extent.area * share, vec3_scale(extent.normals, share)};
}

static Extent extent_union(Extent a, Extent b) {
    return (Extent){box_union(a.box, b.box), a.area + b.area, vec3_add(a.normals, b.normals)};
}

static void set_extent(Patch *patch, Extent extent) {
    vec3_store(patch->center, box_center(extent.box));
    patch->radius = (float)(vec3_length(box_size(extent.box)) / 2);
    patch->area = (float)extent.area;
    vec3_store(patch->normal, vec3_scale(extent.normals, extent.area > 0 ? 1 / extent.area : 0));
}

// Takes a patch from its prototype to where the instance is in the middle of the exposure.
static Patch placed(const Geometry *geometry, uint32_t number, Patch patch) {
    patch.instance = number;
    if (number == NO_INSTANCE)
        return patch;
    const Instance *instance = &geometry->instances.items[number];
    Transform to_world =
        affine_widen(&geometry->keys.items[instance->first_key + instance->key_count / 2]);
    Vec3 scales;
    for (int i = 0; i < 3; i++)
        scales.axis[i] = vec3_length(transform_column(&to_world, i));
    vec3_store(patch.center, transform_point(&to_world, vec3_load(patch.center)));
    patch.radius *= (float)vec3_largest(scales);
    patch.area *= (float)(vec3_dot(scales, vec3(scales.y, scales.z, scales.x)) / 3);
    return patch;
}

static Patch measured(const Geometry *geometry, Patch patch) {
    Extent extent = {box_empty()};
    for (uint32_t i = 0; i < patch.count; i++)
        extent =
            extent_union(extent, primitive_extent(geometry, patch.first_primitive + i, &patch));
    set_extent(&patch, extent);
    return placed(geometry, patch.instance, patch);
}

// Crowds.

static const Prototype *prototype_of(const Geometry *geometry, uint32_t instance) {
    return &geometry->prototypes
                .items[instance == NO_INSTANCE ? 0 : geometry->instances.items[instance].prototype];
}

// By the boxes of the prototypes' trees.
static Patch crowd_of(const World *world, uint32_t first, uint32_t count) {
    Extent extent = {box_empty()};
    for (uint32_t i = first; i < first + count; i++) {
        const TreeRecord *tree =
            &world->bvh.trees.items[world->geometry.instances.items[i].prototype];
        if (tree->is_empty)
            continue;
        Patch own = {0};
        set_extent(&own, (Extent){{vec3_load(tree->low), vec3_load(tree->high)}});
        own = placed(&world->geometry, i, own);
        Vec3 center = vec3_load(own.center), reach = vec3_scale(vec3(1, 1, 1), own.radius / 2);
        extent = extent_union(extent, (Extent){{vec3_sub(center, reach), vec3_add(center, reach)},
                                               4.0 * own.radius * own.radius});
    }
    Patch crowd = {first, .crowd = count, .size = {1, 1}};
    if (extent.area > 0)
        set_extent(&crowd, extent);
    return crowd;
}

static uint32_t whole_part(double along, uint32_t count) {
    return along * count < count ? (uint32_t)(along * count) : count - 1;
}

PhotonStart patch_start(const World *world, const Patch *patch, double along) {
    PhotonStart start = {.instance = patch->instance,
                         .corner = {patch->corner[0], patch->corner[1]},
                         .size = {patch->size[0], patch->size[1]}};
    if (patch->crowd == 0) {
        start.primitive = patch->first_primitive + whole_part(along, patch->count);
        start.weight = patch->size[0] * patch->size[1] * (float)patch->count;
        return start;
    }
    uint32_t member = whole_part(along, patch->crowd);
    start.instance += member;
    const Prototype *prototype = prototype_of(&world->geometry, start.instance);
    uint32_t count = prototype->triangle_count + prototype->sphere_count;
    if (count == 0)
        return start;
    uint32_t number = whole_part(along * patch->crowd - member, count);
    start.primitive = number < prototype->triangle_count
                          ? prototype->first_triangle + number
                          : (uint32_t)world->geometry.triangles.count + prototype->first_sphere +
                                number - prototype->triangle_count;
    start.weight = (float)patch->crowd * (float)count;
    return start;
}

// Cutting.

static void halve_rectangle(const Geometry *geometry, const Patch *whole, int axis,
                            Patch halves[2]) {
    for (int i = 0; i < 2; i++) {
        Patch half = *whole;
        half.size[axis] /= 2;
        half.corner[axis] += (float)i * half.size[axis];
        halves[i] = measured(geometry, half);
    }
}

bool patch_halve(const World *world, const Patch *whole, Patch halves[2]) {
    const float least_size = 0x1p-16f; // A float then still has 256 places across it.
    const Geometry *geometry = &world->geometry;
    if (whole->crowd > 1) {
        halves[0] = crowd_of(world, whole->instance, whole->crowd / 2);
        halves[1] =
            crowd_of(world, whole->instance + whole->crowd / 2, whole->crowd - whole->crowd / 2);
        return true;
    }
    if (whole->crowd == 1)
        return false;
    if (whole->count > 1) {
        halves[0] = halves[1] = *whole;
        halves[0].count /= 2;
        halves[1].first_primitive += halves[0].count;
        halves[1].count -= halves[0].count;
        for (int i = 0; i < 2; i++)
            halves[i] = measured(geometry, halves[i]);
        return true;
    }
    // Whichever cut leaves the more compact halves.
    float least_radii = INFINITY;
    for (int axis = 0; axis < 2; axis++) {
        if (whole->size[axis] <= least_size)
            continue;
        Patch cut[2];
        halve_rectangle(geometry, whole, axis, cut);
        if (cut[0].radius + cut[1].radius < least_radii) {
            least_radii = cut[0].radius + cut[1].radius;
            halves[0] = cut[0];
            halves[1] = cut[1];
        }
    }
    return least_radii < INFINITY;
}

// Finding the patches.

typedef struct {
    size_t first, count; // Among `runs`.
    bool is_cut;
} PartRuns;

typedef struct {
    const World *world;
    uint64_t primitive_count; // In all instances.
    size_t instanced_parts;
    uint32_t longest_run;
    PatchList runs; // In their prototypes.
    PartRuns *of_part;
    PatchList *patches;
} Finder;

typedef bool PartVisitor(Finder *finder, uint32_t part, uint32_t instance);

static bool visit_range(Finder *finder, PartVisitor *visit, uint32_t instance, uint32_t first,
                        uint32_t count) {
    const World *world = finder->world;
    const Geometry *geometry = &world->geometry;
    uint32_t placed_material =
        instance == NO_INSTANCE ? UINT32_MAX : world->placements.items[instance].material;
    for (uint32_t primitive = first; primitive < first + count;) {
        uint32_t number = primitive < geometry->triangles.count
                              ? geometry->triangles.items[primitive].part
                              : geometry->sphere_parts.items[primitive - geometry->triangles.count];
        const Part *part = &world->parts.items[number];
        uint32_t material = placed_material != UINT32_MAX ? placed_material : part->material;
        if ((world->materials.records.items[material].flags & MAY_FOCUS) &&
            !(part->flags & PART_IS_CURVES) && !visit(finder, number, instance))
            return false;
        primitive += part->primitive_count;
    }
    return true;
}

static bool visit_instance(Finder *finder, PartVisitor *visit, uint32_t instance) {
    const Geometry *geometry = &finder->world->geometry;
    const Prototype *prototype = prototype_of(geometry, instance);
    return visit_range(finder, visit, instance, prototype->first_triangle,
                       prototype->triangle_count) &&
           visit_range(finder, visit, instance,
                       (uint32_t)geometry->triangles.count + prototype->first_sphere,
                       prototype->sphere_count);
}

static bool visit_focusing_parts(Finder *finder, PartVisitor *visit) {
    bool ok = visit_instance(finder, visit, NO_INSTANCE);
    for (uint32_t i = 0; ok && i < finder->world->geometry.instances.count; i++)
        ok = visit_instance(finder, visit, i);
    return ok;
}

static bool count_primitives(Finder *finder, uint32_t part, uint32_t instance) {
    finder->primitive_count += finder->world->parts.items[part].primitive_count;
    finder->instanced_parts += instance != NO_INSTANCE;
    return finder->instanced_parts <= MOST_INSTANCED_PARTS;
}

// A part that is a small share of them all stays whole, however uneven, since it may have many
// instances.
static bool cut_into_runs(Finder *finder, const Part *part) {
    const Patch whole = {NO_INSTANCE, .size = {1, 1}};
    bool stays_whole = part->primitive_count <= finder->longest_run / 16;
    for (uint32_t done = 0; done < part->primitive_count;) {
        Patch run = whole;
        run.first_primitive = part->first_primitive + done;
        Extent extent = {box_empty()};
        for (double largest = 0; done < part->primitive_count && run.count < finder->longest_run;
             done++, run.count++) {
            Extent next =
                primitive_extent(&finder->world->geometry, part->first_primitive + done, &whole);
            largest = next.area > largest ? next.area : largest;
            if (!stays_whole &&
                largest * (run.count + 1) > MOST_UNEVENNESS * (extent.area + next.area))
                break;
            extent = extent_union(extent, next);
        }
        set_extent(&run, extent);
        if (run.area > 0 && !list_push(&finder->runs, run))
            return false;
    }
    return true;
}

static bool add_patches(Finder *finder, uint32_t part, uint32_t instance) {
    PartRuns *runs = &finder->of_part[part];
    if (!runs->is_cut) {
        size_t first = finder->runs.count;
        if (!cut_into_runs(finder, &finder->world->parts.items[part]))
            return false;
        *runs = (PartRuns){first, finder->runs.count - first, true};
    }
    for (size_t i = runs->first; i < runs->first + runs->count; i++)
        if (!list_push(finder->patches,
                       placed(&finder->world->geometry, instance, finder->runs.items[i])))
            return false;
    return true;
}

static bool add_crowds(const World *world, PatchList *patches) {
    uint32_t count = (uint32_t)world->geometry.instances.count, size = count / USUAL_PATCHES + 1;
    for (uint32_t first = 0; first < count; first += size) {
        Patch crowd = crowd_of(world, first, size < count - first ? size : count - first);
        if (crowd.area > 0 && !list_push(patches, crowd))
            return false;
    }
    return true;
}

bool patches_find(const World *world, PatchList *patches) {
    Finder finder = {world, .of_part = calloc(world->parts.count + 1, sizeof(PartRuns)),
                     .patches = patches};
    bool is_crowded = !visit_focusing_parts(&finder, count_primitives);
    finder.longest_run =
        (uint32_t)fmin((double)finder.primitive_count / USUAL_PATCHES + 1, INT32_MAX);
    bool ok = finder.of_part && (is_crowded ? visit_instance(&finder, add_patches, NO_INSTANCE) &&
                                                  add_crowds(world, patches)
                                            : visit_focusing_parts(&finder, add_patches));
    free(finder.of_part);
    list_free(&finder.runs);
    return ok;
}
