// The public interface, used as a program would use it.
#include <stdlib.h>

#include "check.h"
#include "irradia.h"

typedef struct {
    ir_context *context;
    ir_scene *scene;
} Fixture;

#define OK(call)                                                                                   \
    do {                                                                                           \
        if ((call) != IR_OK)                                                                       \
            fail_msg("%s", ir_error(f->context));                                                  \
    } while (0)

#define REFUSED(call, words)                                                                       \
    do {                                                                                           \
        assert_int_equal(call, IR_ERROR);                                                          \
        assert_contains(ir_error(f->context), words);                                              \
    } while (0)

enum { SIDE = 24, NUMBERS = 4 * SIDE * SIDE };

static int set_up(void **state) {
    Fixture *f = *state = calloc(1, sizeof *f);
    f->context = ir_context_create();
    return ir_scene_create(f->context, &f->scene) || ir_scene_set(f->scene, "image.size", "24") ||
           ir_scene_set(f->scene, "render.denoise", "false");
}

static int tear_down(void **state) {
    Fixture *f = *state;
    ir_scene_destroy(f->scene);
    ir_context_destroy(f->context);
    free(f);
    return 0;
}

static ir_object *add(Fixture *f, const char *section, const char *type) {
    ir_object *object;
    OK(ir_scene_add(f->scene, section, type, NULL, &object));
    return object;
}

static void wrong_names_types_and_ranges_are_errors(void **state) {
    Fixture *f = *state;
    ir_object *sphere = add(f, "objects", "sphere"), *mesh = add(f, "objects", "mesh"), *none;
    REFUSED(ir_scene_add(f->scene, "objects", "spere", NULL, &none), "did you mean 'sphere'");
    REFUSED(ir_set_number(none, "radius", 1), "did you mean 'sphere'");
    REFUSED(ir_set_number(sphere, "raduis", 1), "did you mean 'radius'");
    REFUSED(ir_set_number(sphere, "radius", -1), "above 0");
    REFUSED(ir_set_number(sphere, "radius", NAN), "above 0");
    REFUSED(ir_set_number(sphere, "center", 1), "three numbers");
    REFUSED(ir_set_string(sphere, "radius", "big"), "not 'big'");
    REFUSED(ir_set_object(sphere, "material", mesh), "a material");
    REFUSED(ir_set_array(mesh, "indices", IR_INT32, (int32_t[]){0, -1, 2}, 1, 0), "holds -1");
    REFUSED(ir_set_array(mesh, "positions", 99, (float[3]){0}, 1, 0), "unknown format");
    REFUSED(ir_context_set(f->context, "threads", "many"), "whole number");

    double radius;
    OK(ir_set_number(sphere, "radius", 3));
    OK(ir_get_numbers(sphere, "radius", &radius, 1));
    assert_true(radius == 3 && ir_error(f->context)[0] == '\0');
    OK(ir_unset(sphere, "radius"));
    OK(ir_get_numbers(sphere, "radius", &radius, 1));
    assert_true(radius == 1);
}

static ir_render *render_a_torus(Fixture *f) {
    ir_render *render;
    OK(ir_scene_set(f->scene, "render.spp", "37"));
    OK(ir_render_create(f->scene, &render));
    return render;
}

static void cancel_every_time(void *render, double fraction, uint64_t samples) {
    assert_true(fraction >= 0 && fraction <= 1 && samples <= 37 * SIDE * SIDE);
    ir_render_cancel(render);
}

static void steps_and_cancellations_give_the_bits_of_one_run(void **state) {
    Fixture *f = *state;
    add(f, "objects", "torus");
    add(f, "environment", "gradient");
    OK(ir_context_set(f->context, "threads", "1"));
    ir_render *whole = render_a_torus(f), *stepped = render_a_torus(f), *broken = render_a_torus(f);
    ir_scene_destroy(f->scene); // A render is a snapshot.
    f->scene = NULL;

    OK(ir_render_run(whole));
    for (uint32_t step = 1; step < 8; step++)
        OK(ir_render_advance(stepped, step));
    OK(ir_render_run(stepped));
    ir_render_on_progress(broken, cancel_every_time, broken);
    for (int i = 0; i < 6; i++)
        assert_int_equal(ir_render_run(broken), IR_CANCELLED);
    ir_render_on_progress(broken, NULL, NULL);
    OK(ir_render_run(broken));

    static float pictures[3][NUMBERS];
    ir_render *renders[] = {whole, stepped, broken};
    REFUSED(ir_render_read(whole, "color", IR_FLOAT32, pictures, 16), "needs 9216 bytes");
    for (int i = 0; i < 3; i++) {
        OK(ir_render_read(renders[i], "color", IR_FLOAT32, pictures[i], sizeof pictures[i]));
        ir_render_destroy(renders[i]);
        assert_memory_equal(pictures[i], pictures[0], sizeof pictures[0]);
    }
    assert_true(pictures[0][0] > 0.5f && pictures[0][3] == 1);
}

