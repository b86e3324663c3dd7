// The built tree, checked by walking it.
#include "bvh/bvh.h"
#include "check.h"
#include "shapes.h"

typedef struct {
    const Geometry *geometry;
    const Bvh *bvh;
    uint8_t *visits; // For each primitive, and then each instance.
    size_t bytes, oriented_count;
    // The slabs on the way down to here, as the two of one child after those of another.
    struct {
        Vec3 normal;
        double low, high;
    } slabs[2 * BVH_DEPTH * BVH_SLABS];
    int slab_count;
    Vec3 shift; // Of the instance that the walk is in.
} Walk;

static void assert_inside(Box inner, Box outer) {
    for (int axis = 0; axis < 3; axis++)
        assert_true(inner.low.axis[axis] >= outer.low.axis[axis] &&
                    inner.high.axis[axis] <= outer.high.axis[axis]);
}

static Box walk_link(Walk *walk, Link link, int depth);

static void enter_slabs(Walk *walk, const OrientedNode *oriented, int child) {
    for (const Slabs *slabs = oriented->slabs; slabs < oriented->slabs + BVH_SLABS; slabs++) {
        __auto_type slab = &walk->slabs[walk->slab_count++];
        slab->normal =
            vec3(slabs->normals[0][child], slabs->normals[1][child], slabs->normals[2][child]);
        assert_near(vec3_length(slab->normal), 1, 1e-6);
        slab->low = slabs->low[child] + vec3_dot(slab->normal, walk->shift);
        slab->high = slabs->high[child] + vec3_dot(slab->normal, walk->shift);
    }
}

static void assert_inside_slabs(const Walk *walk, Vec3 point) {
    for (int i = 0; i < walk->slab_count; i++) {
        double height = vec3_dot(walk->slabs[i].normal, vec3_add(point, walk->shift));
        assert_true(height >= walk->slabs[i].low && height <= walk->slabs[i].high);
    }
}

static Box walk_node(Walk *walk, const Node *node, bool is_oriented, int depth) {
    assert_in_range(depth, 0, BVH_DEPTH - 1);
    walk->bytes += is_oriented ? sizeof(OrientedNode) : sizeof *node;
    walk->oriented_count += is_oriented;
    Box all = box_empty();
    for (int i = 0; i < BVH_WIDTH; i++) {
        Box box;
        for (int axis = 0; axis < 3; axis++) {
            box.low.axis[axis] = node->planes[axis][0][i];
            box.high.axis[axis] = node->planes[axis][1][i];
        }
        if (box_is_empty(box))
            continue;
        if (is_oriented)
            enter_slabs(walk, (const OrientedNode *)node, i);
        Box contents = walk_link(walk, node->children[i], depth + 1);
        walk->slab_count -= is_oriented ? BVH_SLABS : 0;
        assert_inside(contents, box);
        all = box_union(all, contents);
    }
    for (int octant = 0; octant < 8; octant++) {
        unsigned named = 0;
        for (int i = 0; i < BVH_WIDTH; i++)
            named |= 1u << (node->order[octant] >> 4 * i & 15);
        assert_int_equal(named, 0xff);
    }
    return all;
}

static Box walk_triangles(Walk *walk, const TriangleLeaf *leaf) {
    const Geometry *geometry = walk->geometry;
    if (!geometry->triangles.items || !geometry->vertices.items)
        abort();
    walk->bytes += sizeof *leaf;
    Box box = box_empty();
    for (int i = 0; i < BVH_WIDTH && !isnan(leaf->vertices[0][0][i]); i++) {
        uint32_t number = leaf->primitives[i] & ~PRIMITIVE_FILTERED;
        walk->visits[number]++;
        for (int k = 0; k < 3; k++) {
            const float *corner =
                geometry->vertices.items[geometry->triangles.items[number].vertex[k]].position;
            for (int axis = 0; axis < 3; axis++)
                assert_true(leaf->vertices[axis][k][i] == corner[axis]);
            assert_inside_slabs(walk, vec3_load(corner));
            box = box_grow(box, vec3_load(corner));
        }
    }
    return box;
}

