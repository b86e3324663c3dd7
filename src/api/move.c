// Moves shapes, lights and cameras from where they are.
#include <string.h>

#include "api/measure.h"
#include "api/scene.h"
#include "scene/placement.h"

#define fail(object, ...) report_error((object)->scene->report, NOWHERE, __VA_ARGS__)

static Vec3 vec3_from(const double numbers[3]) {
    return vec3(numbers[0], numbers[1], numbers[2]);
}

static bool check_motion(const Object *object, const Transform *motion) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (!isfinite(motion->m[row][column]))
                return fail(object, "the numbers of a move must be finite");
    return isnormal(transform_determinant(motion)) ||
           fail(object, "the move would flatten the %s; no scale may be 0", object->type->name);
}

// An animation may have moved what is around the object.
static bool move(Object *object, Transform motion) {
    return check_motion(object, &motion) &&
           (!placement_may_be_nested(object) || scene_update_files_if_closed(object->scene)) &&
           placement_move(object, motion);
}

// The middle of its bounds or, if it has none, its own origin.
static bool find_center(const Object *object, Vec3 *center) {
    Box bounds;
    Transform pose;
    if (!measure_bounds(object, &bounds) || !placement_of_object(object, &pose))
        return false;
    Vec3 origin = object_has(object, "center") ? object_vec3(object, "center") : vec3(0, 0, 0);
    *center = box_is_empty(bounds) ? transform_point(&pose, origin) : box_center(bounds);
    return true;
}

static bool move_about(Object *object, Transform linear, const double *pivot) {
    Vec3 center = pivot ? vec3_from(pivot) : vec3(0, 0, 0);
    if (!pivot && !find_center(object, &center))
        return false;
    Vec3 shift = vec3_sub(center, transform_vector(&linear, center));
    return move(object, transform_compose(transform_translate(shift), linear));
}

ir_status ir_object_translate(ir_object *object, const double offset[3]) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    move(object, transform_translate(vec3_from(offset)));
    return context_status(context);
}

ir_status ir_object_rotate(ir_object *object, const double axis[3], double degrees,
                           const double *pivot) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    if (isnormal(vec3_length(vec3_from(axis))))
        move_about(object, transform_rotate(vec3_from(axis), degrees), pivot);
    else
        report_set_error(&context->report, NOWHERE,
                         "the axis of a rotation must be finite, and not 0, 0, 0");
    return context_status(context);
}

ir_status ir_object_scale(ir_object *object, const double factors[3], const double *pivot) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    move_about(object, transform_scale(vec3_from(factors)), pivot);
    return context_status(context);
}

ir_status ir_object_apply_transform(ir_object *object, const double matrix[16]) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    Transform motion;
    memcpy(motion.m, matrix, sizeof motion.m);
    if (matrix[12] == 0 && matrix[13] == 0 && matrix[14] == 0 && matrix[15] == 1)
        move(object, motion);
    else
        report_set_error(&context->report, NOWHERE,
                         "the last row of the matrix must be 0, 0, 0, 1; is it transposed?");
    return context_status(context);
}

ir_status ir_get_transform(ir_object *object, double matrix[16]) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    Transform pose;
    if (scene_update_files_if_closed(object->scene) && placement_of_object(object, &pose)) {
        memcpy(matrix, pose.m, sizeof pose.m);
        memcpy(matrix + 12, (double[]){0, 0, 0, 1}, sizeof(double[4]));
    }
    return context_status(context);
}
