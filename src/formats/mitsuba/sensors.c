// Mitsuba's cameras. Each looks along its +z, with +y up and +x to the left.
#include "base/number.h"
#include "formats/mitsuba/media.h"
#include "formats/mitsuba/view.h"

static void set_pose(Object *camera, Pose pose) {
    const Transform *t = &pose.transform;
    Vec3 from = transform_column(t, 3), up = transform_column(t, 1);
    Vec3 forward = vec3_normalize(transform_column(t, 2));
    double distance = pose.look_distance > 0 ? pose.look_distance : 1;
    object_set_vec3(camera, "from", from);
    object_set_vec3(camera, "at", vec3_add(from, vec3_scale(forward, distance)));
    // Scenes have y or z up, and do not say which.
    object_set_vec3(camera, "up", import_camera_up(t, up.z > up.y ? vec3(0, 0, 1) : vec3(0, 1, 0)));
    object_set_number(camera, "mirror", transform_determinant(t) < 0);
}

double mitsuba_view_width(const Element *sensor, double aspect) {
    static const char *const axes[] = {"x", "y", "diagonal", "smaller", "larger"};
    const double sides[] = {1, 1 / aspect, hypot(1, 1 / aspect), fmin(1, 1 / aspect),
                            fmax(1, 1 / aspect)};
    if (plugin_find(sensor, "fov")) {
        double fov = plugin_number(sensor, "fov", 1);
        if (fov <= 0 || fov >= 180)
            element_error(sensor, "'fov' must be between 0 and 180 degrees");
        return 2 * tan(radians(fov) / 2) / sides[plugin_word(sensor, "fov_axis", axes)];
    }
    // It is that of a lens for 35 mm film, whose diagonal it keeps.
    double millimetres = 0;
    const char *unit = parse_double(plugin_text(sensor, "focal_length", "50mm"), &millimetres);
    if (!unit || (*unit && strcmp(unit, "mm") != 0) || millimetres <= 0) {
        element_error(sensor, "'focal_length' must be a length such as 50mm");
        return 1;
    }
    plugin_ignore(sensor, "fov_axis");
    return hypot(36, 24) / millimetres / hypot(1, 1 / aspect);
}

// The side of the picture, 0 or 1, that keeps its angle if the user changes the picture's shape.
static int measured_side(const Element *sensor, bool is_wide) {
    const char *axis = plugin_text(sensor, "fov_axis", "x");
    return strcasecmp(axis, "y") == 0 || strcasecmp(axis, is_wide ? "smaller" : "larger") == 0;
}

static void set_frame(const Element *sensor, Object *camera, Vec3 stretch, bool is_parallel) {
    Film film = mitsuba_film(sensor);
    double width =
        is_parallel ? 2
                    : mitsuba_view_width(sensor, (double)film.size[0] / film.size[1]) / stretch.z;
    double extent[2], shift[2];
    for (int i = 0; i < 2; i++) {
        const char *name = i ? "principal_point_offset_y" : "principal_point_offset_x";
        double middle = film.crop_offset[i] + film.crop_size[i] / 2.0 +
                        film.size[i] * (plugin_number(sensor, name, 0) - 0.5);
        extent[i] = width * film.crop_size[i] / film.size[0] * stretch.axis[i];
        shift[i] = (i ? -middle : middle) / film.crop_size[i];
        if (!is_parallel)
            extent[i] = 2 * atan(extent[i] / 2) / radians(1);
    }
    // Square pixels need only one side, which leaves the user free to change the size.
    const double same_stretch = 1e-4;
    bool is_square = fabs(stretch.x / stretch.y - 1) < same_stretch;
    int side = measured_side(sensor, extent[0] > extent[1]);
    object_set_numbers(camera, is_parallel ? "size" : "fov", is_square ? &extent[side] : extent,
                       is_square ? 1 : 2);
    object_set_text(camera, "axis", side ? "vertical" : "horizontal");
    object_set_numbers(camera, "shift", shift, 2);
}

static void set_lens(const Element *sensor, Object *camera, const Transform *pose) {
    Vec3 stretch;
    for (int i = 0; i < 3; i++)
        stretch.axis[i] = vec3_length(transform_column(pose, i));
    set_frame(sensor, camera, stretch, plugin_is(sensor, "orthographic telecentric"));
    if (plugin_find(sensor, "near_clip"))
        object_set_number(camera, "near", plugin_number(sensor, "near_clip", 0) * stretch.z);
    if (!plugin_is(sensor, "thinlens telecentric"))
        return;
    double far = plugin_number(sensor, "far_clip", 1e4);
    object_set_number(camera, "aperture", 2 * plugin_number(sensor, "aperture_radius", 0));
    object_set_number(camera, "focus_distance",
                      plugin_number(sensor, "focus_distance", far) * stretch.z);
}

typedef struct {
    const char *name, *becomes; // NULL for one that makes no picture.
} SensorType;

static Object *make_camera(const Element *sensor, const SensorType *type) {
    Pose pose = plugin_pose(sensor, "to_world");
    if (!isnormal(transform_determinant(&pose.transform))) {
        element_error(sensor, "the sensor's transform flattens space; check for a scale of 0");
        return NULL;
    }
    Object *camera = plugin_create(sensor, KIND_CAMERA, type->becomes);
    set_pose(camera, pose);
    if (!plugin_is(sensor, "spherical"))
        set_lens(sensor, camera, &pose.transform);
    return camera;
}

bool mitsuba_add_sensor(const Element *sensor, bool is_first) {
    static const SensorType types[] = {
        {"perspective", "perspective"},
        {"thinlens", "perspective"},
        {"perspective_rdist", "perspective"},
        {"orthographic", "orthographic"},
        {"telecentric", "orthographic"},
        {"spherical", "equirectangular"},
        {"batch"},
        {"distant"},
        {"radiancemeter"},
        {"irradiancemeter"},
        {"fluencemeter"},
    };
    Scene *scene = sensor->mitsuba->scene;
    const SensorType *type = plugin_choose(sensor, types);
    if (!type)
        return false;
    if (!type->becomes) {
        element_warning(sensor, "the sensor '%s' is left out", type->name);
        return report_ok(scene->report);
    }
    Object *camera = make_camera(sensor, type);
    if (!scene_list(scene, SECTION_CAMERAS, camera, sensor->id))
        return false;
    Element *medium = plugin_child(sensor, TAG_MEDIUM);
    if (is_first) {
        scene->slots[SLOT_CAMERA] = camera;
        if (mitsuba_set_sampling(sensor) && mitsuba_medium(medium))
            object_set_object(scene->slots[SLOT_STAGE], "medium", medium->object);
    }
    plugin_child(sensor, TAG_SAMPLER);
    plugin_child(sensor, TAG_FILM);
    plugin_ignore(sensor, "near_clip far_clip focus_distance shutter_open shutter_close");
    return plugin_finish(sensor);
}
