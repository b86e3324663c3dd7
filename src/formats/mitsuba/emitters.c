#include "formats/mitsuba/emitters.h"

#include "formats/mitsuba/inputs.h"
#include "formats/mitsuba/view.h"
#include "formats/survey.h"
#include "world/texture_types.h"

// Lamps. Each is at its own origin, and shines along its z.

static Object *add_lamp(const Element *emitter, const char *type, const char *unit, Input color,
                        double strength) {
    if (color.texture)
        element_warning(emitter, "the emitter '%.100s' has one colour, not a texture",
                        emitter->type);
    color.texture = NULL;
    double peak = color.spectrum ? 1 : vec3_largest(color.value);
    color.value = vec3_scale(color.value, peak > 0 ? 1 / peak : 0);
    Object *lamp = plugin_create(emitter, KIND_LIGHT, type);
    mitsuba_set(lamp, "color", color);
    mitsuba_set(lamp, unit, mitsuba_grey(strength * peak));
    import_light(emitter->mitsuba->import, lamp, emitter->id);
    return lamp;
}

static void aim(const Element *emitter, Object *lamp) {
    Transform pose = plugin_pose(emitter, "to_world").transform;
    Vec3 from = transform_column(&pose, 3);
    Vec3 direction = vec3_normalize(plugin_vec3(emitter, "direction", transform_column(&pose, 2)));
    if (vec3_length(direction) == 0)
        element_error(emitter, "the emitter has no direction; check for a scale or vector of 0");
    object_set_vec3(lamp, "from", from);
    object_set_vec3(lamp, "at", vec3_add(from, direction));
}

static void point(const Element *emitter) {
    Transform pose = plugin_pose(emitter, "to_world").transform;
    Object *lamp =
        add_lamp(emitter, "point", "intensity", mitsuba_emission(emitter, "intensity"), 1);
    object_set_vec3(lamp, "from", plugin_vec3(emitter, "position", transform_column(&pose, 3)));
}

static void spot(const Element *emitter) {
    double outer = plugin_number(emitter, "cutoff_angle", 20);
    double inner = plugin_number(emitter, "beam_width", 0.75 * outer);
    if (inner < outer)
        element_warning(emitter, "the edge of a spot light fades as a smooth step, not linearly");
    Object *lamp =
        add_lamp(emitter, "spot", "intensity", mitsuba_emission(emitter, "intensity"), 1);
    aim(emitter, lamp);
    mitsuba_set(lamp, "angle", mitsuba_grey(outer));
    mitsuba_set(lamp, "inner_angle", mitsuba_grey(fmin(inner, outer)));
}

// Its picture lies as a sensor's film does. At a distance of 1, a white screen has its values.
static void projector(const Element *emitter) {
    Input picture = mitsuba_emission(emitter, "irradiance");
    const Object *slide = picture.texture && strcmp(picture.texture->type->name, "image") == 0
                              ? picture.texture
                              : NULL;
    Object *lamp = add_lamp(emitter, "projector", "intensity", slide ? mitsuba_grey(1) : picture,
                            M_PI * plugin_number(emitter, "scale", 1));
    aim(emitter, lamp);
    Transform pose = plugin_pose(emitter, "to_world").transform;
    object_set_vec3(lamp, "up", transform_column(&pose, 1));
    object_set_number(lamp, "mirror", transform_determinant(&pose) < 0);
    object_set_number(lamp, "even", true);
    double aspect = 1;
    if (slide) {
        object_set_text(lamp, "path", object_text(slide, "path"));
        if (object_word(slide, "encoding") == ENCODING_LINEAR)
            object_set_text(lamp, "encoding", "linear");
        if (object_has(slide, "transform") || object_has(slide, "filter"))
            element_warning(emitter,
                            "a projector's picture is always bilinear, and has no 'to_uv'");
        aspect = survey_texture(slide).aspect;
    }
    double shorter_side = aspect > 0 ? mitsuba_view_width(emitter, aspect) / fmax(aspect, 1) : 1;
    mitsuba_set(lamp, "fov", mitsuba_grey(2 * atan(shorter_side / 2) / radians(1)));
    plugin_ignore(emitter, "fov fov_axis focal_length");
}

static void directional(const Element *emitter) {
    aim(emitter,
        add_lamp(emitter, "directional", "irradiance", mitsuba_emission(emitter, "irradiance"), 1));
}

// The environment.

