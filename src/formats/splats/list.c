#include "formats/splats/list.h"

#include "base/system.h"
#include "compile/splats/subject.h"

static float *new_floats(size_t count) {
    float *values = calloc(count + 1, sizeof *values);
    if (values)
        system_prefer_huge_pages(values, count * sizeof *values);
    return values;
}

bool splat_list_begin(SplatList *list, Import *import, size_t count, size_t harmonic_count) {
    Scene *scene = import->scene;
    size_t kept = harmonic_count >= 15 ? 15 : harmonic_count >= 8 ? 8 : harmonic_count >= 3 ? 3 : 0;
    *list = (SplatList){import, count, .harmonic_count = kept};
    if (count == 0 || count > INT32_MAX)
        return report_error(scene->report, scene->at, "the file has %s splats; export it again",
                            count == 0 ? "no" : "more than 2^31");
    if (kept < harmonic_count)
        report_warning(scene->report, scene->at,
                       "only the first %zu of each splat's %zu spherical harmonics are used",
                       kept + 1, harmonic_count + 1);
    list->centers = new_floats(3 * count);
    list->scales = new_floats(3 * count);
    list->rotations = new_floats(4 * count);
    list->opacities = new_floats(count);
    list->colors = new_floats(3 * count);
    list->harmonics = new_floats(3 * kept * count);
    return (list->centers && list->scales && list->rotations && list->opacities && list->colors &&
            list->harmonics) ||
           report_no_memory(scene->report);
}

void splat_list_free(SplatList *list) {
    free(list->centers);
    free(list->scales);
    free(list->rotations);
    free(list->opacities);
    free(list->colors);
    free(list->harmonics);
}

static bool is_sound(const Splat *splat) {
    const double largest = 1e18; // A float holds its square.
    const Quaternion *q = &splat->rotation;
    bool fits = fabs(q->x) + fabs(q->y) + fabs(q->z) + fabs(q->w) <= largest &&
                splat->opacity >= 0 && splat->opacity <= 1;
    for (int i = 0; i < 3; i++)
        fits &= fabs(splat->center.axis[i]) <= largest && fabs(splat->color.axis[i]) <= largest &&
                splat->scales.axis[i] >= 0 && splat->scales.axis[i] <= largest;
    return fits;
}

void splat_list_add(SplatList *list, const Splat *splat) {
    const double surveyed = 1e5; // No capture reaches so far from its own origin.
    size_t i = list->added++;
    if (!is_sound(splat)) {
        list->flawed++;
        return;
    }
    Vec3 center = splat->center, narrowed;
    for (int k = 0; k < 3; k++)
        narrowed.axis[k] = (float)center.axis[k];
    if (i == list->flawed && vec3_length(center) > surveyed &&
        vec3_length(vec3_sub(center, narrowed)) > 0)
        list->offset = center;
    vec3_store(&list->centers[3 * i], vec3_sub(center, list->offset));
    vec3_store(&list->scales[3 * i], splat->scales);
    vec3_store(&list->rotations[4 * i],
               vec3(splat->rotation.x, splat->rotation.y, splat->rotation.z));
    list->rotations[4 * i + 3] = (float)splat->rotation.w;
    list->opacities[i] = (float)splat->opacity;
    vec3_store(&list->colors[3 * i], splat->color);
}

static void hand_over(Object *shape, const char *name, float **values, size_t count, Vec3 offset) {
    object_adopt_array(shape, name, (Array){*values, count, offset});
    *values = NULL;
}

// The camera stands among the splats, as the one that took the photographs did.
static void step_inside(Object *camera, Vec3 middle, double distance) {
    const double wide_angle = 60;
    if (object_has(camera, "from") || object_has(camera, "at") || object_has(camera, "distance"))
        return;
    object_set_vec3(camera, "at", middle);
    object_set_number(camera, "distance", distance);
    if (type_find_param(camera->type, "fov") && !object_has(camera, "fov"))
        object_set_number(camera, "fov", wide_angle);
}

// A capture is a finished picture, with its own light, shadows and tone curve, and no noise.
static bool present(const SplatList *list, const Object *shape, const Transform *upright) {
    Scene *scene = list->import->scene;
    Object *stage = scene->slots[SLOT_STAGE], *image = scene->slots[SLOT_IMAGE];
    Gaussians gaussians;
    Subject subject;
    if (!gaussians_of_shape(shape, &gaussians))
        return false;
    if (!subject_find(&gaussians, &subject))
        return report_no_memory(scene->report);
    if (!object_has(stage, "ground"))
        object_set_text(stage, "ground", "none");
    if (!object_has(image, "tonemap"))
        object_set_text(image, "tonemap", "none");
    if (!object_has(image, "exposure"))
        object_set_number(image, "exposure", 0);
    if (!object_has(scene->slots[SLOT_RENDER], "denoise"))
        object_set_number(scene->slots[SLOT_RENDER], "denoise", 0);
    if (!subject.is_a_place)
        return report_ok(scene->report);
    if (!object_has(image, "background")) // What shows through a place was trained to be black.
        object_set_number(image, "background", 0);
    step_inside(scene->slots[SLOT_CAMERA],
                transform_point(upright, vec3_add(subject.middle, list->offset)), subject.distance);
    return report_ok(scene->report);
}

bool splat_list_finish(SplatList *list, Transform upright) {
    Import *import = list->import;
    Scene *scene = import->scene;
    const Vec3 zero = {0};
    scene->at.line = 0;
    if (2 * list->flawed > list->count)
        return report_error(scene->report, scene->at,
                            "most splats have numbers that are not finite or are out of range; "
                            "check the file's format, or export it again");
    if (list->flawed > 0)
        report_warning(scene->report, scene->at,
                       "splats with numbers that are not finite or are out of range are left out "
                       "(%zu of %zu)",
                       list->flawed, list->count);
    Object *shape = object_create(scene, KIND_SHAPE, "splats");
    hand_over(shape, "centers", &list->centers, list->count, list->offset);
    hand_over(shape, "scales", &list->scales, list->count, zero);
    hand_over(shape, "rotations", &list->rotations, list->count, zero);
    hand_over(shape, "opacities", &list->opacities, list->count, zero);
    hand_over(shape, "colors", &list->colors, list->count, zero);
    if (list->has_harmonics)
        hand_over(shape, "harmonics", &list->harmonics, list->count * list->harmonic_count, zero);
    Transform identity = transform_identity();
    if (!transform_equal(&upright, &identity))
        object_set_transform(shape, "transform", upright);
    return report_ok(scene->report) && import_shape(import, shape, NULL) &&
           (!import->is_whole_scene || present(list, shape, &upright));
}
