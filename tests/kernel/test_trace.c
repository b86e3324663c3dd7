// Traversal against brute force, with the textbook tests of triangles and spheres in doubles.
#include "tracing.h"

typedef struct {
    double t, u, v;
    uint32_t primitive, instance;
} Exact;

typedef struct {
    const Trial *trial;
    const Ray *ray;
    Exact best;
    double doubtful_t; // The nearest place where rounding could turn a hit into a miss, or back.
} Search;

#define DOUBT 2e-4

// `margin` is how far inside the primitive the ray passes, as a share of its size.
static void consider(Search *search, Exact hit, double margin, bool is_entering) {
    const Geometry *geometry = &search->trial->geometry;
    double t_max = search->ray->t_max,
           near = DOUBT / vec3_length(vec3_load(search->ray->direction));
    if (!(margin > -DOUBT && hit.t > -near && hit.t < t_max + near))
        return;
    bool is_filtered =
        search->trial->tracer->filter_all || part_of(geometry, hit.primitive) == PART_FILTERED;
    if (margin < DOUBT || hit.t < near || hit.t > t_max - near ||
        (is_filtered && fabs(hit.u - 0.5) < DOUBT)) {
        search->doubtful_t = fmin(search->doubtful_t, hit.t - near);
    } else if (!is_filtered || is_accepted(geometry, hit.primitive, hit.u, is_entering)) {
        if (fabs(hit.t - search->best.t) < near)
            search->doubtful_t = fmin(search->doubtful_t, hit.t - near);
        if (hit.t < search->best.t)
            search->best = hit;
    }
}

static void search_triangle(Search *search, Line line, Exact hit) {
    const Geometry *geometry = &search->trial->geometry;
    const uint32_t *vertex = geometry->triangles.items[hit.primitive].vertex;
    Vec3 a = vec3_load(geometry->vertices.items[vertex[0]].position);
    Vec3 ab = vec3_sub(vec3_load(geometry->vertices.items[vertex[1]].position), a);
    Vec3 ac = vec3_sub(vec3_load(geometry->vertices.items[vertex[2]].position), a);
    Vec3 from_a = vec3_sub(line.origin, a);
    Vec3 p = vec3_cross(line.direction, ac), q = vec3_cross(from_a, ab);
    double factor = 1 / vec3_dot(ab, p);
    hit.t = vec3_dot(ac, q) * factor;
    hit.u = vec3_dot(from_a, p) * factor;
    hit.v = vec3_dot(line.direction, q) * factor;
    if (hit.u > -1 && hit.v > -1 && hit.u + hit.v < 2)
        consider(search, hit, fmin(fmin(hit.u, hit.v), 1 - hit.u - hit.v), false);
}

static void search_sphere(Search *search, Line line, Exact hit) {
    const Geometry *geometry = &search->trial->geometry;
    const Sphere *sphere = &geometry->spheres.items[hit.primitive - geometry->triangles.count];
    Vec3 f = vec3_sub(line.origin, vec3_load(sphere->center));
    double a = vec3_dot(line.direction, line.direction), b = vec3_dot(f, line.direction);
    double square = (double)sphere->radius * sphere->radius;
    double discriminant = b * b - a * (vec3_dot(f, f) - square);
    for (int side = -1; side <= 1 && discriminant > -a * square; side += 2) {
        hit.t = (-b + side * sqrt(fabs(discriminant))) / a;
        consider(search, hit, discriminant / (a * square) / 4, side < 0);
    }
}

static void search_prototype(Search *search, uint32_t index, uint32_t instance) {
    const Geometry *geometry = &search->trial->geometry;
    const Prototype *prototype = &geometry->prototypes.items[index];
    Line line = line_of(geometry, search->ray, instance);
    for (uint32_t i = 0; i < prototype->triangle_count; i++)
        search_triangle(search, line,
                        (Exact){.primitive = prototype->first_triangle + i, instance});
    for (uint32_t i = 0; i < prototype->sphere_count; i++)
        search_sphere(search, line,
                      (Exact){.primitive = geometry->triangles.count + prototype->first_sphere + i,
                              instance});
}

static void assert_equals_brute_force(Trial *trial) {
    trial_trace_every_way(trial);
    size_t hits = 0, misses = 0;
    for (size_t i = 0; i < trial->rays.count; i++) {
        const Ray *ray = &trial->rays.items[i];
        Search search = {trial, ray, {INFINITY, .primitive = NO_PRIMITIVE}, INFINITY};
        search_prototype(&search, 0, NO_INSTANCE);
        for (uint32_t k = 0; k < trial->geometry.instances.count; k++)
            search_prototype(&search, trial->geometry.instances.items[k].prototype, k);
        if (search.doubtful_t < search.best.t)
            continue;
        const Hit *hit = &trial->hits[i];
        assert_int_equal(hit->primitive, search.best.primitive);
        if (hit->primitive == NO_PRIMITIVE) {
            misses++;
            continue;
        }
        hits++;
        assert_int_equal(hit->instance, search.best.instance);
        assert_near(hit->t, search.best.t, DOUBT / vec3_length(vec3_load(ray->direction)));
        assert_near(hit->u, search.best.u, 1e-3);
        assert_near(hit->v, search.best.v, 1e-3);
    }
    assert_true(hits + misses > 0.98 * trial->rays.count);
    assert_true(hits > trial->rays.count / 20 && misses > trial->rays.count / 20);
}

