// Poses nodes at one time of an animation, by Appendix C of the glTF 2.0 specification.
#include <string.h>

#include "formats/gltf/accessor.h"
#include "formats/gltf/node.h"

typedef enum { LINEAR, STEP, CUBIC_SPLINE } Interpolation;
static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};

typedef enum { PATH_TRANSLATION, PATH_ROTATION, PATH_SCALE, PATH_WEIGHTS } Path;
static const char *const paths[] = {"translation", "rotation", "scale", "weights", NULL};
static const int path_widths[] = {3, 4, 3, 1};

// A sampler at one time.
typedef struct {
    Interpolation interpolation;
    const Accessor *output;
    size_t targets;       // Values to a key: more than one only for weights.
    size_t before, after; // The keys on either side; the same one beyond the ends.
    double span, fraction;
} Moment;

static double key_time(const Accessor *times, size_t key) {
    double time;
    accessor_read(times, key, &time);
    return time;
}

static void find_keys(const Accessor *times, double time, Moment *moment) {
    size_t reached = 0; // How many keys are not later than `time`.
    for (size_t high = times->count; reached < high;) {
        size_t middle = (reached + high) / 2;
        if (key_time(times, middle) <= time)
            reached = middle + 1;
        else
            high = middle;
    }
    moment->before = reached > 0 ? reached - 1 : 0;
    moment->after = reached < times->count ? reached : times->count - 1;
    double start = key_time(times, moment->before);
    moment->span = key_time(times, moment->after) - start;
    moment->fraction = moment->span > 0 ? (time - start) / moment->span : 0;
}

static bool read_sampler(Gltf *gltf, const json_t *sampler, Path path, double time,
                         Moment *moment) {
    if (!gltf_require(gltf, sampler, "input") || !gltf_require(gltf, sampler, "output"))
        return false;
    const Accessor *times = gltf_accessor(gltf, sampler, "input", 1, 1);
    moment->output = gltf_accessor(gltf, sampler, "output", path_widths[path], path_widths[path]);
    moment->interpolation =
        (Interpolation)gltf_word(gltf, sampler, "interpolation", interpolations);
    if (!times || !moment->output)
        return false;
    size_t values = times->count * (moment->interpolation == CUBIC_SPLINE ? 3 : 1);
    moment->targets = values > 0 ? moment->output->count / values : 0;
    if (moment->targets == 0 || moment->output->count % values != 0 ||
        (path != PATH_WEIGHTS && moment->targets != 1))
        return gltf_error(gltf, sampler, "%zu outputs don't fit %zu %s keys", moment->output->count,
                          times->count, interpolations[moment->interpolation]);
    find_keys(times, time, moment);
    gltf->seconds = fmax(gltf->seconds, key_time(times, times->count - 1));
    return gltf_ok(gltf);
}

// A Hermite spline. Each key holds the tangents into it, its values, and the tangents out of it.
static void sample_spline(const Moment *moment, size_t target, double *value) {
    double t = moment->fraction, s = 1 - t;
    const size_t rows[] = {3 * moment->before + 1, 3 * moment->before + 2, 3 * moment->after,
                           3 * moment->after + 1};
    const double basis[] = {s * s * (1 + 2 * t), moment->span * s * s * t,
                            -moment->span * s * t * t, t * t * (1 + 2 * s)};
    memset(value, 0, (size_t)moment->output->width * sizeof *value);
    for (size_t term = 0; term < COUNT_OF(rows); term++) {
        double control[4];
        accessor_read(moment->output, rows[term] * moment->targets + target, control);
        for (int i = 0; i < moment->output->width; i++)
            value[i] += basis[term] * control[i];
    }
}

