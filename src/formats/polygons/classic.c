#include "formats/polygons/classic.h"

#include <string.h>

#include "compile/geometry/mesh.h"
#include "formats/survey.h"

ClassicMaterial classic_default(void) {
    return (ClassicMaterial){.finish = FINISH_GLOSSY,
                             .color = vec3(0.6, 0.6, 0.6),
                             .filter = vec3(1, 1, 1),
                             .shininess = 32,
                             .ior = 1,
                             .opacity = 1,
                             .roughness = -1,
                             .specular_level = -1,
                             .bump_strength = 1};
}

static bool same_picture(const Object *a, const Object *b) {
    const char *first = object_text(a, "path"), *second = object_text(b, "path");
    return first && second ? strcmp(first, second) == 0
                           : object_array(a, "data").data == object_array(b, "data").data;
}

// Setting parameters.

static Vec3 grey(double level) {
    return vec3(level, level, level);
}

static Vec3 clamp_color(Vec3 color, double high) {
    return vec3(clamp(color.x, 0, high), clamp(color.y, 0, high), clamp(color.z, 0, high));
}

// Beside a map, black means that the exporter left the value out.
static void set_input(Object *material, const char *name, Vec3 value, Object *map) {
    const Param *param = object_param(material, name);
    if (!param)
        return;
    value = clamp_color(value, param->high);
    if (!map) {
        object_set_numbers(material, name, value.axis, (size_t)param_number_count(param));
        return;
    }
    if (vec3_largest(value) > 0) {
        object_set_vec3(map, "factor", vec3_mul(object_vec3(map, "factor"), value));
        object_set_vec3(map, "bias", vec3_mul(object_vec3(map, "bias"), value));
    }
    object_set_object(material, name, map);
}

// Matches the peaks of Phong's and Beckmann's lobes: alpha^2 = 2 / (shininess + 2) (Walter et al.
// 2007). The top of the range that programs offer is a perfect polish.
static double roughness_of(const ClassicMaterial *classic, double polished_from) {
    if (classic->roughness >= 0)
        return classic->roughness;
    return classic->shininess >= polished_from ? 0
                                               : pow(2 / (fmax(classic->shininess, 0) + 2), 0.25);
}

static void set_roughness(Object *material, const ClassicMaterial *classic, double polished_from) {
    Object *map = classic->maps[MAP_ROUGHNESS];
    set_input(material, "roughness", grey(map ? 1 : roughness_of(classic, polished_from)), map);
}

static void set_color(Object *material, const ClassicMaterial *classic) {
    Object *map = classic->maps[MAP_COLOR];
    if (!map && classic->has_vertex_colors && material)
        map = object_create(material->scene, KIND_TEXTURE, "vertex_color");
    set_input(material, "color", classic->color, map);
}

// Choosing the material.

// Exporters disagree on whether a grey filter is what passes or what is stopped, so only its hue
// is taken. An index of 1 is their default, not a wish for invisible glass.
static Object *make_glass(Scene *scene, const ClassicMaterial *classic) {
    const double polished_from = 100;
    Object *material = object_create(scene, KIND_MATERIAL, "glass");
    double peak = vec3_largest(classic->filter);
    set_input(material, "color", peak > 0 ? vec3_scale(classic->filter, 1 / peak) : grey(1),
              classic->maps[MAP_COLOR]);
    if (classic->ior > 1)
        set_input(material, "ior", grey(classic->ior), NULL);
    else
        object_set_number(material, "thin", 1);
    set_roughness(material, classic, polished_from);
    return material;
}

enum { MIRROR_POLISHED_FROM = 900 };

static Object *make_metal(Scene *scene, const ClassicMaterial *classic) {
    Object *material = object_create(scene, KIND_MATERIAL, "metal");
    set_input(material, "color", classic->specular, classic->maps[MAP_SPECULAR]);
    set_roughness(material, classic, MIRROR_POLISHED_FROM);
    return material;
}

// Roughness and an index of refraction show only in a highlight.
static bool is_physical(const ClassicMaterial *classic) {
    bool has_roughness = classic->roughness >= 0 || classic->maps[MAP_ROUGHNESS];
    return (has_roughness && classic->specular_level != 0) || classic->metallic > 0 ||
           classic->sheen > 0 || classic->coat > 0 || classic->transmission > 0 ||
           classic->maps[MAP_METALLIC] || classic->maps[MAP_SHEEN];
}

