// PLY in each of its encodings and types.
#include "formats/ply/ply.h"
#include "models.h"

typedef struct {
    const char *name;
    size_t size;
    bool is_float;
} Type;

static const Type types[] = {{"char", 1},         {"uchar", 1},        {"int8", 1},
                             {"uint8", 1},        {"short", 2},        {"ushort", 2},
                             {"int16", 2},        {"uint16", 2},       {"int", 4},
                             {"uint", 4},         {"int32", 4},        {"uint32", 4},
                             {"int64", 8},        {"float", 4, true},  {"float32", 4, true},
                             {"double", 8, true}, {"float64", 8, true}};
static const char *const encodings[] = {"ascii", "binary_little_endian", "binary_big_endian"};

static void write_row(FILE *file, int encoding, Type type, const double *values, size_t count,
                      bool is_list) {
    if (is_list)
        fprintf(file, encoding ? "%c" : "%d ", (int)count);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = (uint64_t)(int64_t)values[i];
        if (type.is_float)
            bits = type.size == 8 ? (union {
                                        double value;
                                        uint64_t bits;
                                    }){values[i]}
                                        .bits
                                  : (union {
                                        float value;
                                        uint32_t bits;
                                    }){(float)values[i]}
                                        .bits;
        for (size_t b = 0; encoding && b < type.size; b++)
            fputc((int)(bits >> 8 * (encoding == 1 ? b : type.size - 1 - b) & 255), file);
        if (!encoding)
            fprintf(file, "%.17g ", values[i]);
    }
    if (!encoding)
        fputc('\n', file);
}

// A dart of area 40 as a concave quad, between two triangles of 50 and 5.
static void write_dart(int encoding, Type type, double shift, const char *line_end) {
    FILE *file = fopen("a.ply", "wb");
    const char *lines[] = {"ply",
                           "format %s 1.0",
                           "comment by hand",
                           "element extra 2",
                           "property list uchar %s stuff",
                           "element vertex 5",
                           "property %s x",
                           "property %s quality",
                           "property %s y",
                           "property %s z",
                           "element face 3",
                           "property list uchar %s vertex_index",
                           "end_header"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *gap = strstr(lines[i], "%s");
        fprintf(file, "%.*s%s%s%s", gap ? (int)(gap - lines[i]) : 99, lines[i],
                !gap     ? ""
                : i == 1 ? encodings[encoding]
                         : type.name,
                gap ? gap + 2 : "", line_end);
    }
    const double stuff[10] = {0}, points[][2] = {{0, 0}, {10, 0}, {4, 4}, {0, 10}, {0, 1}};
    write_row(file, encoding, type, stuff, 10, true); // Its length is a line feed.
    write_row(file, encoding, type, stuff, 0, true);
    for (size_t i = 0; i < COUNT_OF(points); i++)
        write_row(file, encoding, type, (double[]){points[i][0] + shift, 99, points[i][1], 0}, 4,
                  false);
    write_row(file, encoding, type, (double[]){0, 1, 3}, 3, true);
    write_row(file, encoding, type, (double[]){1, 2, 3, 0}, 4, true);
    write_row(file, encoding, type, (double[]){0, 1, 4}, 3, true);
    fclose(file);
}

TEST(every_type_in_every_encoding_gives_the_same_mesh) {
    const char *line_ends[] = {"\n", "\r\n", "\r"};
    for (int encoding = 0; encoding < 3; encoding++) {
        for (size_t i = 0; i < COUNT_OF(types); i++) {
            double shift = types[i].name[0] == 'u' ? 200 : -100;
            write_dart(encoding, types[i], shift, line_ends[i % 3]);
            Mesh mesh = view(load("a.ply", NULL));
            assert_near(area_of(&mesh), 95, 0);
            assert_vec3(vec3_add(mesh.offset, position_at(&mesh, 0)), shift, 0, 0, 0);
            assert_string_equal(bench.warnings, "");
        }
    }
}