static void sample(const Moment *moment, Path path, size_t target, double *value) {
    if (moment->interpolation == CUBIC_SPLINE) {
        sample_spline(moment, target, value);
        return;
    }
    accessor_read(moment->output, moment->before * moment->targets + target, value);
    if (moment->interpolation == STEP || moment->fraction == 0)
        return;
    double next[4];
    accessor_read(moment->output, moment->after * moment->targets + target, next);
    if (path == PATH_ROTATION) {
        Quaternion turn =
            quaternion_slerp((Quaternion){value[0], value[1], value[2], value[3]},
                             (Quaternion){next[0], next[1], next[2], next[3]}, moment->fraction);
        memcpy(value, &turn, sizeof turn);
        return;
    }
    for (int i = 0; i < moment->output->width; i++)
        value[i] += (next[i] - value[i]) * moment->fraction;
}

static bool set_weights(Gltf *gltf, const json_t *channel, const Moment *moment, Node *node) {
    const json_t *primitives =
        gltf_get(gltf_link(gltf, node->json, "mesh", "meshes"), "primitives");
    size_t targets = json_array_size(gltf_get(json_array_get(primitives, 0), "targets"));
    if (targets == 0) // Exporters that drop a mesh's targets may leave its channel.
        return gltf_ok(gltf);
    if (moment->targets != targets)
        return gltf_error(
            gltf, channel,
            "the animation has %zu weights for each key, but the mesh has %zu targets",
            moment->targets, targets);
    node->weight_count = targets;
    node->weights = gltf_scratch(gltf, targets, sizeof *node->weights);
    for (size_t i = 0; node->weights && i < targets; i++)
        sample(moment, PATH_WEIGHTS, i, &node->weights[i]);
    return node->weights;
}

static bool play_channel(Gltf *gltf, const json_t *channel, const json_t *samplers, double time) {
    const json_t *target = gltf_object(gltf, channel, "target");
    Node *node = gltf_node(gltf, gltf_link(gltf, target, "node", "nodes"));
    if (!node) // It drives something that an extension defines.
        return gltf_ok(gltf);
    if (!gltf_require(gltf, target, "path") || !gltf_require(gltf, channel, "sampler"))
        return false;
    Path path = (Path)gltf_word(gltf, target, "path", paths);
    const json_t *sampler =
        gltf_pick(gltf, channel, "sampler", gltf_get(channel, "sampler"), samplers);
    Moment moment;
    if (!sampler || !read_sampler(gltf, sampler, path, time, &moment))
        return false;

    if (path == PATH_WEIGHTS)
        return set_weights(gltf, channel, &moment, node);
    double *parts[] = {node->pose.translation, node->pose.rotation, node->pose.scale};
    sample(&moment, path, 0, parts[path]);
    node->is_animated = true;
    return true;
}

// It checks nothing, since a model at rest should load even if its animation is damaged.
void gltf_find_morphing_nodes(Gltf *gltf) {
    const json_t *channels = gltf_get(gltf->animation, "channels");
    const json_t *nodes = gltf_get(gltf->root, "nodes");
    for (size_t i = 0; i < json_array_size(channels); i++) {
        const json_t *target = gltf_get(json_array_get(channels, i), "target");
        const json_t *index = gltf_get(target, "node");
        const char *path = json_string_value(gltf_get(target, "path"));
        double number = json_is_real(index) ? json_real_value(index) : -1;
        if (path && strcmp(path, paths[PATH_WEIGHTS]) == 0 && number >= 0 &&
            number < (double)json_array_size(nodes))
            gltf_node(gltf, json_array_get(nodes, (size_t)number))->morphs = true;
    }
}

bool gltf_animate(Gltf *gltf, const json_t *animation, double time) {
    const json_t *channels = gltf_objects(gltf, animation, "channels");
    const json_t *samplers = gltf_objects(gltf, animation, "samplers");
    gltf->seconds = 0;
    for (size_t i = 0; i < json_array_size(channels); i++)
        if (!play_channel(gltf, json_array_get(channels, i), samplers, time))
            return false;
    return gltf_ok(gltf);
}