static bool has_highlight(const ClassicMaterial *classic) {
    if (classic->specular_level >= 0)
        return classic->specular_level > 0;
    return classic->finish != FINISH_MATTE && (classic->shininess > 0 || classic->roughness >= 0) &&
           (vec3_largest(classic->specular) > 0 || classic->maps[MAP_SPECULAR]);
}

static bool is_pane(const ClassicMaterial *classic) {
    return classic->finish == FINISH_PANE && classic->opacity < 1 && !classic->maps[MAP_OPACITY];
}

static const double usual_highlight = 0.5;

// `specular` dims the reflection at all angles but stops at 1, so the colour carries what is more.
static void set_specular_level(Object *material, const ClassicMaterial *classic) {
    double scale = fmin(classic->specular_level, 1) / usual_highlight;
    Object *map = scale > 0 ? classic->maps[MAP_SPECULAR] : NULL;
    double excess = fmax(scale * (map ? survey_texture(map).peak : 1), 1);
    set_input(material, "specular_color", grey(excess), NULL);
    if (map) {
        object_set_vec3(map, "factor", vec3_scale(object_vec3(map, "factor"), scale / excess));
        object_set_object(material, "specular", map);
    } else {
        set_input(material, "specular", grey(scale / excess), NULL);
    }
}

static void set_highlight(Object *material, const ClassicMaterial *classic) {
    const double usual_reflectance = 0.04;
    bool is_mirror = classic->finish == FINISH_MIRROR;
    if (classic->specular_level >= 0)
        set_specular_level(material, classic);
    else if (has_highlight(classic))
        set_input(material, "specular_color",
                  vec3_scale(clamp_color(classic->specular, 1),
                             1 / (is_mirror ? usual_reflectance : usual_highlight)),
                  classic->maps[MAP_SPECULAR]);
    if (classic->ior > 1 && !is_mirror)
        set_input(material, "ior", grey(classic->ior), NULL);
    set_roughness(material, classic, is_mirror ? MIRROR_POLISHED_FROM : INFINITY);
}

static Object *make_principled(Scene *scene, const ClassicMaterial *classic) {
    Object *material = object_create(scene, KIND_MATERIAL, "principled");
    set_color(material, classic);
    set_highlight(material, classic);
    set_input(material, "metallic", grey(classic->metallic), classic->maps[MAP_METALLIC]);
    set_input(material, "sheen_color", grey(classic->sheen), classic->maps[MAP_SHEEN]);
    set_input(material, "coat", grey(classic->coat), NULL);
    set_input(material, "coat_roughness", grey(classic->coat_roughness), NULL);
    set_input(material, "anisotropy", grey(classic->anisotropy), NULL);
    object_set_number(material, "anisotropy_rotation", 360 * fmod(classic->anisotropy_turns, 1));
    double transmission = is_pane(classic) ? 1 - classic->opacity : classic->transmission;
    if (transmission > 0) {
        set_input(material, "transmission", grey(transmission), NULL);
        object_set_number(material, "thin", 1);
    }
    return material;
}

static Object *make_opaque(Scene *scene, const ClassicMaterial *classic) {
    const double negligible_share = 0.1;
    if (is_physical(classic) || is_pane(classic))
        return make_principled(scene, classic);
    if (classic->finish == FINISH_MIRROR && !classic->maps[MAP_COLOR] &&
        vec3_largest(classic->color) < negligible_share * vec3_largest(classic->specular))
        return make_metal(scene, classic);
    if (has_highlight(classic))
        return make_principled(scene, classic);
    Object *material = object_create(scene, KIND_MATERIAL, "diffuse");
    set_color(material, classic);
    return material;
}

// What every material takes.