static Box walk_spheres(Walk *walk, const SphereLeaf *leaf) {
    if (!walk->geometry->spheres.items)
        abort();
    walk->bytes += sizeof *leaf;
    Box box = box_empty();
    for (int i = 0; i < BVH_WIDTH && !isnan(leaf->radii[i]); i++) {
        walk->visits[leaf->primitives[i]]++;
        const Sphere *sphere =
            &walk->geometry->spheres.items[leaf->primitives[i] - walk->geometry->triangles.count];
        Vec3 center = vec3_load(sphere->center), reach = vec3_scale(vec3(1, 1, 1), sphere->radius);
        box = box_union(box, (Box){vec3_sub(center, reach), vec3_add(center, reach)});
    }
    return box;
}

// These tests place each prototype once, and only shift it.
static Box walk_instance(Walk *walk, const InstanceLeaf *leaf) {
    const Geometry *geometry = walk->geometry;
    if (!geometry->instances.items || !geometry->keys.items)
        abort();
    walk->bytes += sizeof *leaf;
    walk->visits[geometry->triangles.count + geometry->spheres.count + leaf->instance]++;
    const Affine *key = &geometry->keys.items[geometry->instances.items[leaf->instance].first_key];
    walk->shift = vec3(key->m[0][3], key->m[1][3], key->m[2][3]);
    Transform shift = transform_translate(walk->shift);
    Box box = transform_box(&shift, walk_link(walk, leaf->root, 0));
    walk->shift = vec3(0, 0, 0);
    return box;
}

static Box walk_link(Walk *walk, Link link, int depth) {
    LinkKind kind = link & LINK_KIND_MASK;
    assert_true(kind <= LINK_INSTANCE &&
                link >> LINK_KIND_BITS < walk->bvh->lines.count / BVH_LINE);
    const void *target = link_target(walk->bvh->lines.items, link, kind);
    return is_node(kind)            ? walk_node(walk, target, kind == LINK_ORIENTED, depth)
           : kind == LINK_TRIANGLES ? walk_triangles(walk, target)
           : kind == LINK_SPHERES   ? walk_spheres(walk, target)
                                    : walk_instance(walk, target);
}

typedef struct {
    double bytes_each; // For each shape.
    size_t oriented_count;
} TreeSize;

// Checks that everything is in the tree once, inside its bounds, with no byte to spare, and that
// threads change nothing. Frees the shapes.
static TreeSize check_tree(Shapes *shapes) {
    Geometry geometry = geometry_of(shapes);
    size_t count = geometry.triangles.count + geometry.spheres.count + geometry.instances.count;
    Bvh bvh;
    assert_true(bvh_build(&geometry, NULL, &bvh));
    Walk walk = {&geometry, &bvh, calloc(count + 1, 1)};
    if (!walk.visits)
        abort();
    walk_link(&walk, bvh.root, 0);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(walk.visits[i], 1);
    assert_int_equal(walk.bytes, bvh_bytes(&bvh));
    assert_int_equal(bvh.has_oriented, walk.oriented_count > 0);

    for (int threads = 2; threads <= 7; threads += 5) {
        Pool *pool = pool_create(threads);
        Bvh again;
        assert_true(bvh_build(&geometry, pool, &again));
        assert_int_equal(again.root, bvh.root);
        assert_int_equal(bvh_bytes(&again), bvh_bytes(&bvh));
        assert_true(memcmp(again.lines.items, bvh.lines.items, bvh_bytes(&bvh)) == 0);
        bvh_free(&again);
        pool_destroy(pool);
    }
    bvh_free(&bvh);
    free(walk.visits);
    shapes_free(shapes);
    return (TreeSize){(double)walk.bytes / (double)count, walk.oriented_count};
}

TEST(a_large_mesh_gets_a_sound_and_compact_tree) {
    Shapes shapes = {0};
    begin_prototype(&shapes);
    add_floor(&shapes, -1, 1e5);
    add_ball(&shapes, vec3(0, 0, 0), 1, 180, 0.2);
    assert_true(check_tree(&shapes).bytes_each < 56);
}

