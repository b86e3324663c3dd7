// KHR_lights_punctual. Candela and lux carry over as they are.
#include "formats/gltf/node.h"

enum { POINT, SPOT, DIRECTIONAL };
static const char *const light_types[] = {"point", "spot", "directional", NULL};

static void set_cone(Gltf *gltf, const json_t *spot, Object *light) {
    const Param *range = type_find_param(light->type, "angle");
    double outer = gltf_number(gltf, spot, "outerConeAngle", M_PI / 4) / radians(1);
    double inner = gltf_number(gltf, spot, "innerConeAngle", 0) / radians(1);
    outer = clamp(outer, range->low, range->high);
    object_set_number(light, "angle", outer);
    object_set_number(light, "inner_angle", clamp(inner, 0, outer));
    object_set_text(light, "falloff", "squared");
}

static bool is_scaled_away(const Node *node, int type) {
    return type != POINT && vec3_length(vec3_normalize(transform_column(&node->world, 2))) == 0;
}

// One that is scaled away goes dark, and stays in the scene for the poses in which it is not.
bool gltf_pose_light(Gltf *gltf, const Node *node) {
    bool is_dark = is_scaled_away(node, node->light_type);
    Vec3 color = is_dark ? vec3(0, 0, 0) : node->light_color;
    Vec3 from = transform_column(&node->world, 3);
    Vec3 backward = is_dark ? vec3(0, 0, 1) : vec3_normalize(transform_column(&node->world, 2));
    Vec3 at = vec3_sub(from, backward);
    gltf->has_moved |= node->has_moved;
    return gltf_drive(gltf, node->light, "color", color.axis, 3) &&
           gltf_drive(gltf, node->light, "from", from.axis, 3) &&
           (node->light_type == POINT || gltf_drive(gltf, node->light, "at", at.axis, 3));
}

bool gltf_place_light(Gltf *gltf, Node *node, const json_t *lights) {
    const json_t *use = gltf_extension(gltf, node->json, "KHR_lights_punctual");
    const json_t *json = gltf_pick(gltf, use, "light", gltf_get(use, "light"), lights);
    if (!json || !gltf_require(gltf, json, "type"))
        return gltf_ok(gltf);
    int type = gltf_word(gltf, json, "type", light_types);
    double intensity = gltf_number(gltf, json, "intensity", 1);
    Vec3 color = vec3(1, 1, 1);
    gltf_numbers(gltf, json, "color", color.axis, 3);
    if (intensity < 0 || color.x < 0 || color.y < 0 || color.z < 0)
        return gltf_error(gltf, json, "a light's intensity and color can't be negative");
    if (is_scaled_away(node, type) && !gltf->animation)
        return gltf_ok(gltf);

    Object *light = node->light = object_create(gltf->scene, KIND_LIGHT, light_types[type]);
    node->light_type = type;
    node->light_color = color;
    if (!light || !gltf_pose_light(gltf, node))
        return false;
    object_set_number(light, type == DIRECTIONAL ? "irradiance" : "intensity", intensity);
    if (type == SPOT)
        set_cone(gltf, gltf_object(gltf, json, "spot"), light);
    double range = type == DIRECTIONAL ? 0 : gltf_number(gltf, json, "range", 0);
    if (range > 0)
        object_set_number(light, "range", fmin(range, FLT_MAX));
    const char *name = gltf_text(gltf, node->json, "name", gltf_text(gltf, json, "name", NULL));
    return import_light(gltf->import, light, name) && gltf_ok(gltf);
}
