#include "series/pose.h"

#include <string.h>

// Rodrigues' formula.
static Vector turned(Vector a, Vector axis, double angle) {
    return plus(plus(times(cos(angle), a), sin(angle), cross(axis, a)),
                (1 - cos(angle)) * dot(axis, a), axis);
}

Pose pose_turned(Pose pose, Vector axis, double degrees) {
    Vector back = turned(plus(pose.from, -1, pose.at), axis, degrees * DEGREE);
    return (Pose){plus(pose.at, 1, back), pose.at, turned(pose.up, axis, degrees * DEGREE)};
}

bool pose_apply(Pose pose, ir_scene *scene) {
    ir_object *camera;
    return ir_scene_find(scene, "camera", &camera) == IR_OK &&
           ir_unset(camera, "from_end") == IR_OK && ir_unset(camera, "at_end") == IR_OK &&
           ir_unset(camera, "up_end") == IR_OK && set_vector(scene, "camera", "from", pose.from) &&
           set_vector(scene, "camera", "at", pose.at) && set_vector(scene, "camera", "up", pose.up);
}

Pose pose_of(const json_t *camera) {
    return (Pose){vector_of(json_object_get(camera, "from")),
                  vector_of(json_object_get(camera, "at")),
                  vector_of(json_object_get(camera, "up"))};
}

Vector vector_of(const json_t *three_numbers) {
    return (Vector){json_number_value(json_array_get(three_numbers, 0)),
                    json_number_value(json_array_get(three_numbers, 1)),
                    json_number_value(json_array_get(three_numbers, 2))};
}

Vector stage_up(ir_scene *scene) {
    ir_object *stage;
    const char *axis;
    bool is_z = ir_scene_find(scene, "stage", &stage) == IR_OK &&
                ir_get_string(stage, "up", &axis) == IR_OK && strcmp(axis, "z") == 0;
    return (Vector){0, !is_z, is_z};
}

bool set_vector(ir_scene *scene, const char *object, const char *name, Vector value) {
    return set_numbers(scene, object, name, (double[]){value.x, value.y, value.z}, 3);
}
