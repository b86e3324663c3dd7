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
    builder->environment->is_even = true;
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

// Panoramas.

// A finished one, as the cache has it.
typedef struct {
    Panorama map;
    double mean;   // Of its brightness.
    Vec3 sunlight; // Of a sky.
} Painting;

// Creates its panorama, and fills in the texels' radiance. False after a report.
typedef bool Painter(const Builder *builder, const void *subject, Painting *painting);

static void release_painting(void *painting) {
    world_member_release(lights.environment.panorama, &((Painting *)painting)->map);
}

// From the irradiance that its texels give.
static float irradiance_of(const Panorama *map, double unscaled) {
    return (float)fmin(unscaled * map->scale, M_PI * MOST_RADIANCE);
}

// `key` stands for the subject. NULL after a report.
static const Painting *use_panorama(const Builder *builder, Digest key, Painter *paint,
                                    const void *subject) {
    Cache *cache = builder->sources->cache;
    // Only the strength's tint goes into the texels, so dimming it paints nothing again.
    double scale = vec3_largest(builder->strength.rgb);
    Vec3 tint = builder->strength.rgb;
    for (int i = 0; i < 3 && scale > 0; i++)
        tint.axis[i] /= scale;
    key = digest_of(key, tint);
    const Painting *found = cache_find(cache, key);
    if (!found) {
        Painting painting = {0};
        if (!paint(builder, subject, &painting)) {
            release_painting(&painting);
            return NULL;
        }
        painting.mean = panorama_finish(&painting.map, tint, builder->pool);
        if (!(found = cache_add(cache, key, &painting, sizeof painting, release_painting))) {
            report_set_no_memory(builder->report);
            return NULL;
        }
    }
    Environment *environment = builder->environment;
    environment->form = ENVIRONMENT_PANORAMA;
    environment->panorama = found->map;
    world_member_hold(lights.environment.panorama, &environment->panorama);
    environment->panorama.curve = builder->strength.curve;
    environment->panorama.scale = (float)scale;
    environment->weight = irradiance_of(&environment->panorama, M_PI * found->mean);
    return found;
}

// For one that may turn with the camera.
static bool orient_following(const Builder *builder) {
    if (!orient(builder, 0))
        return false;
    builder->lights->follows_camera = object_flag(builder->object, "follow");
    for (int i = 0; i < 3; i++)
        builder->lights->front_axes[i] = vec3_load(builder->environment->axes[i]);
    return true;
}

// For floats, of which a pixel's first three are linear RGB.
static bool paint_floats(const Builder *builder, const Image *image, Painting *painting) {
    Mapping mapping = (Mapping)object_word(builder->object, "mapping");
    if (mapping == MAPPING_EQUAL_AREA && image->width != image->height)
        return report_error(builder->report, builder->object->location,
                            "an equal-area environment map must be square, and this one is %dx%d; "
                            "if it is a panorama, use the equirectangular mapping",
                            image->width, image->height);
    if (!panorama_create(&painting->map, mapping, image->width, image->height))
        return report_no_memory(builder->report);
    const float *pixel = image->pixels;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++, pixel += image->channels)
            memcpy(panorama_row(&painting->map, y)[x].radiance, pixel, 3 * sizeof *pixel);
    return true;
}

static bool is_srgb(const Builder *builder) {
    return object_word(builder->object, "encoding") == 0;
}

static bool paint_image(const Builder *builder, const void *subject, Painting *painting) {
    const Image *image = subject;
    if (image->type == PIXEL_F32 && image->channels >= 3)
        return paint_floats(builder, image, painting);
    Image linear = {0};
    bool ok = image_to_linear(image, is_srgb(builder), &linear, builder->report) &&
              paint_floats(builder, &linear, painting);
    image_free(&linear);
    return ok;
}

// `key` stands for its pixels.
static bool use_image(const Builder *builder, Digest key, const Image *image) {
    const int32_t facts[] = {image->width, object_word(builder->object, "mapping"),
                             is_srgb(builder)};
    return use_panorama(builder, digest_of(key, facts), paint_image, image) &&
           orient_following(builder);
}

// With no path, it is the file in `data`.
static bool decode_file(const Builder *builder, const char *path, Image *image) {
    Scene *scene = builder->sources->scene;
    Array data = object_array(builder->object, "data");
    if (!path)
        return image_decode((Bytes){(char *)data.data, data.count}, "the environment's data", image,
                            scene->report);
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
                                           builder->sources->scene->confinement, path,
                                           object_array(builder->object, "data").data);
    if (!cached)
        return report_no_memory(builder->report);
    const Image *image = &cached->image;
    if (!image->pixels && !decode_file(builder, path, &cached->image))
        return false;
    Buffer pixels = {0};
    if (!cached_image_share(cached, &pixels))
        return report_no_memory(builder->report);
    Digest key = digest_number(digest_text(0, "environment file"), storage_version(pixels.storage));
    buffer_release(&pixels);
    return use_image(builder, key, image);
}