// A texture that reads the alpha of the same picture, laid out in the same way.
static Object *alpha_of(const Object *color) {
    static const char *const texts[] = {"path", "filter", "wrap", "wrap_v", "mapping"};
    static const char *const numbers[] = {"scale", "rotate", "offset"};
    Object *alpha = object_create(color->scene, KIND_TEXTURE, "image");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (object_has(color, texts[i]))
            object_set_text(alpha, texts[i], object_text(color, texts[i]));
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        double values[12];
        if (object_has(color, numbers[i]))
            object_set_numbers(alpha, numbers[i], values,
                               (size_t)object_numbers(color, numbers[i], values));
    }
    if (object_has(color, "transform"))
        object_set_transform(alpha, "transform", object_transform(color, "transform"));
    if (object_has(color, "data"))
        object_share_array(alpha, "data", object_array(color, "data"));
    return object_set_text(alpha, "channel", "a") ? alpha : NULL;
}

static void set_opacity(Object *material, const ClassicMaterial *classic) {
    Object *map = classic->maps[MAP_OPACITY], *color = classic->maps[MAP_COLOR];
    if (map && !object_has(map, "channel") &&
        ((color && same_picture(map, color)) || survey_texture(map).has_holes))
        object_set_text(map, "channel", "a");
    bool is_clear = classic->finish == FINISH_GLASS || is_pane(classic);
    double opacity = is_clear && !map ? 1 : classic->opacity;
    if (!map && color && opacity > 0 && classic->finish != FINISH_GLASS && survey_is_cut_out(color))
        map = alpha_of(color);
    if (map || opacity < 1)
        set_input(material, "alpha", grey(opacity), map);
}

static void set_relief(Object *material, const ClassicMaterial *classic, double model_size) {
    const double height_share = 0.001, strongest = 1000; // The formats give bumps no unit.
    double strength = clamp(classic->bump_strength, -strongest, strongest);
    Object *normal = classic->maps[MAP_NORMAL], *bump = classic->maps[MAP_BUMP];
    if (!normal && bump && survey_texture(bump).holds_normals)
        normal = bump;
    if (normal) {
        object_set_object(material, "normal", normal);
        object_set_number(material, "normal_strength", strength);
    } else if (bump) {
        object_set_object(material, "bump", bump);
        object_set_number(material, "bump_height", strength * height_share * model_size);
    }
}

Object *classic_make_material(Scene *scene, const ClassicMaterial *classic, double model_size) {
    Object *material =
        classic->finish == FINISH_GLASS ? make_glass(scene, classic) : make_opaque(scene, classic);
    if (vec3_largest(classic->emission) > 0 || classic->maps[MAP_EMISSION])
        set_input(material, "emission", classic->emission, classic->maps[MAP_EMISSION]);
    set_opacity(material, classic);
    set_relief(material, classic, model_size);
    return report_ok(scene->report) ? material : NULL;
}

static bool is_inside(Box box, Vec3 point) {
    return point.x >= box.low.x && point.y >= box.low.y && point.z >= box.low.z &&
           point.x <= box.high.x && point.y <= box.high.y && point.z <= box.high.z;
}

static bool lines_the_bounds(const Mesh *mesh, Box bounds) {
    const double gap_share = 0.02;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        Vec3 p[3];
        for (int k = 0; k < 3; k++)
            p[k] = vec3_add(mesh->offset,
                            vec3_load(&mesh->positions[3 * (size_t)mesh_index(mesh, t, k)]));
        Vec3 middle = vec3_scale(vec3_add(p[0], vec3_add(p[1], p[2])), 1.0 / 3);
        Vec3 normal = vec3_normalize(vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0])));
        Vec3 step = vec3_scale(normal, gap_share * vec3_length(box_size(bounds)));
        if (!is_inside(bounds, vec3_add(middle, step)) || is_inside(bounds, vec3_sub(middle, step)))
            return false;
    }
    return true;
}

bool classic_choose_sides(Object *material, const Object *shape, Box model_bounds) {
    const char *so_far = object_text(material, "sides");
    if (!object_has(material, "emission") || (so_far && strcmp(so_far, "both") == 0))
        return true;
    Arena arena = {0};
    Mesh mesh;
    bool ok = mesh_of_shape(shape, &arena, &mesh) &&
              object_set_text(material, "sides",
                              lines_the_bounds(&mesh, model_bounds) ? "front" : "both");
    arena_free(&arena);
    return ok;
}