TEST(scattered_spheres_get_a_sound_and_compact_tree) {
    Random random = {1};
    Shapes shapes = {0};
    begin_prototype(&shapes);
    for (int i = 0; i < 100000; i++)
        add_sphere(&shapes, random_in_cube(&random, 1), 0.01);
    assert_true(check_tree(&shapes).bytes_each < 36);
}

TEST(many_prototypes_of_mixed_kinds_get_sound_trees) {
    Random random = {2};
    Shapes shapes = {0};
    for (uint32_t i = 0; i < 10000; i++) {
        begin_prototype(&shapes);
        if (i % 3 != 1)
            add_ball(&shapes, random_in_cube(&random, 1), 1, i % 5000 ? 2 + i % 2 : 70, 0.1);
        if (i % 3 != 0)
            add_sphere(&shapes, random_in_cube(&random, 1), 0.5);
        Transform shift = transform_translate(random_in_cube(&random, 100));
        if (i > 0)
            add_instance(&shapes, i, &shift, 1);
    }
    check_tree(&shapes);
}

TEST(every_small_count_gets_a_sound_tree) {
    Random random = {3};
    for (int count = 0; count < 80; count++) {
        Shapes shapes = {0};
        begin_prototype(&shapes);
        for (int i = 0; i < count; i++)
            add_floor(&shapes, random_float(&random), 1);
        check_tree(&shapes);
    }
}

TEST(identical_triangles_with_alpha_are_split_evenly) {
    Shapes shapes = {.part = PART_FILTERED};
    begin_prototype(&shapes);
    add_triangle(&shapes, vec3(0, 0, 0), vec3(1, 0, 0), vec3(0, 1, 0));
    for (int i = 1; i < 600000; i++)
        add_face(&shapes, 0, 1, 2);
    assert_true(check_tree(&shapes).bytes_each < 56);
}

TEST(only_the_first_of_an_opaque_pile_stays) {
    enum { COUNT = 6000, PERIOD = 3 }; // Every third is like no other.
    Shapes shapes = {0};
    begin_prototype(&shapes);
    for (int i = 0; i < COUNT; i++) {
        double x = i % PERIOD == 0 ? i : -(i % PERIOD);
        add_triangle(&shapes, vec3(x, 0, 0), vec3(x, 1, 0), vec3(x, 0, 1));
        add_sphere(&shapes, vec3(x, 0, 0), 1);
    }
    Geometry geometry = geometry_of(&shapes);
    Bvh bvh;
    assert_true(bvh_build(&geometry, NULL, &bvh));
    uint8_t visits[2 * COUNT] = {0};
    walk_link(&(Walk){&geometry, &bvh, visits}, bvh.root, 0);
    for (int i = 0; i < 2 * COUNT; i++)
        assert_int_equal(visits[i], i % PERIOD == 0 || i % COUNT < PERIOD);
    bvh_free(&bvh);
    shapes_free(&shapes);
}

TEST(sizes_across_the_whole_range_of_floats_keep_the_depth_bounded) {
    Shapes shapes = {0};
    begin_prototype(&shapes);
    for (int i = 0; i < 20000; i++) {
        double x = (i % 2 ? 1 : -1) * pow(10, -36 + 74.5 * i / 20000);
        add_triangle(&shapes, vec3(x, 0, 0), vec3(0, x, 0), vec3(0, 0, x));
    }
    check_tree(&shapes);
}

// A direction of zero stands for one at random.
static void add_rods(Shapes *shapes, Random *random, int count, Vec3 direction, uint32_t sides) {
    for (int i = 0; i < count; i++) {
        Vec3 from = random_in_cube(random, 1), any = random_direction(random);
        add_rod(shapes, from, vec3_add(from, vec3_length(direction) > 0 ? direction : any), 1e-3,
                sides);
    }
}

