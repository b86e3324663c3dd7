// Triangulation against the shoelace formula, and generated normals against exact ones.
#include "base/ears.h"
#include "formats/polygons/builder.h"
#include "formats/polygons/spacing.h"
#include "models.h"

static double cross(Point2 a, Point2 b) {
    return a.x * b.y - a.y * b.x;
}

// Signed areas always sum to the polygon's. They cover it exactly when none is negative.
static void assert_covered(const Point2 *outline, uint32_t count) {
    uint32_t(*triangles)[3] = calloc(count, sizeof *triangles);
    Ears ears = {0};
    assert_true(ears_triangulate(&ears, outline, count, triangles[0]));
    double expected = 0, area = 0;
    for (uint32_t i = 0; i < count; i++)
        expected += cross(outline[i], outline[(i + 1) % count]);
    for (uint32_t i = 0; i < count - 2; i++) {
        Point2 a = outline[triangles[i][0]], b = outline[triangles[i][1]],
               c = outline[triangles[i][2]];
        area += fabs(cross((Point2){b.x - a.x, b.y - a.y}, (Point2){c.x - a.x, c.y - a.y}));
    }
    ears_free(&ears);
    free(triangles);
    assert_near(area / expected, 1, 1e-9);
}

static Point2 polar(double radius, double turns) {
    return (Point2){radius * cos(2 * M_PI * turns), radius * sin(2 * M_PI * turns)};
}

TEST(random_stars_are_covered_exactly) {
    Random random = {1};
    Point2 outline[200];
    for (uint32_t count = 4; count < COUNT_OF(outline); count++) {
        for (uint32_t i = 0; i < count; i++)
            outline[i] = polar(random_between(&random, 0.05f, 1), (double)i / count);
        assert_covered(outline, count);
    }
}

// The outline of a random tree of grid cells is full of points in line, and touches itself.
TEST(mazes_are_covered_exactly) {
    enum { SIDE = 14 };
    static const int step_x[] = {1, 0, -1, 0}, step_y[] = {0, 1, 0, -1};
    for (uint64_t seed = 0; seed < 300; seed++) {
        Random random = {seed};
        bool filled[SIDE + 2][SIDE + 2] = {[1][1] = true};
        for (int i = 0; i < 4000; i++) {
            uint32_t x = 1 + random_bits(&random) % SIDE, y = 1 + random_bits(&random) % SIDE;
            filled[x][y] |=
                filled[x - 1][y] + filled[x + 1][y] + filled[x][y - 1] + filled[x][y + 1] == 1;
        }
        Point2 outline[4 * SIDE * SIDE];
        uint32_t count = 0;
        int x = 1, y = 1, way = 0; // Walks with the cell (x, y) on its left.
        do {
            int right = (way + 3) % 4, ahead_x = x + step_x[way], ahead_y = y + step_y[way];
            outline[count++] =
                (Point2){2 * x + step_x[way] + step_x[right], 2 * y + step_y[way] + step_y[right]};
            if (!filled[ahead_x][ahead_y]) {
                way = (way + 1) % 4;
            } else {
                bool turns = filled[ahead_x + step_x[right]][ahead_y + step_y[right]];
                x = ahead_x + turns * step_x[right];
                y = ahead_y + turns * step_y[right];
                way = turns ? right : way;
            }
        } while (x != 1 || y != 1 || way != 0);
        assert_covered(outline, count);
    }
}

TEST(holes_reached_by_bridges_and_repeated_points_are_covered_exactly) {
    const Point2 frame[] = {{0, 0}, {9, 0}, {9, 0}, {9, 5}, {7, 3}, {7, 1}, {5, 1}, {5, 3}, {7, 3},
                            {9, 5}, {0, 5}, {0, 0}, {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}};
    for (uint32_t start = 0; start < COUNT_OF(frame); start++) {
        Point2 outline[COUNT_OF(frame)];
        for (uint32_t i = 0; i < COUNT_OF(frame); i++)
            outline[i] = frame[(start + i) % COUNT_OF(frame)];
        assert_covered(outline, COUNT_OF(frame));
    }
}

