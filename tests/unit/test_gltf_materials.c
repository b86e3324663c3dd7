// glTF materials, against the defaults and channels that the specification and extensions give.
#include "check.h"
#include "formats/gltf/gltf.h"
#include "formats/gltf/variants.h"

typedef struct {
    Report report;
    Scene *scene;
    int warnings;
} Fixture;

static void count_warning(void *fixture, __attribute__((unused)) const char *message) {
    ((Fixture *)fixture)->warnings++;
}

static int set_up(void **state) {
    Fixture *fixture = *state = calloc(1, sizeof *fixture);
    if (!fixture)
        return 1;
    report_init(&fixture->report);
    fixture->report.on_warning = count_warning;
    fixture->report.user = fixture;
    fixture->scene = scene_create(&fixture->report);
    return !fixture->scene;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    scene_destroy(fixture->scene);
    report_free(&fixture->report);
    free(fixture);
    return 0;
}

// Reads a triangle of the material, whose JSON is written with single quotes. The reader does not
// decode images, so any bytes will do for one.
static Object *read_material(void **state, const char *material) {
    Scene *scene = ((Fixture *)*state)->scene;
    char text[4096];
    snprintf(text, sizeof text,
             "{'asset': {'version': '2.0'}, 'nodes': [{'mesh': 0}], 'materials': [{%s}],"
             "'meshes': [{'primitives': [{'material': 0, 'attributes':"
             "  {'POSITION': 0, 'TEXCOORD_0': 1, 'TEXCOORD_1': 1, 'TEXCOORD_2': 1}}]}],"
             "'accessors': [{'type': 'VEC3', 'componentType': 5126, 'count': 3},"
             "              {'type': 'VEC2', 'componentType': 5126, 'count': 3}],"
             "'textures': [{'source': 0}], 'images': [{'uri': 'data:image/png;base64,AAAA'}]}",
             material);
    for (char *c = text; (c = strchr(c, '\''));)
        *c = '"';
    Import import = {scene, NULL, "test.gltf", {text, strlen(text)}, scene->slots[SLOT_IMPORT]};
    bool ok = gltf_read(&import);
    variants_free(import.variants);
    import_free(&import);
    if (!ok)
        fail_msg("%s", scene->report->message);
    const ObjectList *materials = &scene->sections[SECTION_MATERIALS];
    return materials->items[materials->count - 1];
}

static Object *read_extension(void **state, const char *name, const char *properties) {
    char text[1024];
    snprintf(text, sizeof text, "'extensions': {'KHR_materials_%s': {%s}}", name, properties);
    return read_material(state, text);
}

#define MAP "{'index': 0}"

static void assert_map(const Object *material, const char *param, const char *channel,
                       double factor, double bias) {
    const Object *texture = object_link(material, param);
    if (!texture)
        fail_msg("%s has no texture", param);
    assert_string_equal(object_text(texture, "channel"), channel);
    assert_near(object_number(texture, "factor"), factor, 1e-9);
    assert_near(object_number(texture, "bias"), bias, 1e-9);
}

static void assert_value(const Object *material, const char *param, double value) {
    assert_null(object_link(material, param));
    assert_near(object_number(material, param), value, 1e-9);
}

TEST(an_empty_material_is_rough_white_single_sided_metal) {
    Object *material = read_material(state, "");
    assert_value(material, "color", 1);
    assert_value(material, "metallic", 1);
    assert_value(material, "roughness", 1);
    assert_value(material, "emission", 0);
    assert_value(material, "hide_back", true);
    assert_string_equal(object_text(material, "sides"), "front");

    material = read_material(state, "'doubleSided': true");
    assert_value(material, "hide_back", false);
    assert_int_equal(object_word(material, "sides"), 0);
}

TEST(core_textures_use_their_channels_and_factors) {
    Object *material = read_material(
        state, "'pbrMetallicRoughness': {'baseColorFactor': [0.1, 0.2, 0.3, 0.4],"
               "  'baseColorTexture': " MAP ", 'metallicRoughnessTexture': " MAP ","
               "  'metallicFactor': 0.5, 'roughnessFactor': 0.6},"
               "'alphaMode': 'BLEND', 'normalTexture': {'index': 0, 'scale': 0.7},"
               "'emissiveFactor': [0.8, 0, 0], 'emissiveTexture': " MAP ","
               "'extensions': {'KHR_materials_emissive_strength': {'emissiveStrength': 9}}");
    assert_map(material, "color", "rgb", 0.1, 0);
    assert_map(material, "alpha", "a", 0.4, 0);
    assert_map(material, "metallic", "b", 0.5, 0);
    assert_map(material, "roughness", "g", 0.6, 0);
    assert_map(material, "emission", "rgb", 0.8, 0);
    assert_value(material, "emission_strength", 9);
    assert_value(material, "normal_strength", 0.7);
    assert_ptr_equal(object_array(object_link(material, "normal"), "data").data,
                     object_array(object_link(material, "color"), "data").data);
}