static void steps_give_the_bits_of_one_run_to_a_noise_target(void **state) {
    Fixture *f = *state;
    add(f, "objects", "torus");
    add(f, "environment", "gradient");
    OK(ir_scene_set(f->scene, "render.noise", "0.005"));
    OK(ir_scene_set(f->scene, "image.background", "transparent"));
    ir_render *renders[] = {render_a_torus(f), render_a_torus(f)};
    OK(ir_render_run(renders[0]));
    for (int taken = 0; taken < 35; taken += 5)
        OK(ir_render_advance(renders[1], 5));
    OK(ir_render_advance(renders[1], 2));
    static float pictures[2][NUMBERS];
    uint32_t counts[SIDE * SIDE], most = 0;
    OK(ir_render_read(renders[1], "samples", IR_UINT32, counts, sizeof counts));
    for (int i = 0; i < 2; i++) {
        OK(ir_render_read(renders[i], "color", IR_FLOAT32, pictures[i], sizeof pictures[i]));
        ir_render_destroy(renders[i]);
    }
    assert_memory_equal(pictures[1], pictures[0], sizeof pictures[0]);
    for (int i = 0; i < SIDE * SIDE; i++)
        most = counts[i] > most ? counts[i] : most;
    assert_true(counts[0] <= 16 && most > 16);
}

static void any_pass_can_be_read_in_the_formats_that_fit_it(void **state) {
    Fixture *f = *state;
    add(f, "objects", "sphere");
    ir_render *render = render_a_torus(f);
    OK(ir_render_advance(render, 3));
    uint32_t whole[SIDE][SIDE];
    float depth[SIDE][SIDE];
    OK(ir_render_read(render, "samples", IR_UINT32, whole, sizeof whole));
    assert_int_equal(whole[0][0], 3);
    OK(ir_render_read(render, "object", IR_UINT32, whole, sizeof whole));
    OK(ir_render_read(render, "depth", IR_FLOAT32, depth, sizeof depth));
    assert_true(whole[0][0] == 0 && whole[SIDE / 2][SIDE / 2] == 1);
    assert_true(depth[0][0] == 0 && depth[SIDE / 2][SIDE / 2] > 0);
    REFUSED(ir_render_read(render, "depth", IR_UINT32, whole, sizeof whole), "IR_FLOAT32");
    REFUSED(ir_render_read(render, "normal", IR_FLOAT32, depth, sizeof depth), "needs 6912 bytes");
    REFUSED(ir_render_read(render, "z", IR_FLOAT32, depth, sizeof depth), "no pass 'z'");
    ir_render_destroy(render);
}

