// Traversal of oriented nodes against the same test of every triangle in turn, bit for bit.
#include "tracing.h"

typedef struct {
    Vec3 center;
    double length, radius;
    bool has_alpha, starts_at_tips;
} Heap;

static void add_stick(Shapes *shapes, const Heap *heap, Vec3 middle, Vec3 direction) {
    Vec3 half = vec3_scale(direction, heap->length / 2);
    size_t first = shapes->triangles.count;
    add_rod(shapes, vec3_sub(middle, half), vec3_add(middle, half), heap->radius, 3);
    for (size_t i = first; heap->starts_at_tips && i < shapes->triangles.count; i++) {
        Triangle *triangle = &shapes->triangles.items[i];
        *triangle = (Triangle){{triangle->vertex[2], triangle->vertex[0], triangle->vertex[1]},
                               triangle->part};
    }
}

// Sticks that point anywhere, parallel ones, and ones in a level plane. Some are there twice.
static void add_sticks(Shapes *shapes, const Heap *heap, Random *random, int count) {
    for (int i = 0; i < count; i++) {
        Vec3 middle = vec3_add(heap->center, random_in_cube(random, heap->length / 4));
        const Vec3 directions[] = {random_direction(random), vec3(0.6, 0.6, 0.5),
                                   vec3(0.7, 0, 0.7)};
        shapes->part = heap->has_alpha && i % 2 ? PART_FILTERED : PART_SOLID;
        for (int copy = 0; copy <= (i % 16 == 0); copy++)
            add_stick(shapes, heap, middle, directions[i % 3]);
    }
}

// Fans of eight at edges and corners, where bounds are tightest. They come from near and far, along
// an axis, and along the stick itself.
static void aim_at_sticks(Trial *trial, const Heap *heap, Random *random) {
    const Shapes *shapes = &trial->shapes;
    Geometry geometry = geometry_of(shapes);
    for (int fan = 0; fan < 240; fan++) {
        uint32_t instance = shapes->instances.count && fan % 2
                                ? random_bits(random) % shapes->instances.count
                                : NO_INSTANCE;
        Transform pose = transform_identity();
        const Prototype *prototype = geometry.prototypes.items;
        if (instance != NO_INSTANCE) {
            const Instance *placed = &geometry.instances.items[instance];
            prototype += placed->prototype;
            for (int i = 0; i < 12; i++)
                pose.m[i / 4][i % 4] = geometry.keys.items[placed->first_key].m[i / 4][i % 4];
        }
        const uint32_t *vertex =
            geometry.triangles
                .items[prototype->first_triangle + random_bits(random) % prototype->triangle_count]
                .vertex;
        Vec3 from = transform_point(&pose, vec3_load(geometry.vertices.items[vertex[1]].position));
        Vec3 to = transform_point(&pose, vec3_load(geometry.vertices.items[vertex[2]].position));
        Vec3 target = vec3_lerp(from, to, fan % 7 ? random_float(random) : 0);
        Vec3 back = fan % 5 == 0   ? vec3(0, 1, 0)
                    : fan % 5 == 1 ? vec3_normalize(vec3_sub(from, to))
                                   : random_direction(random);
        float origin[3];
        vec3_store(
            origin,
            vec3_add(target,
                     vec3_scale(back, heap->length * pow(10, random_between(random, -2, 1.5f)))));
        double spread = heap->radius * pow(10, random_between(random, -3, 1));
        for (int i = 0; i < 8; i++) {
            Vec3 aim = vec3_add(target, random_in_cube(random, spread));
            Vec3 direction = fan % 10 == 0 ? vec3(0, -1, 0) : vec3_sub(aim, vec3_load(origin));
            add_ray(trial, vec3_load(origin), direction)->t_max = fan % 11 ? INFINITY : 1;
        }
    }
}

// One ray, which meets every leaf whatever its bounds.
typedef struct {
    RaySlot slot;
    Trial *trial;
    Hit hit;
} Search;