TEST(a_texture_with_a_factor_of_zero_is_left_out) {
    assert_value(read_material(state, "'emissiveTexture': " MAP), "emission", 0);
}

TEST(alpha_counts_only_in_the_modes_that_use_it) {
#define FAINT "'pbrMetallicRoughness': {'baseColorFactor': [1, 1, 1, 0.25]}, "
    assert_value(read_material(state, FAINT "'alphaMode': 'OPAQUE'"), "alpha", 1);
    Object *material = read_material(state, FAINT "'alphaMode': 'BLEND', 'alphaCutoff': 0.1");
    assert_value(material, "alpha", 0.25);
    assert_false(object_has(material, "alpha_cutoff"));
    material = read_material(state, FAINT "'alphaMode': 'MASK'");
    assert_value(material, "alpha_cutoff", 0.5);
}

TEST(extension_textures_use_their_channels_and_factors) {
    static const struct {
        const char *extension, *needs, *name, *param, *channel;
    } cases[] = {
        {"clearcoat", "", "clearcoat", "coat", "r"},
        {"clearcoat", "'clearcoatFactor': 1,", "clearcoatRoughness", "coat_roughness", "g"},
        {"diffuse_transmission", "", "diffuseTransmission", "diffuse_transmission", "a"},
        {"diffuse_transmission", "'diffuseTransmissionFactor': 1,", "diffuseTransmissionColor",
         "diffuse_transmission_color", "rgb"},
        {"iridescence", "", "iridescence", "iridescence", "r"},
        {"sheen", "", "sheenColor", "sheen_color", "rgb"},
        {"sheen", "'sheenColorFactor': [1, 1, 1],", "sheenRoughness", "sheen_roughness", "a"},
        {"specular", "", "specular", "specular", "a"},
        {"specular", "", "specularColor", "specular_color", "rgb"},
        {"transmission", "", "transmission", "transmission", "r"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char properties[256];
        snprintf(properties, sizeof properties, "%s '%sFactor': %s, '%sTexture': " MAP,
                 cases[i].needs, cases[i].name, cases[i].channel[1] ? "[0.3, 0, 0]" : "0.3",
                 cases[i].name);
        assert_map(read_extension(state, cases[i].extension, properties), cases[i].param,
                   cases[i].channel, 0.3, 0);
    }
}

TEST(film_thickness_runs_from_the_minimum_to_the_maximum) {
    Object *material = read_extension(state, "iridescence", "'iridescenceFactor': 1");
    assert_value(material, "iridescence_thickness", 400);
    assert_value(material, "iridescence_ior", 1.3);
    material = read_extension(state, "iridescence",
                              "'iridescenceFactor': 1, 'iridescenceThicknessMaximum': 700,"
                              "'iridescenceThicknessTexture': " MAP);
    assert_map(material, "iridescence_thickness", "g", 600, 100);
}

TEST(a_coat_normal_map_is_scaled_about_the_flat_normal) {
    Object *material = read_extension(
        state, "clearcoat",
        "'clearcoatFactor': 1, 'clearcoatNormalTexture': {'index': 0, 'scale': 0.2}");
    const Object *map = object_link(material, "coat_normal");
    Vec3 texel = vec3_add(vec3_mul(vec3(1, 0.5, 0.75), object_vec3(map, "factor")),
                          object_vec3(map, "bias"));
    assert_near(2 * texel.x - 1, 0.2, 1e-9);
    assert_near(2 * texel.y - 1, 0, 1e-9);
    assert_near(texel.z, 0.75, 1e-9);
}

TEST(anisotropy_turns_by_radians) {
    Object *material = read_extension(
        state, "anisotropy",
        "'anisotropyStrength': 0.6, 'anisotropyRotation': 1, 'anisotropyTexture': " MAP);
    assert_value(material, "anisotropy", 0.6);
    assert_value(material, "anisotropy_rotation", 180 / M_PI);
    assert_non_null(object_link(material, "anisotropy_map"));
}

TEST(only_a_thickness_makes_a_solid) {
#define TINT "'attenuationColor': [0.5, 1, 1], 'attenuationDistance': 3"
    Object *material = read_extension(state, "volume", TINT);
    assert_value(material, "thin", true);
    assert_value(material, "absorption_color", 1);
    material = read_extension(state, "volume", "'thicknessFactor': 0.1, " TINT);
    assert_value(material, "thin", false);
    assert_value(material, "hide_back", false);
    assert_value(material, "absorption_color", 0.5);
    assert_value(material, "absorption_distance", 3);
    material =
        read_extension(state, "volume", "'thicknessFactor': 1, 'attenuationColor': [0, 0, 0]");
    assert_value(material, "absorption_color", 1); // The distance is infinite by default.
}

TEST(an_index_of_zero_is_the_highest_there_is) {
    assert_value(read_extension(state, "ior", "'ior': 2.4"), "ior", 2.4);
    assert_value(read_extension(state, "ior", "'ior': 0"), "ior", 1000);
}

TEST(specular_glossiness_keeps_its_reflectance_and_roughness) {
    Object *material = read_extension(state, "pbrSpecularGlossiness",
                                      "'diffuseFactor': [0.7, 0, 0, 1], 'glossinessFactor': 0.8,"
                                      "'specularFactor': [0.5, 0, 0]");
    double ior = object_number(material, "ior");
    assert_near(pow((ior - 1) / (ior + 1), 2) * object_number(material, "specular_color"), 0.5,
                1e-9);
    assert_value(material, "color", 0.7);
    assert_value(material, "metallic", 0);
    assert_value(material, "roughness", 0.2);
    material = read_extension(state, "pbrSpecularGlossiness",
                              "'glossinessFactor': 0.8, 'specularGlossinessTexture': " MAP);
    assert_map(material, "roughness", "a", -0.8, 1);
}

TEST(unlit_ignores_all_but_colour_and_alpha) {
    Object *material = read_material(
        state, "'emissiveFactor': [1, 1, 1], 'extensions': {'KHR_materials_unlit': {}}");
    assert_value(material, "unlit", true);
    assert_value(material, "emission", 0);
}

TEST(the_normal_map_gets_the_first_set_of_coordinates) {
    Object *material = read_material(state, "'pbrMetallicRoughness': {'baseColorTexture': " MAP "},"
                                            "'normalTexture': {'index': 0, 'texCoord': 2}");
    assert_string_equal(object_text(object_link(material, "normal"), "mapping"), "uv");
    assert_string_equal(object_text(object_link(material, "color"), "mapping"), "uv2");
}

TEST(factors_are_clamped_with_a_warning_unless_only_rounding_is_off) {
    const Fixture *fixture = *state;
    assert_value(read_material(state, "'pbrMetallicRoughness': {'roughnessFactor': 1.0000001}"),
                 "roughness", 1);
    assert_int_equal(fixture->warnings, 0);
    assert_value(read_material(state, "'pbrMetallicRoughness': {'roughnessFactor': 3}"),
                 "roughness", 1);
    assert_int_equal(fixture->warnings, 1);
}

#define WITH_SCENE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_SCENE(an_empty_material_is_rough_white_single_sided_metal),
        WITH_SCENE(core_textures_use_their_channels_and_factors),
        WITH_SCENE(a_texture_with_a_factor_of_zero_is_left_out),
        WITH_SCENE(alpha_counts_only_in_the_modes_that_use_it),
        WITH_SCENE(extension_textures_use_their_channels_and_factors),
        WITH_SCENE(film_thickness_runs_from_the_minimum_to_the_maximum),
        WITH_SCENE(a_coat_normal_map_is_scaled_about_the_flat_normal),
        WITH_SCENE(anisotropy_turns_by_radians),
        WITH_SCENE(only_a_thickness_makes_a_solid),
        WITH_SCENE(an_index_of_zero_is_the_highest_there_is),
        WITH_SCENE(specular_glossiness_keeps_its_reflectance_and_roughness),
        WITH_SCENE(unlit_ignores_all_but_colour_and_alpha),
        WITH_SCENE(the_normal_map_gets_the_first_set_of_coordinates),
        WITH_SCENE(factors_are_clamped_with_a_warning_unless_only_rounding_is_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