// NULL where it is left out.
static Object *add_environment(const Element *emitter, const char *type) {
    Mitsuba *mitsuba = emitter->mitsuba;
    if (mitsuba->has_environment || !mitsuba->import->is_whole_scene) {
        element_warning(emitter, "the environment %s is left out",
                        mitsuba->has_environment ? "after the first" : "of a placed file");
        plugin_ignore_all(emitter);
        return NULL;
    }
    mitsuba->has_environment = true;
    Object *environment = plugin_create(emitter, KIND_ENVIRONMENT, type);
    return environment ? mitsuba->scene->slots[SLOT_ENVIRONMENT] = environment : NULL;
}

static void constant(const Element *emitter) {
    Input radiance = mitsuba_emission(emitter, "radiance");
    radiance.texture = NULL;
    mitsuba_set(add_environment(emitter, "constant"), "color", radiance);
}

static void turn(const Element *emitter, Object *environment, Transform own) {
    Transform pose = transform_compose(plugin_pose(emitter, "to_world").transform, own);
    for (int row = 0; row < 3; row++)
        pose.m[row][3] = 0;
    object_set_transform(environment, "transform", pose);
}

// Its middle is +z, where ours is -z.
static void envmap(const Element *emitter) {
    const char *path = plugin_find_picture(emitter);
    Object *environment = add_environment(emitter, path ? "image" : "constant");
    if (path)
        object_set_text(environment, "path", path);
    turn(emitter, environment, transform_scale(vec3(-1, 1, -1)));
    mitsuba_set(environment, "strength", mitsuba_grey(plugin_number(emitter, "scale", 1)));
    plugin_ignore(emitter, "mis_compensation cache");
}

// Up is +y in Mitsuba 0.6, and +z in Mitsuba 3.
static void sky(const Element *emitter) {
    Transform own = transform_rotate(vec3(1, 0, 0), emitter->is_legacy ? 0 : 90);
    Transform pose = transform_compose(plugin_pose(emitter, "to_world").transform, own);
    Object *environment = add_environment(emitter, "sky");
    if (!environment)
        return;
    element_warning(emitter,
                    "the emitter '%.100s' is replaced by Irradia's sky, which has a brightness of "
                    "its own, and takes only 'sun_direction'",
                    emitter->type);
    turn(emitter, environment, own);
    if (plugin_find(emitter, "sun_direction") && isnormal(transform_determinant(&pose))) {
        Transform inverse = transform_inverse(&pose);
        Vec3 sun = transform_vector(&inverse, plugin_vec3(emitter, "sun_direction", vec3(0, 1, 0)));
        double elevation = atan2(sun.y, hypot(sun.x, sun.z)) / radians(1);
        mitsuba_set(environment, "sun_elevation", mitsuba_grey(elevation));
        object_set_number(environment, "sun_azimuth", atan2(sun.x, sun.z) / radians(1));
    }
    if (plugin_is(emitter, "sky"))
        object_set_number(environment, "sun_size", 0);
    plugin_ignore_all(emitter);
}

static void sun(const Element *emitter) {
    element_warning(emitter, "the emitter 'sun' is replaced by Irradia's, which has a brightness "
                             "of its own, and takes only 'sun_direction'");
    Object *lamp = plugin_create(emitter, KIND_LIGHT, "sun");
    object_set_vec3(lamp, "from", plugin_vec3(emitter, "sun_direction", vec3(1, 1, 1)));
    import_light(emitter->mitsuba->import, lamp, emitter->id);
    plugin_ignore_all(emitter);
}

// It is there for shapes to refer to.
static void area(const Element *emitter) {
    if (!emitter->id)
        element_warning(emitter, "an area emitter that is in no <shape> gives no light");
    plugin_ignore(emitter, "radiance");
}

static void left_out(const Element *emitter) {
    element_warning(emitter, "the emitter '%.100s' is left out", emitter->type);
    plugin_ignore_all(emitter);
}

typedef struct {
    const char *name;
    void (*add)(const Element *emitter);
} EmitterType;

bool mitsuba_add_emitter(const Element *emitter) {
    static const EmitterType types[] = {
        {"point", point},
        {"spot", spot},
        {"directional", directional},
        {"constant", constant},
        {"envmap", envmap},
        {"area", area},
        {"directionalarea", area},
        {"projector", projector},
        {"sunsky", sky},
        {"timed_sunsky", sky},
        {"sky", sky},
        {"sun", sun},
        {"collimated", left_out},
    };
    const EmitterType *type = plugin_choose(emitter, types);
    if (!type)
        return false;
    type->add(emitter);
    plugin_ignore(emitter, "sampling_weight");
    return plugin_finish(emitter);
}
