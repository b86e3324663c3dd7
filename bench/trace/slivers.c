// Scenes of long, thin triangles that lie askew. Each has an aligned twin, in which every rod is
// turned about its middle to stand upright, so that boxes fit it.
#include "bench.h"

enum { RODS = 8000, ROD_SIDES = 6 };
#define ROD_LENGTH 16.0
#define ROD_RADIUS 0.004

static void begin_stage(Stage *stage) {
    *stage =
        (Stage){.eye = vec3(-9, 14, 20), vec3(0, 12, 0), vec3(-10, 60, 25), 3, .is_slow = true};
    begin_prototype(&stage->shapes);
    add_floor(&stage->shapes, 0, 100);
}

static Vec3 place_above_floor(Random *random, double reach) {
    return vec3_add(vec3(0, 13, 0), random_in_cube(random, reach));
}

static void add_member(Shapes *shapes, Vec3 from, Vec3 to, double radius, uint32_t sides,
                       bool is_aligned) {
    Vec3 middle = vec3_lerp(from, to, 0.5), half = vec3_sub(to, middle);
    if (is_aligned)
        half = vec3(0, vec3_length(half), 0);
    add_rod(shapes, vec3_sub(middle, half), vec3_add(middle, half), radius, sides);
}

// A direction of zero stands for one at random.
static bool scatter_rods(Stage *stage, Vec3 direction) {
    Random random = {4};
    begin_stage(stage);
    for (int i = 0; i < RODS; i++) {
        Vec3 middle = place_above_floor(&random, 5), any = random_direction(&random);
        Vec3 half = vec3_scale(vec3_length(direction) > 0 ? vec3_normalize(direction) : any,
                               ROD_LENGTH / 2);
        add_rod(&stage->shapes, vec3_sub(middle, half), vec3_add(middle, half), ROD_RADIUS,
                ROD_SIDES);
    }
    return true;
}

bool make_rods(Stage *stage) {
    return scatter_rods(stage, vec3(1, 1, 1));
}

bool make_sticks(Stage *stage) {
    return scatter_rods(stage, vec3(0, 0, 0));
}

bool make_aligned_rods(Stage *stage) {
    return scatter_rods(stage, vec3(0, 1, 0));
}

// Instances of one rod, which is askew in its own space too.
static bool place_sticks(Stage *stage, bool is_aligned) {
    Random random = {5};
    begin_stage(stage);
    uint32_t rod = begin_prototype(&stage->shapes);
    Vec3 half = vec3_scale(vec3_normalize(vec3(1, 2, 3)), ROD_LENGTH / 2);
    add_member(&stage->shapes, vec3_scale(half, -1), half, ROD_RADIUS, 32, is_aligned);
    for (int i = 0; i < RODS; i++) {
        Transform turn = random_rotation(&random);
        Transform pose = transform_translate(place_above_floor(&random, 5));
        pose = is_aligned ? pose : transform_compose(pose, turn);
        add_instance(&stage->shapes, rod, &pose, 1);
    }
    return true;
}

bool make_placed_sticks(Stage *stage) {
    return place_sticks(stage, false);
}

bool make_aligned_placed_sticks(Stage *stage) {
    return place_sticks(stage, true);
}

// A tilted lattice with a ball at each joint, and members along its cells' edges and faces.
static bool build_truss(Stage *stage, bool is_aligned) {
    enum { JOINTS = 11 };
    static const int steps[][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1},
                                   {1, 1, 0}, {0, 1, 1}, {1, 0, 1}};
    begin_stage(stage);
    Transform pose =
        transform_compose(transform_translate(vec3(0, 12, 0)), transform_rotate(vec3(1, 2, 3), 35));
    for (int i = 0; i < JOINTS * JOINTS * JOINTS; i++) {
        const int cell[3] = {i % JOINTS, i / JOINTS % JOINTS, i / (JOINTS * JOINTS)};
        Vec3 joint = vec3(cell[0] - 5, cell[1] - 5, cell[2] - 5);
        add_ball(&stage->shapes, transform_point(&pose, joint), 0.04, 4, 0);
        for (size_t k = 0; k < COUNT_OF(steps); k++) {
            Vec3 other = vec3_add(joint, vec3(steps[k][0], steps[k][1], steps[k][2]));
            if (vec3_largest(other) <= 5)
                add_member(&stage->shapes, transform_point(&pose, joint),
                           transform_point(&pose, other), 0.012, 12, is_aligned);
        }
    }
    return true;
}

bool make_truss(Stage *stage) {
    return build_truss(stage, false);
}

bool make_aligned_truss(Stage *stage) {
    return build_truss(stage, true);
}

// Fans of cables from the tops of masts, down through a crowd of finely divided balls.
static bool hang_cables(Stage *stage, bool is_aligned) {
    enum { MASTS = 8, CABLES = 250, BALLS = 200 };
    Random random = {6};
    begin_stage(stage);
    for (int i = 0; i < BALLS; i++)
        add_ball(&stage->shapes, place_above_floor(&random, 7), 0.4, 16, 0.15);
    for (int mast = 0; mast < MASTS; mast++) {
        Vec3 top = vec3_add(vec3(0, 20, 0), random_in_cube(&random, 4));
        for (int i = 0; i < CABLES; i++) {
            double turn = 2 * M_PI * i / CABLES;
            Vec3 anchor = vec3(top.x + 14 * cos(turn), 0, top.z + 14 * sin(turn));
            add_member(&stage->shapes, top, anchor, 0.005, 8, is_aligned);
        }
    }
    return true;
}

bool make_cables(Stage *stage) {
    return hang_cables(stage, false);
}

bool make_aligned_cables(Stage *stage) {
    return hang_cables(stage, true);
}

// Thick pipes as CAD programs export them: many sides, each as long as the pipe.
static bool lay_pipes(Stage *stage, bool is_aligned) {
    Random random = {7};
    begin_stage(stage);
    for (int i = 0; i < 600; i++) {
        Vec3 from = place_above_floor(&random, 6), direction = random_direction(&random);
        Vec3 to = vec3_add(from, vec3_scale(direction, random_between(&random, 1, 10)));
        add_member(&stage->shapes, from, to, random_between(&random, 0.02f, 0.15f), 64, is_aligned);
    }
    return true;
}

bool make_pipes(Stage *stage) {
    return lay_pipes(stage, false);
}

bool make_aligned_pipes(Stage *stage) {
    return lay_pipes(stage, true);
}