static void search_everything(Search *search, Link link) {
    Tracer *tracer = search->trial->tracer;
    RaySlot *slot = &search->slot;
    LinkKind kind = link & LINK_KIND_MASK;
    if (kind == LINK_DONE)
        return;
    const void *target = link_target(tracer->bvh.lines.items, link, kind);
    if (is_node(kind)) {
        for (int i = 0; i < BVH_WIDTH; i++)
            search_everything(search, ((const Node *)target)->children[i]);
    } else if (kind == LINK_TRIANGLES) {
        LeafHits hits;
        FOR_GROUPS (group)
            hits.groups[group] = hit_leaf(target, kind, group, &slot->prepared);
        if (filter_leaf_hits(tracer, slot, target, kind, &hits))
            record_nearest(&hits, target, kind, slot, &search->hit);
    } else {
        PreparedRay in_world = slot->prepared;
        Rays rays = load_rays(tracer->rays, splat_int((int32_t)slot->ray));
        rays.t_max = splat(in_world.t_max);
        enter_instances(&tracer->bvh, tracer->geometry, splat_int((int32_t)link), &rays);
        store_lanes(PreparedRays, &slot->prepared, splat_int(0), prepare_rays(&rays));
        slot->instance = ((const InstanceLeaf *)target)->instance;
        search_everything(search, ((const InstanceLeaf *)target)->root);
        slot->instance = NO_INSTANCE;
        in_world.t_max = slot->prepared.t_max;
        slot->prepared = in_world;
    }
}

static void assert_bounds_change_no_hit(Trial *trial) {
    trial_build(trial);
    assert_true(trial->bvh.has_oriented);
    trial_trace_every_way(trial);
    size_t hits = 0;
    for (uint32_t i = 0; i < trial->rays.count; i++) {
        Search search = {{.ray = i, NO_INSTANCE}, trial, {.primitive = NO_PRIMITIVE, NO_INSTANCE}};
        Rays rays = load_rays(trial->rays.items, splat_int((int32_t)i));
        store_lanes(PreparedRays, &search.slot.prepared, splat_int(0), prepare_rays(&rays));
        search_everything(&search, trial->bvh.root);
        assert_int_equal(trial->hits[i].primitive, search.hit.primitive);
        if (search.hit.primitive != NO_PRIMITIVE)
            assert_memory_equal(&trial->hits[i], &search.hit, offsetof(Hit, part));
        hits += search.hit.primitive != NO_PRIMITIVE;
    }
    assert_in_range(hits, trial->rays.count / 5, trial->rays.count - trial->rays.count / 50);
    trial_free(trial);
}

static void check_heap(Heap heap) {
    Random random = {1};
    Trial trial = {0};
    begin_prototype(&trial.shapes);
    add_sticks(&trial.shapes, &heap, &random, 300);
    aim_at_sticks(&trial, &heap, &random);
    assert_bounds_change_no_hit(&trial);
}

TEST(slivers_of_any_size_and_place_equal_brute_force) {
    check_heap((Heap){.length = 1, .radius = 1e-3});
    check_heap((Heap){.length = 1e-5, .radius = 1e-7});
    check_heap((Heap){.length = 1e6, .radius = 100});
    check_heap((Heap){vec3(300, -500, 100), 1, 1e-2});
}

TEST(slivers_whose_planes_round_badly_equal_brute_force) {
    check_heap((Heap){.length = 1, .radius = 1e-3, .starts_at_tips = true});
}

TEST(slivers_with_alpha_equal_brute_force) {
    check_heap((Heap){.length = 1, .radius = 3e-3, .has_alpha = true});
}

// One prototype is a stick that lies askew, one is stretched into a stick, and one is a heap.
TEST(instances_of_slivers_equal_brute_force) {
    Random random = {2};
    Heap heap = {.length = 1, .radius = 2e-3, .has_alpha = true};
    Trial trial = {0};
    begin_prototype(&trial.shapes);
    add_sticks(&trial.shapes, &heap, &random, 50);
    uint32_t askew = begin_prototype(&trial.shapes);
    add_stick(&trial.shapes, &heap, vec3(0.1, 0, 0.2), vec3(0.6, -0.6, 0.5));
    uint32_t plump = begin_prototype(&trial.shapes);
    add_rod(&trial.shapes, vec3(0, -0.5, 0), vec3(0, 0.5, 0), 1, 4);
    uint32_t many = begin_prototype(&trial.shapes);
    add_sticks(&trial.shapes, &heap, &random, 60);
    for (int i = 0; i < 150; i++) {
        uint32_t prototype = i % 50 == 0 ? many : i % 2 ? askew : plump;
        double width = prototype == plump ? heap.radius : 1;
        Transform pose = transform_scale(vec3(width, i % 3 ? 1 : -1, width));
        pose = transform_compose(random_rotation(&random), pose);
        pose = transform_compose(transform_translate(random_in_cube(&random, 0.25)), pose);
        add_instance(&trial.shapes, prototype, &pose, 1);
    }
    aim_at_sticks(&trial, &heap, &random);
    assert_bounds_change_no_hit(&trial);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slivers_of_any_size_and_place_equal_brute_force),
        cmocka_unit_test(slivers_whose_planes_round_badly_equal_brute_force),
        cmocka_unit_test(slivers_with_alpha_equal_brute_force),
        cmocka_unit_test(instances_of_slivers_equal_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