static void rays_find_a_mesh_at_survey_coordinates(void **state) {
    Fixture *f = *state;
    const double east = 512345.125, north = 5432109.5;
    const struct {
        double position[3];
        float uv[2];
    } vertices[] = {{{east, 7, north}, {0, 0}},
                    {{east + 1, 7, north}, {1, 0}},
                    {{east + 1, 7, north - 1}, {1, 1}},
                    {{east, 7, north - 1}, {0, 1}}};
    OK(ir_set_numbers(add(f, "objects", "sphere"), "center", (double[]){east + 9, 7, north}, 3));
    ir_object *mesh = add(f, "objects", "mesh");
    OK(ir_set_array(mesh, "positions", IR_FLOAT64, vertices->position, 4, sizeof *vertices));
    OK(ir_set_array(mesh, "uvs", IR_FLOAT32, vertices->uv, 4, sizeof *vertices));
    OK(ir_set_array(mesh, "indices", IR_UINT8, (uint8_t[]){0, 1, 2, 0, 2, 3}, 2, 0));
    OK(ir_scene_set(f->scene, "stage.ground", "shadow")); // Which rays do not see.
    ir_render *render;
    OK(ir_render_create(f->scene, &render));

    const double origins[] = {east + 0.2501, 10, north - 0.75, east + 3, 10, north},
                 down[] = {0, -2, 0, 0, -2, 0};
    double distances[2], points[6];
    float normals[6], uvs[4];
    uint32_t objects[2], primitives[2];
    OK(ir_intersect(render, 2, origins, down, NULL, distances, points, normals, uvs, objects,
                    primitives));
    assert_near(distances[0], 1.5, 1e-6);
    assert_near(points[0], east + 0.2501, 2e-6);
    assert_near(normals[1], 1, 1e-6);
    assert_near(uvs[1], 0.75, 2e-6);
    assert_true(objects[0] == 2 && primitives[0] == 1 && isinf(distances[1]) && objects[1] == 0);
    uint8_t occluded[2];
    for (int reaches = 0; reaches < 2; reaches++) {
        OK(ir_occluded(render, 2, origins, down, (double[]){1.49 + 0.02 * reaches, 99}, occluded));
        assert_true(occluded[0] == reaches && !occluded[1]);
    }
    ir_render_destroy(render);
}

static void rays_through_many_spheres_match_brute_force(void **state) {
    Fixture *f = *state;
    enum { SPHERES = 20000, RAYS = 1500 };
    static double centers[3 * SPHERES], radii[SPHERES], origins[3 * RAYS], directions[3 * RAYS],
        distances[RAYS];
    static uint32_t primitives[RAYS];
    Random random = {3};
    for (int i = 0; i < 3 * SPHERES; i++) {
        centers[i] = random_between(&random, -10, 10);
        radii[i / 3] = random_between(&random, 0.02f, 0.2f);
        origins[i % (3 * RAYS)] = i % 3 == 2 ? 11 : random_between(&random, -10, 10);
        directions[i % (3 * RAYS)] = i % 3 == 2 ? -1 : random_between(&random, -1, 1);
    }
    ir_object *spheres = add(f, "objects", "spheres");
    OK(ir_set_array(spheres, "centers", IR_FLOAT64, centers, SPHERES, 0));
    OK(ir_set_array(spheres, "radii", IR_FLOAT64, radii, SPHERES, 0));
    ir_render *render;
    OK(ir_render_create(f->scene, &render));
    OK(ir_intersect(render, RAYS, origins, directions, NULL, distances, NULL, NULL, NULL, NULL,
                    primitives));
    ir_render_destroy(render);

    for (int ray = 0; ray < RAYS; ray++) {
        double nearest = INFINITY;
        uint32_t which = 0;
        for (uint32_t i = 0; i < SPHERES; i++) {
            double a = 0, b = 0, c = -radii[i] * radii[i];
            for (int k = 0; k < 3; k++) {
                double d = directions[3 * ray + k],
                       to_center = centers[3 * i + k] - origins[3 * ray + k];
                a += d * d, b += d * to_center, c += to_center * to_center;
            }
            double t = b * b > a * c ? (b - sqrt(b * b - a * c)) / a : INFINITY;
            which = t < nearest ? i : which;
            nearest = t < nearest ? t : nearest;
        }
        assert_int_equal(primitives[ray], which);
        assert_true(distances[ray] == nearest || fabs(distances[ray] - nearest) < 1e-3);
    }
}

static void read_color(Fixture *f, ir_render *render, uint8_t pixels[NUMBERS]) {
    OK(ir_render_read(render, "color", IR_UINT8, pixels, NUMBERS));
}

static void assert_like_a_new_render(Fixture *f, ir_render *render) {
    ir_render *fresh;
    uint8_t pixels[NUMBERS] = {0}, expected[NUMBERS] = {0};
    OK(ir_render_create(f->scene, &fresh));
    OK(ir_render_advance(fresh, 2));
    read_color(f, fresh, expected);
    read_color(f, render, pixels);
    ir_render_destroy(fresh);
    assert_memory_equal(pixels, expected, NUMBERS);
}