// In quadratic time either would take minutes.
TEST(huge_gears_and_spirals_are_covered_exactly) {
    enum { COUNT = 200000 };
    static Point2 outline[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        outline[i] = polar(i % 2 ? 1 : 0.5, (double)i / COUNT);
    assert_covered(outline, COUNT);
    for (uint32_t i = 0; i < COUNT / 2; i++) {
        double turns = 40.0 * i / COUNT;
        outline[i] = polar(1.5 + turns, turns);
        outline[COUNT - 1 - i] = polar(1 + turns, turns);
    }
    assert_covered(outline, COUNT);
}

TEST(a_tangle_still_gives_whole_triangles) {
    enum { COUNT = 3000 };
    static Point2 outline[COUNT];
    static uint32_t triangles[COUNT - 2][3];
    Random random = {2};
    for (uint32_t i = 0; i < COUNT; i++)
        outline[i] = (Point2){random_bits(&random) % 20, random_bits(&random) % 20};
    Ears ears = {0};
    assert_true(ears_triangulate(&ears, outline, COUNT, triangles[0]));
    ears_free(&ears);
    bool was_cut[COUNT] = {0};
    for (uint32_t i = 0; i < COUNT - 2; i++) {
        assert_false(was_cut[triangles[i][0]] || was_cut[triangles[i][1]] ||
                     was_cut[triangles[i][2]]);
        was_cut[triangles[i][1]] = true;
    }
}

// How far a built-in shape's normals are off, after a file that has no normals or shared vertices.
static double normal_error(const char *type, double scale) {
    Report report;
    report_init(&report);
    Scene *scene = scene_create(&report);
    Object *shape = object_create(scene, KIND_SHAPE, type);
    if (type_find_param(shape->type, "segments"))
        object_set_number(shape, "segments", strcmp(type, "torus") == 0 ? 192 : 24);
    Mesh made, *exact = &made;
    assert_true(mesh_of_shape(shape, &scene->arena, exact));
    FILE *file = fopen("a.stl", "w");
    for (size_t c = 0; c < 3 * (size_t)exact->triangle_count; c++) {
        Vec3 p = vec3_scale(position_at(exact, c), scale);
        fprintf(file, "%svertex %.9g %.9g %.9g\n", c % 3 ? "" : "facet\n", p.x, p.y, p.z);
    }
    fclose(file);
    Mesh read = view(load("a.stl", NULL));
    double worst = 0;
    for (size_t c = 0; c < 3 * (size_t)exact->triangle_count; c++) {
        Vec3 normal = exact->normals ? at_corner(exact, exact->normals, 3, c)
                                     : vec3_normalize(area_vector(exact, c / 3));
        worst = fmax(worst, vec3_length(vec3_sub(at_corner(&read, read.normals, 3, c), normal)));
    }
    scene_destroy(scene);
    report_free(&report);
    return worst;
}

TEST(curves_are_smoothed_and_edges_kept_at_any_scale) {
    const double scales[] = {1, 1e-12, 1e12};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        assert_near(normal_error("cylinder", scales[i]), 0, 1e-5);
        assert_near(normal_error("icosahedron", scales[i]), 0, 1e-5);
        assert_near(normal_error("torus", scales[i]), 0, 2e-3); // Faces are 0.03 off.
    }
}

TEST(a_sheet_with_a_front_and_a_back_has_normals_for_both) {
    Mesh mesh =
        view(load("a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\ns 1\nf 1 2 3 4\nf 4 3 2 1\n"));
    assert_int_equal(mesh.vertex_count, 8);
    assert_near(largest_tilt(&mesh), 0, 1e-3);
}

TEST(points_close_up_a_grid_whatever_strays_there_are) {
    enum { SIDE = 60 };
    static float points[SIDE * SIDE][3];
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        vec3_store(points[i], i % 500 ? vec3(0.25 * (i % SIDE), 0.25 * row, 0) : vec3(i, i, i));
    }
    assert_near(spacing_radius(points[0], COUNT_OF(points)), 0.25 * M_SQRT1_2, 1e-6);
    assert_near(spacing_radius((float[]){0, 0, 0, 0, 0, 10}, 2), 0.2, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_stars_are_covered_exactly),
        cmocka_unit_test(mazes_are_covered_exactly),
        cmocka_unit_test(holes_reached_by_bridges_and_repeated_points_are_covered_exactly),
        cmocka_unit_test(huge_gears_and_spirals_are_covered_exactly),
        cmocka_unit_test(a_tangle_still_gives_whole_triangles),
        cmocka_unit_test(curves_are_smoothed_and_edges_kept_at_any_scale),
        cmocka_unit_test(a_sheet_with_a_front_and_a_back_has_normals_for_both),
        cmocka_unit_test(points_close_up_a_grid_whatever_strays_there_are),
    };
    return cmocka_run_group_tests(tests, open_workbench, close_workbench);
}
