// Compiles the environment, as either a gradient or a panorama.
#include <string.h>

#include "compile/light/build.h"
#include "compile/light/sky.h"
#include "compile/light/studio.h"
#include "image/image.h"

// Scattered rays find a sky without its sun almost as well as samples do, so it needs few.
#define SKY_WEIGHT 0.25f
// In degrees. Floats cannot tell the directions within a smaller disk apart.
#define LEAST_SUN_SIZE 0.01
// Nothing hides a studio's lights, so a model's own dim lamps need not be protected from them.
#define STUDIO_LAMP_SHARE 0.0625f

typedef struct {
    const LightSources *sources;
    const Object *object;
    Report *report;
    Pool *pool;
    Lights *lights;
    Environment *environment;
    Tint strength;
} Builder;

// Turns it by `azimuth` degrees, and then as its parameters say. Any stretch is taken out.
static bool orient(const Builder *builder, double azimuth) {
    const Object *object = builder->object;
    Transform turn = transform_rotate(vec3(0, 1, 0), azimuth + object_number(object, "rotate"));
    Transform to_world = transform_compose(
        builder->sources->stage, transform_compose(object_transform(object, "transform"), turn));
    double determinant = transform_determinant(&to_world);
    if (determinant == 0)
        return report_error(builder->report, object->location,
                            "the environment's transform flattens it; do not scale it by 0");
    Vec3 y = vec3_normalize(transform_column(&to_world, 1));
    Vec3 z = vec3_normalize(vec3_cross(transform_column(&to_world, 0), y));
    vec3_store(builder->environment->axes[0], vec3_cross(y, z));
    vec3_store(builder->environment->axes[1], y);
    vec3_store(builder->environment->axes[2], vec3_scale(z, determinant < 0 ? -1 : 1));
    return true;
}

static bool compile_blend(const Builder *builder, const char *bottom_name, const char *top_name) {
    Curves *curves = builder->sources->curves;
    Tint low = tint_product(curves, object_tint(curves, builder->object, bottom_name),
                            builder->strength, builder->report);
    Vec3 bottom = low.rgb,
         top = vec3_mul(object_tint(curves, builder->object, top_name).rgb, builder->strength.rgb);
    builder->environment->curve = low.curve; // Only an even sky has one of its own.
    builder->environment->form = ENVIRONMENT_GRADIENT;
    builder->environment->weight = (float)(M_PI * brightness(vec3_lerp(bottom, top, 0.5)));
    vec3_store(builder->environment->bottom, bottom);
    vec3_store(builder->environment->top, top);
    return orient(builder, 0);
}

static bool compile_constant(const Builder *builder) {
    return compile_blend(builder, "color", "color");
}

static bool compile_gradient(const Builder *builder) {
    return compile_blend(builder, "bottom", "top");
}

static bool start_panorama(const Builder *builder, Mapping mapping, int width, int height) {
    return panorama_create(&builder->environment->panorama, mapping, width, height) ||
           report_no_memory(builder->report);
}

static bool finish_panorama(const Builder *builder, double azimuth) {
    double mean =
        panorama_finish(&builder->environment->panorama, builder->strength.rgb, builder->pool);
    builder->environment->form = ENVIRONMENT_PANORAMA;
    builder->environment->panorama.curve = builder->strength.curve;
    builder->environment->weight = (float)(M_PI * mean);
    return orient(builder, azimuth);
}

static bool finish_following_panorama(const Builder *builder) {
    if (!finish_panorama(builder, 0))
        return false;
    builder->lights->follows_camera = object_flag(builder->object, "follow");
    for (int i = 0; i < 3; i++)
        builder->lights->front_axes[i] = vec3_load(builder->environment->axes[i]);
    return true;
}

// Each pixel is `channels` floats, of which the first three are linear RGB.
static bool compile_pixels(const Builder *builder, const float *pixels, int width, int height,
                           int channels) {
    Mapping mapping = (Mapping)object_word(builder->object, "mapping");
    if (mapping == MAPPING_EQUAL_AREA && width != height)
        return report_error(builder->report, builder->object->location,
                            "an equal-area environment map must be square, and this one is %dx%d; "
                            "if it is a panorama, use the equirectangular mapping",
                            width, height);
    if (!start_panorama(builder, mapping, width, height))
        return false;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++, pixels += channels)
            memcpy(panorama_row(&builder->environment->panorama, y)[x].radiance, pixels,
                   3 * sizeof *pixels);
    return finish_following_panorama(builder);
}

static bool decode_file(const Builder *builder, const char *path, Image *image) {
    Scene *scene = builder->sources->scene;
    Location reader_at = scene->at;
    scene->at = builder->object->location;
    Bytes bytes = {0};
    bool ok =
        scene_read_file(scene, path, &bytes) && image_decode(bytes, path, image, scene->report);
    scene->at = reader_at;
    free(bytes.data);
    return ok;
}