static void an_update_starts_again_only_where_the_samples_would_differ(void **state) {
    static const struct {
        const char *path, *value;
        uint32_t samples_needed;
    } changes[] = {{"image.exposure", "-1", 0},       {"image.exposure", "auto", 0},
                   {"image.tonemap", "agx", 0},       {"camera.orbit", "[200, 40]", 2},
                   {"image.size", "[17, 20]", 2},     {"image.filter", "box", 2},
                   {"image.background", "0.5", 2},    {"image.background", "transparent", 0},
                   {"camera.type", "orthographic", 2}};
    Fixture *f = *state;
    add(f, "objects", "torus");
    add(f, "environment", "studio");
    OK(ir_scene_set(f->scene, "stage.ground", "shadow"));
    ir_render *render;
    OK(ir_render_create(f->scene, &render));
    OK(ir_render_advance(render, 2));
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        OK(ir_scene_set(f->scene, changes[i].path, changes[i].value));
        OK(ir_render_update(render, f->scene));
        if (changes[i].samples_needed > 0)
            OK(ir_render_advance(render, changes[i].samples_needed));
        assert_like_a_new_render(f, render);
    }

    uint8_t before[NUMBERS] = {0}, after[NUMBERS] = {0};
    read_color(f, render, before);
    OK(ir_scene_set(f->scene, "image.size", "8"));
    OK(ir_scene_set(f->scene, "camera", "{from: [1, 2, 3], at: [1, 2, 3]}"));
    REFUSED(ir_render_update(render, f->scene), "the same point");
    read_color(f, render, after);
    assert_memory_equal(before, after, NUMBERS);
    ir_render_destroy(render);
}

static void rays_use_the_coordinates_of_a_normalised_scene(void **state) {
    Fixture *f = *state;
    OK(ir_scene_set(f->scene, "objects.ball", "{type: sphere, center: [70, 8, 9], radius: 5}"));
    OK(ir_scene_set(f->scene, "stage.normalize", "true"));
    ir_render *render;
    OK(ir_render_create(f->scene, &render));
    double distance = 0, point[3] = {0};
    OK(ir_intersect(render, 1, (double[]){0.3, 0, 2}, (double[]){0, 0, -2}, NULL, &distance, point,
                    NULL, NULL, NULL, NULL));
    assert_true(fabs(distance - 0.8) < 1e-5 && fabs(point[2] - 0.4) < 1e-5);
    ir_render_destroy(render);
}

#define WITH_SCENE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

static void a_frame_outlives_its_render_and_is_refused_when_damaged(void **state) {
    Fixture *f = *state;
    uint8_t expected[NUMBERS], pixels[NUMBERS];
    size_t size, too_few = 100;
    add(f, "objects", "torus");
    OK(ir_scene_set(f->scene, "environment", "gradient"));
    ir_render *render = render_a_torus(f);
    OK(ir_render_run(render));
    read_color(f, render, expected);
    OK(ir_render_frame(render, NULL, &size));
    char *frame = malloc(size);
    REFUSED(ir_render_frame(render, frame, &too_few), "needs");
    OK(ir_render_frame(render, frame, &size));
    ir_render_destroy(render);

    OK(ir_frame_read(f->context, frame, size, "color", IR_UINT8, pixels, sizeof pixels));
    assert_memory_equal(pixels, expected, sizeof pixels);
    REFUSED(ir_frame_read(f->context, frame, size, "uv", IR_UINT8, pixels, sizeof pixels), "no uv");
    const char *json;
    for (size_t kept = 0; kept < size - 1; kept += 97)
        REFUSED(ir_frame_describe(f->context, frame, kept, &json), "damaged");
    frame[8] ^= 1;
    REFUSED(ir_frame_save(f->context, frame, size, "never.png"), "damaged");
    free(frame);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_SCENE(wrong_names_types_and_ranges_are_errors),
        WITH_SCENE(steps_and_cancellations_give_the_bits_of_one_run),
        WITH_SCENE(steps_give_the_bits_of_one_run_to_a_noise_target),
        WITH_SCENE(any_pass_can_be_read_in_the_formats_that_fit_it),
        WITH_SCENE(an_update_starts_again_only_where_the_samples_would_differ),
        WITH_SCENE(a_frame_outlives_its_render_and_is_refused_when_damaged),
        WITH_SCENE(rays_use_the_coordinates_of_a_normalised_scene),
        WITH_SCENE(rays_find_a_mesh_at_survey_coordinates),
        WITH_SCENE(rays_through_many_spheres_match_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