TEST(slivers_among_other_shapes_get_a_sound_and_compact_tree) {
    Random random = {4};
    Shapes shapes = {0};
    begin_prototype(&shapes);
    add_floor(&shapes, -3, 100);
    add_ball(&shapes, vec3(0, 0, 0), 0.5, 30, 0.1);
    add_rods(&shapes, &random, 1000, vec3(1, 1, 1), 6);
    add_rods(&shapes, &random, 1000, vec3(0, 0, 0), 5);
    for (int i = 0; i < 100; i++)
        add_sphere(&shapes, random_in_cube(&random, 1), 0.05);
    for (int i = 0; i < 200; i++) {
        Transform shift = transform_translate(random_in_cube(&random, 0.1));
        add_instance(&shapes, begin_prototype(&shapes), &shift, 1);
        add_rods(&shapes, &random, i % 10 ? 1 : 20, vec3(0, 0, 0), 3 + i % 70);
    }
    TreeSize size = check_tree(&shapes);
    assert_true(size.oriented_count > 500 && size.bytes_each < 110);
}

TEST(only_slivers_that_lie_askew_get_oriented_nodes) {
    Random random = {5};
    for (int is_askew = 0; is_askew < 2; is_askew++) {
        Shapes shapes = {0};
        begin_prototype(&shapes);
        add_rods(&shapes, &random, 300, vec3(is_askew, 2, 0), 4);
        assert_int_equal(check_tree(&shapes).oriented_count > 0, is_askew);
    }
}

// Identical ones, ones that differ in their last bits, and ones that are lines.
TEST(piles_of_slivers_get_sound_and_compact_trees) {
    Random random = {6};
    for (int kind = 0; kind < 3; kind++) {
        Shapes shapes = {.part = PART_FILTERED};
        begin_prototype(&shapes);
        for (int i = 0; i < 20000; i++)
            add_triangle(&shapes, random_in_cube(&random, kind == 1 ? 1e-7 : 0), vec3(1, 1, 1),
                         kind == 2 ? vec3(0.5, 0.5, 0.5) : vec3(1e-3, 0, 0));
        TreeSize size = check_tree(&shapes);
        assert_true(size.oriented_count > 0 && size.bytes_each < 80);
    }
}

TEST(slivers_across_the_whole_range_of_floats_keep_the_depth_bounded) {
    Random random = {7};
    Shapes shapes = {0};
    begin_prototype(&shapes);
    for (int i = 0; i < 20000; i++) {
        double x = pow(10, -36 + i % 74);
        Vec3 tip = vec3_scale(vec3_add(vec3(1, 1, 1), random_in_cube(&random, 0.1)), x);
        add_triangle(&shapes, vec3(0, 0, 0), vec3(x / 1000, 0, 0), tip);
    }
    assert_true(check_tree(&shapes).oriented_count > 0);
}

TEST(a_zeroed_geometry_builds_and_a_zeroed_tree_frees) {
    Bvh bvh = {0};
    bvh_free(&bvh);
    assert_int_equal(bvh_bytes(&bvh), 0);
    Shapes shapes = {0};
    check_tree(&shapes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_mesh_gets_a_sound_and_compact_tree),
        cmocka_unit_test(scattered_spheres_get_a_sound_and_compact_tree),
        cmocka_unit_test(many_prototypes_of_mixed_kinds_get_sound_trees),
        cmocka_unit_test(every_small_count_gets_a_sound_tree),
        cmocka_unit_test(identical_triangles_with_alpha_are_split_evenly),
        cmocka_unit_test(only_the_first_of_an_opaque_pile_stays),
        cmocka_unit_test(sizes_across_the_whole_range_of_floats_keep_the_depth_bounded),
        cmocka_unit_test(slivers_among_other_shapes_get_a_sound_and_compact_tree),
        cmocka_unit_test(only_slivers_that_lie_askew_get_oriented_nodes),
        cmocka_unit_test(piles_of_slivers_get_sound_and_compact_trees),
        cmocka_unit_test(slivers_across_the_whole_range_of_floats_keep_the_depth_bounded),
        cmocka_unit_test(a_zeroed_geometry_builds_and_a_zeroed_tree_frees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
