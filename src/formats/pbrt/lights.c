#include "formats/pbrt/lights.h"

#include "compile/light/profile_table.h"
#include "compile/spectrum/measured.h"
#include "formats/pbrt/spectra.h"
#include "formats/pbrt/texels.h"
#include "formats/pbrt/textures.h"

// The spectrum times "scale", which pbrt-v3 lets be a colour, as the film records it.
static Input read_strength(const Statement *light, const char *spectrum, double factor) {
    const Parameter *scale = statement_find(light, "scale");
    Input strength = pbrt_emission(light, spectrum);
    strength.value = vec3_scale(strength.value, light->pbrt->film_gain);
    strength.value = vec3_scale(vec3_mul(strength.value, pbrt_color(light, scale)), factor);
    statement_ignore(light, "samples nsamples");
    return strength;
}

// What multiplies a light that is asked for a total, given its total at a strength of 1.
static double to_reach(const Statement *light, const char *total, double unit_total) {
    double wanted = statement_number(light, total, -1);
    return wanted > 0 && unit_total > 0 ? wanted / unit_total : 1;
}

// The mean luminance of an image, with each pixel weighed by its place in the unit square.
static double mean_luminance(const Object *source, double (*weight)(double u, double v)) {
    Image image;
    if (!pbrt_read_pixels(source, true, &image))
        return 0;
    const float *rgba = image.pixels;
    double sum = 0;
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++, rgba += 4)
            sum += color_luminance(vec3_load(rgba)) *
                   (weight ? weight((x + 0.5) / image.width, (y + 0.5) / image.height) : 1);
    sum /= (double)image.width * image.height;
    image_free(&image);
    return sum;
}

// pbrt-v3 applies no curve to a light's picture. These are the integer formats that it reads.
static void set_encoding(const Statement *light, Object *pictured) {
    const char *path = object_text(pictured, "path");
    if (light->pbrt->is_v3 &&
        (path_has_extension(path, ".png") || path_has_extension(path, ".tga")))
        object_set_text(pictured, "encoding", "linear");
}

// Lamps.

static Object *add_lamp(const Statement *light, const char *type, const char *unit,
                        Input strength) {
    Object *lamp = object_create(light->pbrt->scene, KIND_LIGHT, type);
    Vec3 from = statement_vec3(light, "from", vec3(0, 0, 0));
    double largest = vec3_largest(strength.value);
    object_set_vec3(lamp, "from", transform_point(&light->motion.at[0], from));
    object_set_number(lamp, unit, largest);
    if (largest > 0)
        input_set(lamp, "color",
                  input_times(light->pbrt->scene, strength, input_number(1 / largest)));
    import_light(light->pbrt->import, lamp, NULL);
    return lamp;
}

static void aim(const Statement *light, Object *lamp) {
    Vec3 at = transform_point(&light->motion.at[0], statement_vec3(light, "to", vec3(0, 0, 1)));
    if (lamp && vec3_length(vec3_sub(at, object_vec3(lamp, "from"))) == 0)
        statement_error(light, "the light has no direction; move \"from\" and \"to\" apart");
    object_set_vec3(lamp, "at", at);
}

static void point(const Statement *light) {
    Object *lamp = add_lamp(light, "point", "intensity",
                            read_strength(light, "I", to_reach(light, "power", 4 * M_PI)));
    if (light->pbrt->is_v3) // It adds "from" after the transform, for this type alone.
        object_set_vec3(lamp, "from",
                        vec3_add(transform_column(&light->motion.at[0], 3),
                                 statement_vec3(light, "from", vec3(0, 0, 0))));
}

static void add_spot(const Statement *light, double inner, double outer, const char *falloff) {
    double solid_angle = 2 * M_PI * (1 - (cos(inner) + cos(outer)) / 2);
    Input strength = read_strength(light, "I", to_reach(light, "power", solid_angle));
    Object *lamp = add_lamp(light, "spot", "intensity", strength);
    aim(light, lamp);
    input_set(lamp, "angle", input_number(outer / radians(1)));
    input_set(lamp, "inner_angle", input_number(inner / radians(1)));
    object_set_text(lamp, "falloff", falloff);
}

static void spot(const Statement *light) {
    double outer = radians(statement_number(light, "coneangle", 30));
    double inner = outer - radians(fmax(statement_number(light, "conedeltaangle", 5), 0));
    inner = fmin(fabs(inner), outer); // pbrt uses only its cosine.
    if (!light->pbrt->is_v3) {
        add_spot(light, inner, outer, "smoothstep");
        return;
    }
    // pbrt-v3 fades as a fourth power. A square over 3/5 of the band lets out as much light.
    statement_warning(light, "the soft edge of a pbrt-v3 spot light is approximated");
    add_spot(light, inner, acos(cos(inner) + 0.6 * (cos(outer) - cos(inner))), "squared");
}