static bool compile_image(const Builder *builder) {
    const Object *object = builder->object;
    const char *path = object_text(object, "path");
    Array pixels = object_array(object, "pixels");
    bool has_data = object_array(object, "data").count > 0;
    if ((path != NULL) + (pixels.count > 0) + has_data != 1)
        return report_error(
            builder->report, object->location,
            "an image environment needs either 'path' or 'pixels'; give one of them");
    if (path || has_data)
        return compile_file(builder, path);
    size_t width = (size_t)object_number(object, "width");
    if (pixels.count % width != 0)
        return report_error(builder->report, object->location,
                            "the environment's %zu pixels do not make whole rows of %zu; check "
                            "'width'",
                            pixels.count, width);
    Image image = {(int)width, (int)(pixels.count / width), 3, PIXEL_F32, (void *)pixels.data};
    return use_image(builder, digest_number(digest_text(0, "environment pixels"), pixels.revision),
                     &image);
}

static bool paint_sky(const Builder *builder, const void *weather, Painting *painting) {
    return (panorama_create(&painting->map, MAPPING_EQUIRECTANGULAR, SKY_WIDTH, SKY_HEIGHT) &&
            sky_paint(&painting->map, weather, builder->pool, &painting->sunlight)) ||
           report_no_memory(builder->report);
}

static bool compile_sky(const Builder *builder) {
    const Object *object = builder->object;
    Environment *sky = builder->environment;
    Weather weather = {object_number(object, "sun_elevation"), object_number(object, "haze"),
                       object_vec3(object, "ground_albedo")};
    const Painting *painting =
        use_panorama(builder, digest_of(digest_text(0, "sky"), weather), paint_sky, &weather);
    if (!painting || !orient(builder, object_number(object, "sun_azimuth")))
        return false;
    sky->weight *= SKY_WEIGHT;
    sky->is_even = true;

    Vec3 local = direction_from_angles(0, weather.sun_elevation);
    Vec3 toward_sun = vec3_add(vec3_scale(vec3_load(sky->axes[1]), local.y),
                               vec3_scale(vec3_load(sky->axes[2]), local.z));
    double size = object_number(object, "sun_size");
    if (size > 0)
        add_sun(
            builder->lights, vec3_normalize(toward_sun), fmax(size, LEAST_SUN_SIZE),
            (Tint){vec3_mul(painting->sunlight, builder->strength.rgb), builder->strength.curve});
    return true;
}

static bool paint_studio(const Builder *builder, const void *subject, Painting *painting) {
    (void)subject;
    if (!panorama_create(&painting->map, MAPPING_EQUIRECTANGULAR, STUDIO_WIDTH, STUDIO_HEIGHT))
        return report_no_memory(builder->report);
    studio_paint(&painting->map);
    return true;
}

static bool compile_studio(const Builder *builder) {
    builder->lights->least_lamp_share = STUDIO_LAMP_SHARE;
    return use_panorama(builder, digest_text(0, "studio"), paint_studio, NULL) &&
           orient_following(builder);
}

// The ground.

typedef struct {
    CellTable table;
    float irradiance;
} GroundWeights;

static void release_ground_weights(void *weights) {
    world_member_release(lights.environment.panorama.on_ground, &((GroundWeights *)weights)->table);
}

// `up` is in the panorama's frame. NULL when memory is out.
static const GroundWeights *find_ground_weights(const Builder *builder, Vec3 up) {
    const Panorama *map = &builder->environment->panorama;
    up = vec3_add(up, vec3(0, 0, 0)); // Turns -0 into 0.
    Digest key = digest_of(
        digest_number(digest_text(0, "ground"), storage_version(map->texels.storage)), up);
    const GroundWeights *found = cache_find(builder->sources->cache, key);
    if (found)
        return found;
    GroundWeights weights = {0};
    if (panorama_weigh_on_ground(map, up, builder->pool, &weights.table, &weights.irradiance))
        return cache_add(builder->sources->cache, key, &weights, sizeof weights,
                         release_ground_weights);
    release_ground_weights(&weights);
    return NULL;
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
    if (sky->panorama.mapping != MAPPING_EQUIRECTANGULAR)
        return true;
    const GroundWeights *weights = find_ground_weights(builder, up);
    if (!weights)
        return report_no_memory(builder->report);
    sky->panorama.on_ground = weights->table;
    world_member_hold(lights.environment.panorama.on_ground, &weights->table);
    sky->ground_irradiance = irradiance_of(&sky->panorama, weights->irradiance);
    return true;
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