static bool compile_file(const Builder *builder, const char *path) {
    CachedImage *cached = image_cache_find(&builder->sources->scene->image_cache,
                                           builder->sources->scene->confinement, path, NULL);
    if (!cached)
        return report_no_memory(builder->report);
    const Image *image = &cached->image;
    if (!image->pixels && !decode_file(builder, path, &cached->image))
        return false;
    if (image->type == PIXEL_F32 && image->channels >= 3)
        return compile_pixels(builder, image->pixels, image->width, image->height, image->channels);
    Image linear = {0};
    bool ok = image_to_linear(image, true, &linear, builder->report) &&
              compile_pixels(builder, linear.pixels, linear.width, linear.height, linear.channels);
    image_free(&linear);
    return ok;
}

static bool compile_image(const Builder *builder) {
    const Object *object = builder->object;
    const char *path = object_text(object, "path");
    Array pixels = object_array(object, "pixels");
    if ((path != NULL) == (pixels.count > 0))
        return report_error(
            builder->report, object->location,
            "an image environment needs either 'path' or 'pixels'; give one of them");
    if (path)
        return compile_file(builder, path);
    size_t width = (size_t)object_number(object, "width");
    if (pixels.count % width != 0)
        return report_error(builder->report, object->location,
                            "the environment's %zu pixels do not make whole rows of %zu; check "
                            "'width'",
                            pixels.count, width);
    return compile_pixels(builder, pixels.data, (int)width, (int)(pixels.count / width), 3);
}

static bool compile_sky(const Builder *builder) {
    const Object *object = builder->object;
    Environment *sky = builder->environment;
    Weather weather = {object_number(object, "sun_elevation"), object_number(object, "haze"),
                       object_vec3(object, "ground_albedo")};
    Vec3 sunlight;
    if (!start_panorama(builder, MAPPING_EQUIRECTANGULAR, SKY_WIDTH, SKY_HEIGHT))
        return false;
    if (!sky_paint(&sky->panorama, &weather, &sunlight))
        return report_no_memory(builder->report);
    if (!finish_panorama(builder, object_number(object, "sun_azimuth")))
        return false;
    sky->weight *= SKY_WEIGHT;

    Vec3 local = direction_from_angles(0, weather.sun_elevation);
    Vec3 toward_sun = vec3_add(vec3_scale(vec3_load(sky->axes[1]), local.y),
                               vec3_scale(vec3_load(sky->axes[2]), local.z));
    double size = object_number(object, "sun_size");
    if (size > 0)
        add_sun(builder->lights, vec3_normalize(toward_sun), fmax(size, LEAST_SUN_SIZE),
                (Tint){vec3_mul(sunlight, builder->strength.rgb), builder->strength.curve});
    return true;
}

static bool compile_studio(const Builder *builder) {
    if (!start_panorama(builder, MAPPING_EQUIRECTANGULAR, STUDIO_WIDTH, STUDIO_HEIGHT))
        return false;
    studio_paint(&builder->environment->panorama);
    builder->lights->least_lamp_share = STUDIO_LAMP_SHARE;
    return finish_following_panorama(builder);
}

// Lets the shadow on the stage's ground be sampled with no noise but the occluders' own.
static bool weigh_on_ground(const Builder *builder) {
    Environment *sky = builder->environment;
    Vec3 world_up = transform_column(&builder->sources->stage, 1), up;
    for (int i = 0; i < 3; i++)
        up.axis[i] = vec3_dot(vec3_load(sky->axes[i]), world_up);
    if (sky->form == ENVIRONMENT_GRADIENT) {
        Vec3 mean = vec3_lerp(vec3_load(sky->bottom), vec3_load(sky->top), 0.5 + up.y / 3);
        sky->ground_irradiance = (float)(M_PI * brightness(mean));
        return true;
    }
    return sky->panorama.mapping != MAPPING_EQUIRECTANGULAR ||
           panorama_weigh_on_ground(&sky->panorama, up, &sky->ground_irradiance) ||
           report_no_memory(builder->report);
}

bool environment_build(const LightSources *sources, Pool *pool, Lights *lights) {
    // In the order of environment_table.
    static bool (*const builders[])(const Builder *) = {compile_constant, compile_gradient,
                                                        compile_image, compile_sky, compile_studio};
    const Object *object = sources->environment;
    if (!object)
        return true;
    lights->distant_count++;
    Builder builder = {sources,
                       object,
                       sources->scene->report,
                       pool,
                       lights,
                       &lights->environment,
                       object_tint(sources->curves, object, "strength")};
    return builders[object_type_number(object)](&builder) &&
           (!sources->catches_shadow || weigh_on_ground(&builder));
}