static void distant(const Statement *light) {
    Input strength = read_strength(light, "L", to_reach(light, "illuminance", 1));
    aim(light, add_lamp(light, "directional", "irradiance", strength));
}

// Lights with pictures. `beam` and `up` are in the light's own coordinates, where +x is the
// picture's right.
static Object *add_pictured(const Statement *light, const char *type, const char *path, Vec3 beam,
                            Vec3 up) {
    const Transform *pose = &light->motion.at[0];
    beam = transform_vector(pose, beam);
    up = transform_vector(pose, up);
    Object *lamp = add_lamp(light, type, "intensity", read_strength(light, "I", 1));
    if (!object_set_text(lamp, "path", path))
        return NULL;
    object_set_vec3(lamp, "at", vec3_add(object_vec3(lamp, "from"), beam));
    object_set_vec3(lamp, "up", up);
    object_set_number(lamp, "mirror",
                      vec3_dot(vec3_cross(beam, up), transform_column(pose, 0)) < 0);
    set_encoding(light, lamp);
    return lamp;
}

static const char *find_picture(const Statement *light) {
    const char *name =
        statement_text(light, statement_find(light, "mapname") ? "mapname" : "filename", "");
    return *name ? pbrt_find_image(light, name) : NULL;
}

static void scale_to_power(const Statement *light, Object *lamp) {
    ProfileModel model = light_model(lamp).profile;
    ProfileTable table = {0};
    Bytes file = {0};
    if (statement_number(light, "power", -1) > 0 &&
        scene_read_file(lamp->scene, model.path, &file) &&
        profile_table_make(&model, file, &table, light->pbrt->report))
        object_set_number(lamp, "intensity",
                          object_number(lamp, "intensity") *
                              to_reach(light, "power", table.peak * table.luminous_angle));
    free(file.data);
    free(table.texels);
}

static void goniometric(const Statement *light) {
    const char *path = find_picture(light);
    if (!path) {
        point(light);
        return;
    }
    Object *lamp = add_pictured(light, "goniometric", path, vec3(0, 1, 0), vec3(0, 0, 1));
    if (!lamp || statement_find(light, "mapname"))
        return;
    object_set_text(lamp, "mapping", "equal_area");
    object_set_number(lamp, "monochrome", true);
    scale_to_power(light, lamp);
}

static void projection(const Statement *light) {
    const char *path = find_picture(light);
    double fov = statement_number(light, "fov", light->pbrt->is_v3 ? 45 : 90);
    if (!path) {
        statement_warning(light, "a \"projection\" light with no image is a round spot");
        add_spot(light, radians(fov / 2), radians(fov / 2), "smoothstep");
        return;
    }
    // pbrt-v3 throws its picture upside down.
    double top = statement_find(light, "mapname") ? -1 : 1;
    Object *lamp = add_pictured(light, "projector", path, vec3(0, 0, 1), vec3(0, top, 0));
    if (object_set_number(lamp, "fov", fov))
        scale_to_power(light, lamp);
}

// The environment.

// The cosine from +z at a place in the equal-area square, or 0 below the horizon.
static double upward_cosine(double u, double v) {
    double radius = fabs(2 * u - 1) + fabs(2 * v - 1);
    return fmax(1 - radius * radius, 0);
}

static Object *make_panorama(const Statement *light, const char *path, bool is_equal_area) {
    Object *sky = object_create(light->pbrt->scene, KIND_ENVIRONMENT, "image");
    if (!object_set_text(sky, "path", path))
        return NULL;
    set_encoding(light, sky);
    // pbrt-v3's panorama has +z at the top and -x in the middle, and is seen from outside.
    Transform to_v3 =
        transform_from_axes(vec3(0, -1, 0), vec3(0, 0, 1), vec3(1, 0, 0), vec3(0, 0, 0));
    object_set_text(sky, "mapping", is_equal_area ? "equal_area" : "equirectangular");
    object_set_transform(sky, "transform",
                         is_equal_area ? light->motion.at[0]
                                       : transform_compose(light->motion.at[0], to_v3));
    // pbrt's sum gives each pixel half of its solid angle, and scenes are lit to suit that.
    double illuminance = statement_number(light, "illuminance", -1) > 0
                             ? 2 * M_PI * mean_luminance(sky, upward_cosine)
                             : 0;
    input_set(sky, "strength",
              read_strength(light, "L", to_reach(light, "illuminance", illuminance)));
    return sky;
}