TEST(survey_coordinates_keep_their_precision) {
    for (int encoding = 0; encoding < 3; encoding++) {
        write_dart(encoding, (Type){encoding ? "double" : "float", 8, true}, 5000000.001, "\n");
        Mesh mesh = view(load("a.ply", NULL));
        assert_near(mesh.offset.x + position_at(&mesh, 0).x, 5000000.001, 1e-6);
    }
}

#define HEAD "ply\nformat ascii 1.0\n"
#define XYZ(count)                                                                                 \
    "element vertex " #count "\nproperty float x\nproperty float y\nproperty float z\n"
#define FACES(count) "element face " #count "\nproperty list uchar int vertex_indices\n"
#define RGB(type) "property " type " red\nproperty " type " green\nproperty " type " blue\n"
#define POINTS "end_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n"

TEST(uvs_go_by_several_names) {
    const char *names[][2] = {
        {"u", "v"}, {"s", "t"}, {"texture_u", "texture_v"}, {"texture_s", "texture_t"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char text[512];
        snprintf(text, sizeof text,
                 HEAD XYZ(3) "property float %s\nproperty float %s\n" FACES(
                     1) "end_header\n0 0 0 0.25 0.5\n1 0 0 0 0\n0 1 0 0 0\n3 0 1 2",
                 names[i][0], names[i][1]);
        Mesh mesh = view(load("a.PLY", text));
        assert_vec3(at_corner(&mesh, mesh.uvs, 2, 0), 0.25, 0.5, 0, 0);
    }
}

TEST(a_cloud_has_srgb_colors_in_any_range_and_loses_its_misses) {
    const char *files[] = {
        HEAD XYZ(3) RGB("uchar") "end_header\nnan nan nan 0 0 0\n0 0 0 255 102 0\n1 0 0 0 0 0\n",
        HEAD XYZ(2) RGB("ushort") "end_header\n0 0 0 65535 26214 0\n1 0 0 0 0 0\n",
        HEAD XYZ(2) RGB("float") FACES(0) "end_header\n0 0 0 1 0.4 0\n1 0 0 0 0 0\n",
        HEAD XYZ(2) RGB("float") "end_header\n0 0 0 255 102 0\n1 0 0 0 0 0\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Object *cloud = load("a.ply", files[i]);
        assert_int_equal(object_array(cloud, "centers").count, 2);
        assert_int_equal(object_array(cloud, "colors").count, 2);
        assert_vec3(vec3_load(object_array(cloud, "colors").data), 1, 0.132868, 0, 1e-5);
    }
}

TEST(faces_may_bring_colors_uvs_and_textures) {
    put("one.png", "");
    put("two b.png", "");
    load("a.ply",
         HEAD "comment TextureFile one.png\ncomment TextureFile two b.png\n" XYZ(4)
             FACES(2) "property list uchar float texcoord\nproperty int texnumber\n" RGB("uchar")
                 POINTS "3 0 1 2 6 0 0 1 0 1 1 0 255 0 0\n3 0 2 3 6 0.5 0.25 1 1 0 1 1 0 0 255\n");
    Mesh second = view(shape_at(1));
    assert_vec3(at_corner(&second, second.uvs, 2, 0), 0.5, 0.25, 0, 0);
    assert_vec3(at_corner(&second, second.colors, 3, 1), 0, 0, 1, 0);
    assert_string_equal(
        object_text(object_link(object_link(shape_at(1), "material"), "color"), "path"),
        "two b.png");
}

TEST(strips_keep_one_winding_and_restart) {
    Mesh mesh = view(load(
        "a.ply", HEAD XYZ(4) "element tristrips 1\nproperty list int int vertex_indices\n" POINTS
                             "8 0 1 3 2 -1 0 1 2\n"));
    assert_int_equal(mesh.triangle_count, 3);
    for (size_t i = 0; i < 3; i++)
        assert_vec3(area_vector(&mesh, i), 0, 0, 0.5, 0);
}

TEST(normals_are_made_for_a_model_but_not_for_a_scene_that_names_the_file) {
    char text[] = HEAD XYZ(3) "property float nx\nproperty float ny\nproperty float nz\n" FACES(
        1) "end_header\n0 0 0 0 0 0\n1 0 0 0 0 0\n0 1 0 0 0 0\n3 0 1 2\n";
    Mesh mesh = view(load("a.ply", text));
    assert_near(largest_tilt(&mesh), 0, 1e-3);
    Object *bare = ply_read_mesh(&(Import){fresh_scene()}, "a.ply", (Bytes){text, strlen(text)});
    assert_int_equal(view(bare).triangle_count, 1);
    assert_false(object_has(bare, "normals") || object_has(bare, "material"));
}

TEST(faults_are_named_with_their_line) {
    const char *faults[][2] = {
        {"solid\n", "a.ply:1: a PLY file starts with 'ply'"},
        {"ply\nformat binary 1.0\n", "a.ply:2: the format must be"},
        {HEAD "element vertex 1\nproperty real x\n", "a.ply:4: 'real' is not a PLY type"},
        {HEAD XYZ(4), "no 'end_header'"},
        {HEAD XYZ(2000000000) POINTS,
         "a.ply:7: the file is too short for its 2000000000 'vertex' rows"},
        {HEAD XYZ(4) FACES(1) POINTS "3 0 1 4\n",
         "a.ply:14: a face uses vertex 4, but there are 4"},
        {HEAD XYZ(4) FACES(1) POINTS "3 0 1 -1\n", "a.ply:14: a face uses vertex -1"},
        {HEAD XYZ(4) FACES(2) POINTS "3 0 1 2\n", "cut short"},
        {HEAD XYZ(5) FACES(1) POINTS "3 0 1 2\n3 0 2 3\n",
         "a.ply:14: the line has more numbers than a 'vertex' row"},
        {HEAD XYZ(3) FACES(1) "end_header\n0 0 0\n1 inf 0\n0 1 0\n3 0 1 2\n",
         "vertex 2 of 3 is not a finite point"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_load_fails("a.ply", faults[i][0], faults[i][1]);
}

TEST(bare_binary_rows_are_read_and_checked_too) {
    for (int last = 2; last <= 3; last++) {
        FILE *file = fopen("a.ply", "wb");
        fputs("ply\nformat binary_little_endian 1.0\n" XYZ(3) FACES(1) "end_header\n", file);
        write_row(file, 1, (Type){"float", 4, true}, (double[]){0, 0, 0, 2, 0, 0, 0, 0, 3}, 9,
                  false);
        write_row(file, 1, (Type){"int", 4}, (double[]){0, 1, last}, 3, true);
        fclose(file);
        if (last == 2) {
            Mesh mesh = view(load("a.ply", NULL));
            assert_vec3(area_vector(&mesh, 0), 0, -3, 0, 0);
        }
    }
    assert_load_fails("a.ply", NULL, "a.ply: a face uses vertex 3");
}

TEST(a_binary_file_cut_anywhere_is_refused) {
    write_dart(1, (Type){"int", 4}, 0, "\n");
    Bytes whole;
    assert_true(file_read("a.ply", NOWHERE, &whole, fresh_scene()->report));
    for (size_t size = 0; size < whole.size; size++) {
        put_bytes("a.ply", whole.data, size);
        assert_load_fails("a.ply", NULL, "a.ply");
    }
    free(whole.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_in_every_encoding_gives_the_same_mesh),
        cmocka_unit_test(survey_coordinates_keep_their_precision),
        cmocka_unit_test(uvs_go_by_several_names),
        cmocka_unit_test(a_cloud_has_srgb_colors_in_any_range_and_loses_its_misses),
        cmocka_unit_test(faces_may_bring_colors_uvs_and_textures),
        cmocka_unit_test(strips_keep_one_winding_and_restart),
        cmocka_unit_test(normals_are_made_for_a_model_but_not_for_a_scene_that_names_the_file),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(bare_binary_rows_are_read_and_checked_too),
        cmocka_unit_test(a_binary_file_cut_anywhere_is_refused),
    };
    return cmocka_run_group_tests(tests, open_workbench, close_workbench);
}