static void scatter(Shapes *shapes, Random *random, int triangles, int spheres, bool filters) {
    double size = 1.5 / sqrt(triangles + spheres);
    for (int i = 0; i < triangles + spheres; i++) {
        shapes->part = filters && random_bits(random) % 2 ? PART_FILTERED : PART_SOLID;
        Vec3 a = random_in_cube(random, 1);
        Vec3 b = vec3_add(a, random_in_cube(random, (i % 100 ? 2 : 8) * size));
        if (i < triangles)
            add_triangle(shapes, a, b, vec3_add(a, random_in_cube(random, 2 * size)));
        else
            add_sphere(shapes, a, size * random_between(random, 0.2f, 0.8f));
    }
}

// Turned, sheared, and mirrored half of the time.
static Transform random_pose(Random *random) {
    Vec3 stretch = vec3_add(vec3(0.3, 0.3, 0.3), random_in_cube(random, 0.15));
    stretch.x *= random_bits(random) % 2 ? 1 : -1;
    Transform pose = transform_compose(transform_scale(stretch), random_rotation(random));
    pose = transform_compose(random_rotation(random), pose);
    return transform_compose(transform_translate(random_in_cube(random, 1)), pose);
}

static void scatter_instances(Shapes *shapes, Random *random, uint32_t most_keys, bool filters) {
    static const int counts[][2] = {{60, 0}, {0, 0}, {25, 15}, {1, 0}, {0, 1}};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        begin_prototype(shapes);
        scatter(shapes, random, counts[i][0], counts[i][1], filters);
    }
    for (uint32_t i = 0; i < 40; i++) {
        Transform keys[4] = {random_pose(random)};
        for (uint32_t k = 1; k < most_keys; k++) {
            Transform turn = transform_rotate(random_direction(random), 30);
            keys[k] = transform_compose(turn, keys[k - 1]);
        }
        add_instance(shapes, 1 + i % COUNT_OF(counts), keys, 1 + i % most_keys);
    }
}

// Groups of eight: unrelated rays, rays along axes, and fans from one point, narrow and wide.
static void add_rays(Trial *trial, Random *random) {
    for (int group = 0; group < 400; group++) {
        Vec3 origin = random_in_cube(random, 1.5), aim = random_in_cube(random, 1);
        double spread = pow(10, random_between(random, -4, 0));
        for (int i = 0; i < 8; i++) {
            if (group % 4 < 2) {
                origin = random_in_cube(random, 1.5);
                aim = random_in_cube(random, 1);
            }
            Vec3 direction = vec3_sub(vec3_add(aim, random_in_cube(random, spread)), origin);
            if (group % 8 < 4 && group % 2) {
                direction.axis[group % 3] = i % 2 ? 0.0 : -0.0;
                direction.axis[(group + 1) % 3] *= i % 3 ? 1 : 0;
            }
            double speed = pow(10, random_between(random, -3, 3));
            Ray *ray = add_ray(trial, origin, vec3_scale(direction, speed));
            ray->time = random_float(random);
            if (random_bits(random) % 4 == 0)
                ray->t_max = random_float(random) / (float)speed;
        }
    }
    add_ray(trial, vec3(0, 0, 3), vec3(0, 0, -1));
}

typedef struct {
    int triangles, spheres;
    uint32_t most_keys; // 0 for no instances.
    bool filters, filter_all;
} Recipe;

static void check_random_scene(Recipe recipe) {
    Random random = {(uint64_t)(recipe.triangles + recipe.spheres)};
    Trial trial = {0};
    begin_prototype(&trial.shapes);
    scatter(&trial.shapes, &random, recipe.triangles, recipe.spheres, recipe.filters);
    if (recipe.most_keys)
        scatter_instances(&trial.shapes, &random, recipe.most_keys, recipe.filters);
    add_rays(&trial, &random);
    trial_build(&trial);
    trial.tracer->filter_all = recipe.filter_all;
    assert_equals_brute_force(&trial);
    trial_free(&trial);
}

TEST(triangles_equal_brute_force) {
    check_random_scene((Recipe){.triangles = 3});
    check_random_scene((Recipe){.triangles = 70});
    check_random_scene((Recipe){.triangles = 3000});
}

TEST(spheres_equal_brute_force) {
    check_random_scene((Recipe){.spheres = 2});
    check_random_scene((Recipe){.spheres = 1000});
    check_random_scene((Recipe){.triangles = 300, .spheres = 300});
}

TEST(instances_equal_brute_force) {
    check_random_scene((Recipe){.most_keys = 1});
    check_random_scene((Recipe){.triangles = 100, .spheres = 50, .most_keys = 1});
}

TEST(moving_instances_equal_brute_force) {
    check_random_scene((Recipe){.triangles = 20, .most_keys = 4});
}

TEST(filtered_hits_equal_brute_force) {
    check_random_scene((Recipe){.triangles = 500, .filters = true});
    check_random_scene((Recipe){.triangles = 200, .spheres = 200, .most_keys = 2, .filters = true});
}

TEST(every_hit_can_be_filtered) {
    check_random_scene((Recipe){.triangles = 200, .spheres = 200, .filter_all = true});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_equal_brute_force),
        cmocka_unit_test(spheres_equal_brute_force),
        cmocka_unit_test(instances_equal_brute_force),
        cmocka_unit_test(moving_instances_equal_brute_force),
        cmocka_unit_test(filtered_hits_equal_brute_force),
        cmocka_unit_test(every_hit_can_be_filtered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