static Object *make_even_sky(const Statement *light) {
    Object *sky = object_create(light->pbrt->scene, KIND_ENVIRONMENT, "constant");
    input_set(sky, "color", read_strength(light, "L", to_reach(light, "illuminance", M_PI)));
    return sky;
}

static bool is_even(const Object *sky) {
    return type_find_param(sky->type, "color");
}

static void add_even_sky(const Statement *light, Object *sky, const Object *other) {
    if (object_link(sky, "color") || object_link(other, "color"))
        statement_warning(light,
                          "the spectra of several \"infinite\" lights count as their colours");
    Curves in_rgb = {0};
    object_set_vec3(
        sky, "color",
        vec3_add(object_tint(&in_rgb, sky, "color").rgb, object_tint(&in_rgb, other, "color").rgb));
}

static void infinite(const Statement *light) {
    Pbrt *pbrt = light->pbrt;
    if (!pbrt->import->is_whole_scene) {
        statement_warning(light, "the \"infinite\" light of a placed file is left out");
        statement_ignore_all(light);
        return;
    }
    if (statement_find(light, "portal"))
        statement_warning(light, "\"portal\" is ignored: the sky shines in through any opening");
    bool is_equal_area = !statement_find(light, "mapname");
    const char *name = statement_text(light, is_equal_area ? "filename" : "mapname", "");
    const char *path = *name ? pbrt_find_image(light, name) : NULL;
    Object *sky = path ? make_panorama(light, path, is_equal_area) : make_even_sky(light);

    Object *other = pbrt->sky;
    if (sky && other && is_even(sky) && is_even(other))
        add_even_sky(light, sky, other);
    else if (other)
        statement_warning(light, "of several \"infinite\" lights only the first image is used");
    if (!other || is_even(other))
        pbrt->sky = pbrt->scene->slots[SLOT_ENVIRONMENT] = sky;
}

typedef struct {
    const char *name;
    void (*add)(const Statement *light);
} LightType;

bool pbrt_add_lights(Pbrt *pbrt) {
    static const LightType types[] = {
        {"point", point},
        {"spot", spot},
        {"distant", distant},
        {"infinite", infinite},
        {"goniometric", goniometric},
        {"projection", projection},
    };
    for (size_t i = 0; i < pbrt->lights.count; i++) {
        const Statement *light = pbrt->lights.items[i];
        const LightType *type = statement_choose(light, "light type", types);
        if (!type)
            return false;
        pbrt->scene->at = light->at;
        if (!transform_equal(&light->motion.at[0], &light->motion.at[1]))
            statement_warning(light, "lights do not move; the start transform is used, as in pbrt");
        type->add(light);
        if (!statement_finish(light))
            return false;
    }
    return true;
}

// Glowing shapes.

bool pbrt_light_needs_area(const Statement *light) {
    return statement_number(light, "power", -1) > 0;
}

// Works out once what does not depend on the shape: the radiance, at an area of 1 if that matters.
static Input read_radiance(const Statement *light, bool is_two_sided) {
    static const char *const types[] = {"diffuse", "area"};
    if (!statement_choose(light, "area light type", types))
        return input_number(0);
    const char *name = statement_text(light, "filename", "");
    Object *image = *name ? pbrt_image_texture(light, name) : NULL;
    if (image)
        object_set_text(image, "wrap", "clamp");
    double unit_power = M_PI * (is_two_sided ? 2 : 1);
    if (image && pbrt_light_needs_area(light))
        unit_power *= mean_luminance(image, NULL);
    Input radiance = read_strength(light, "L", to_reach(light, "power", unit_power));
    statement_finish(light);
    return image ? input_times(light->pbrt->scene, (Input){.texture = image}, radiance) : radiance;
}

void pbrt_area_light(Definition *definition, double area, Finish *finish) {
    const Statement *light = definition->statement;
    bool is_two_sided = statement_flag(light, "twosided", false);
    if (!definition->is_built)
        definition->value = read_radiance(light, is_two_sided);
    definition->is_built = true;
    finish->sides = is_two_sided ? GLOWS_ON_BOTH : GLOWS_IN_FRONT;
    finish->emission = definition->value;
    if (area > 0)
        finish->emission =
            input_times(light->pbrt->scene, finish->emission, input_number(1 / area));
}
