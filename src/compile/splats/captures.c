#include "compile/splats/captures.h"

#include "bvh/boxed.h"
#include "compile/geometry/affine.h"

enum { SPLATS_FOR_A_TASK = 1 << 14 };

static Bounds narrowed(Box box) {
    return (Bounds){{(float)box.low.x, (float)box.low.y, (float)box.low.z},
                    {(float)box.high.x, (float)box.high.y, (float)box.high.z}};
}

// One capture.

static Bounds box_splat(const void *gaussians, uint32_t number) {
    Gaussian gaussian = gaussian_at(gaussians, number);
    return narrowed(gaussian_bounds(&gaussian));
}

static void write_splats(const void *gaussians, uint32_t count, void *to) {
    SplatLeaf *leaf = to;
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane++) {
        Gaussian gaussian = gaussian_at(gaussians, leaf->numbers[lane]);
        bool shows = lane < count && gaussian.reach > 0;
        for (int row = 0; row < 3; row++) {
            leaf->centers[row][lane] = (float)gaussian.center.axis[row];
            double inverse = shows ? 1 / gaussian.deviations[row] : 0;
            for (int column = 0; column < 3; column++)
                leaf->to_unit[row][column][lane] =
                    (float)(gaussian.axes[row].axis[column] * inverse);
        }
        leaf->reach_squared[lane] = shows ? (float)(gaussian.reach * gaussian.reach) : NAN;
    }
}

typedef struct {
    const Gaussians *gaussians;
    Harmonic *harmonics;
} Coloring;

static Harmonic quantised(const float *rgb) {
    Harmonic harmonic = {0};
    for (int k = 0; k < 3; k++)
        harmonic.channels[k] =
            (int16_t)lrint(clamp((double)rgb[k] * HARMONIC_STEPS, -INT16_MAX, INT16_MAX));
    return harmonic;
}

static void write_colors(void *context, size_t task, int worker) {
    (void)worker;
    static const float grey[] = {0.5f, 0.5f, 0.5f};
    const Coloring *coloring = context;
    const Gaussians *gaussians = coloring->gaussians;
    size_t first = task * SPLATS_FOR_A_TASK, each = gaussians->harmonic_count;
    Harmonic *to = &coloring->harmonics[first * (each + 1)];
    for (size_t i = first; i < first + SPLATS_FOR_A_TASK && i < gaussians->count; i++) {
        *to++ = quantised(gaussians->colors ? &gaussians->colors[3 * i] : grey);
        for (size_t k = 0; k < each; k++)
            *to++ = quantised(&gaussians->harmonics[3 * (i * each + k)]);
    }
}

// All captures.

typedef struct {
    const Piece *piece;
    uint32_t first_primitive, prototype;
} Source;

typedef LIST(Source) Sources;

static size_t harmonics_in(const Gaussians *gaussians) {
    return gaussians->count * (gaussians->harmonic_count + 1);
}

static bool make_captures(const Sources *sources, Pool *pool, Splats *splats) {
    size_t harmonics = 0;
    for (size_t i = 0; i < sources->count; i++)
        harmonics += harmonics_in(&sources->items[i].piece->data->gaussians);
    buffer_release(&splats->lines);
    buffer_release(&splats->harmonics);
    Bvh trees = {0};
    bool ok = harmonics <= UINT32_MAX && buffer_allocate(&splats->captures, sources->count) &&
              buffer_allocate(&splats->harmonics, harmonics);
    for (size_t i = 0, first = 0; ok && i < sources->count; i++) {
        const Gaussians *gaussians = &sources->items[i].piece->data->gaussians;
        BoxedItems items = {gaussians, (uint32_t)gaussians->count, sizeof(SplatLeaf), box_splat,
                            write_splats};
        ok = bvh_add_boxed(&items, pool, &trees);
        splats->captures.items[i] =
            (Capture){trees.root, (uint32_t)first, gaussians->harmonic_count + 1};
        pool_for(pool, (gaussians->count + SPLATS_FOR_A_TASK - 1) / SPLATS_FOR_A_TASK, write_colors,
                 &(Coloring){gaussians, &splats->harmonics.items[first]});
        first += harmonics_in(gaussians);
    }
    buffer_share(&splats->lines, &trees.lines);
    bvh_free(&trees);
    return ok;
}

// Their instances.

static Bounds box_placed(const void *context, uint32_t number) {
    const World *world = context;
    const PlacedCapture *placed = &world->splats.placed.items[number];
    const Instance *instance = &world->geometry.instances.items[placed->instance];
    Bounds inner = bvh_root_bounds(world->splats.lines.items, placed->capture.root);
    Vec3 shift = vec3_load(placed->shift);
    Box box = {vec3_add(shift, vec3(inner.low[0], inner.low[1], inner.low[2])),
               vec3_add(shift, vec3(inner.high[0], inner.high[1], inner.high[2]))};
    Box all = box_empty();
    for (uint32_t k = 0; k < instance->key_count; k++) {
        Transform key = affine_widen(&world->geometry.keys.items[instance->first_key + k]);
        all = box_union(all, transform_box(&key, box));
    }
    return bounds_padded(narrowed(all), SLAB_PADDING);
}

static bool place_captures(const Sources *sources, const Vec3 *origins, Pool *pool, World *world) {
    const Geometry *geometry = &world->geometry;
    Splats *splats = &world->splats;
    uint32_t *source_of = calloc(geometry->prototypes.count, sizeof *source_of); // From 1.
    bool ok = source_of && buffer_allocate(&splats->placed, geometry->instances.count);
    for (uint32_t i = 0; ok && i < sources->count; i++)
        source_of[sources->items[i].prototype] = i + 1;
    uint32_t count = 0;
    for (uint32_t i = 0; ok && i < geometry->instances.count; i++) {
        uint32_t prototype = geometry->instances.items[i].prototype, number = source_of[prototype];
        if (number-- == 0)
            continue;
        const Source *source = &sources->items[number];
        PlacedCapture *placed = &splats->placed.items[count++];
        *placed =
            (PlacedCapture){splats->captures.items[number], i, source->first_primitive,
                            .strength = (float)object_number(source->piece->shape, "strength")};
        vec3_store(placed->shift, vec3_sub(source->piece->offset, origins[prototype]));
    }
    free(source_of);
    splats->placed.count = count;
    Bvh top = {0};
    ok = ok && bvh_add_boxed(&(BoxedItems){world, count, BVH_LINE, box_placed}, pool, &top);
    buffer_share(&splats->top_lines, &top.lines);
    splats->top = top.root;
    bvh_free(&top);
    return ok;
}

bool captures_write(const Numbering *numbering, const Vec3 *origins, Pool *pool, World *world) {
    Sources sources = {0};
    Digest contents = 1;
    bool ok = true;
    for (size_t i = 0; ok && i < world->parts.count; i++) {
        const Part *part = &world->parts.items[i];
        if (!(part->flags & PART_IS_SPLATS))
            continue;
        contents = digest_number(contents, numbering->pieces[i]->data->contents);
        ok = list_push(&sources, (Source){numbering->pieces[i], part->first_primitive,
                                          numbering->sources.items[i].prototype});
    }
    if (sources.count == 0) {
        world_member_release(splats, &world->splats);
        return ok;
    }
    ok = ok &&
         (contents == world->splats.contents || make_captures(&sources, pool, &world->splats)) &&
         place_captures(&sources, origins, pool, world);
    world->splats.contents = ok ? contents : 0;
    list_free(&sources);
    return ok;
}
