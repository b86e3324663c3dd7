// Generated tangents, against surfaces whose direction of u is known.
#include "models.h"

static float *tangents_of(const Mesh *mesh) {
    float *tangents = arena_alloc(&bench.scene->arena, mesh->triangle_count, sizeof(float[3][4]));
    assert_true(mesh_make_tangents(mesh, mesh->uvs, tangents));
    return tangents;
}

TEST(tangents_run_east_on_a_sphere) {
    Mesh mesh = view(object_create(fresh_scene(), KIND_SHAPE, "sphere"));
    const float *tangents = tangents_of(&mesh);
    for (size_t c = 0; c < 3 * (size_t)mesh.triangle_count; c++) {
        Vec3 p = position_at(&mesh, c), east = vec3_normalize(vec3(p.z, 0, -p.x));
        double u = at_corner(&mesh, mesh.uvs, 2, c).x;
        // A single face is 0.016 off, and the seam has faces on only one side.
        if (fabs(p.y) < 0.9)
            assert_vec3(vec3_load(&tangents[4 * c]), east.x, 0, east.z,
                        u == 0 || u == 1 ? 0.02 : 1e-3);
        assert_near(vec3_dot(vec3_load(&tangents[4 * c]), p), 0, 1e-6);
        assert_near(tangents[4 * c + 3], 1, 0);
    }
}

// Opposite quarters have the same handedness and meet at the middle, but share no edge.
TEST(a_picture_mirrored_both_ways_keeps_four_frames) {
    load("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv -1 0 0\nv 0 -1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
                  "f 1/1 2/2 3/3\nf 1/1 3/3 4/2\nf 1/1 4/2 5/3\nf 1/1 5/3 2/2\n");
    Mesh mesh = view(shape_at(0));
    const float *tangents = tangents_of(&mesh);
    const double along_x[] = {1, -1, -1, 1}, signs[] = {1, -1, 1, -1};
    for (size_t c = 0; c < 12; c++) {
        assert_vec3(vec3_load(&tangents[4 * c]), along_x[c / 3], 0, 0, 1e-6);
        assert_near(tangents[4 * c + 3], signs[c / 3], 0);
    }
}

// Without indices, so the shared corners must be found by their values.
TEST(faces_count_by_their_angle_at_the_vertex) {
    const float positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, -1, 1, 0};
    const float uvs[] = {0, 0, 1, 0, 0,  1,
                         0, 0, 0, 1, -1, 0}; // In the second, u runs along (1, -1).
    fresh_scene();
    Mesh mesh = {.positions = positions, .uvs = uvs, .vertex_count = 6, .triangle_count = 2};
    const float *tangents = tangents_of(&mesh);
    Vec3 mean = vec3_normalize(vec3(90 + 45 * M_SQRT1_2, -45 * M_SQRT1_2, 0));
    assert_vec3(vec3_load(&tangents[0]), mean.x, mean.y, 0, 1e-6);
    assert_vec3(vec3_load(&tangents[12]), mean.x, mean.y, 0, 1e-6);
}

TEST(collapsed_uvs_borrow_a_neighbours_tangent_or_get_any) {
    Mesh mesh = view(load("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nvt 0 0\nvt 0 -1\nvt 1 0\n"
                                   "f 1/1 2/2 3/3\nf 2/2 4/2 3/3\n"));
    const float *tangents = tangents_of(&mesh);
    assert_vec3(vec3_load(&tangents[12]), 0, 1, 0, 1e-6);
    assert_near(vec3_length(vec3_load(&tangents[16])), 1, 1e-6);
    assert_near(tangents[18], 0, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tangents_run_east_on_a_sphere),
        cmocka_unit_test(a_picture_mirrored_both_ways_keeps_four_frames),
        cmocka_unit_test(faces_count_by_their_angle_at_the_vertex),
        cmocka_unit_test(collapsed_uvs_borrow_a_neighbours_tangent_or_get_any),
    };
    return cmocka_run_group_tests(tests, open_workbench, close_workbench);
}
