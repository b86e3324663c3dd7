#include "series/rig.h"

#include <stdlib.h>
#include <string.h>

static Outcome checked(const Rig *rig, bool ok) {
    return ok ? DONE : stop(FAILED, "%s", ir_error(rig->context));
}

static bool get_numbers(const Rig *rig, const char *object, const char *name, double *values,
                        size_t count) {
    ir_object *found;
    return ir_scene_find(rig->scene, object, &found) == IR_OK &&
           ir_get_numbers(found, name, values, count) == IR_OK;
}

// Empty where there is none.
static const char *get_text(const Rig *rig, const char *object, const char *name) {
    ir_object *found;
    const char *value;
    bool is_found = ir_scene_find(rig->scene, object, &found) == IR_OK &&
                    ir_get_string(found, name, &value) == IR_OK;
    return is_found && value ? value : "";
}

static bool holds_word(const Rig *rig, const char *object, const char *name, const char *word) {
    return strcmp(get_text(rig, object, name), word) == 0;
}

void rig_free(Rig *rig) {
    ir_render_destroy(rig->render);
    ir_scene_destroy(rig->scene);
    free(rig->passes);
    rig->render = NULL;
    rig->scene = NULL;
    rig->passes = NULL;
}

// Frames.

// The file is read for the first frame, and posed again for the others.
static Outcome go_to_frame(Rig *rig, long frame) {
    double time = series_time(rig->series, frame);
    rig->frame = frame;
    if (rig->scene)
        return checked(rig, set_numbers(rig->scene, "import", "time", &time, 1));
    Outcome outcome = arguments_load_at(rig->arguments, rig->context, rig->path,
                                        rig->series->is_animated ? &time : NULL, &rig->scene);
    if (outcome != DONE)
        return outcome;
    ir_scene_take_build(rig->scene, rig->earlier_load);
    rig->passes = formatted("%s", get_text(rig, "image", "passes"));
    return DONE;
}

static Outcome measure_frame(Rig *rig, long frame) {
    const char *json;
    Outcome outcome = go_to_frame(rig, frame);
    if (outcome != DONE || ir_scene_describe(rig->scene, &json) != IR_OK)
        return outcome != DONE ? outcome : checked(rig, false);
    json_t *facts = required(json_loads(json, 0, NULL)), *bounds = json_object_get(facts, "bounds");
    Vector low = vector_of(json_object_get(bounds, "low")), a = rig->low;
    Vector high = vector_of(json_object_get(bounds, "high")), b = rig->high;
    bool moves = json_array_size(json_object_get(facts, "animations")) > 0;
    rig->seconds = json_number_value(json_object_get(facts, "animation_seconds"));
    json_decref(facts);
    rig->low = (Vector){fmin(a.x, low.x), fmin(a.y, low.y), fmin(a.z, low.z)};
    rig->high = (Vector){fmax(b.x, high.x), fmax(b.y, high.y), fmax(b.z, high.z)};
    if (!moves && rig->series->source != VIEWS_TURNTABLE)
        return stop(FAILED, "%s: there is no animation to play; leave out --frames", rig->path);
    return DONE;
}

// It is no warning, since --strict should allow a pause at the end.
static void say_if_it_ends_early(const Rig *rig) {
    const double rounding = 1e-3; // Keys' times are floats.
    double last = ceil(rig->seconds * rig->series->frames_per_second - rounding);
    if (rig->seconds > 0 && last < (double)rig->series->last_frame &&
        !arguments_have(rig->arguments, "--quiet"))
        say("%s: the animation ends at frame %.0f, and later frames hold its last pose", rig->path,
            last);
}

static Outcome measure_animation(Rig *rig) {
    rig->low = (Vector){INFINITY, INFINITY, INFINITY};
    rig->high = times(-1, rig->low);
    Outcome outcome = DONE;
    for (long i = rig->series->first_frame; outcome == DONE && i <= rig->series->last_frame; i++)
        outcome = measure_frame(rig, i);
    if (outcome == DONE)
        say_if_it_ends_early(rig);
    return outcome;
}

// Framing is worked out from the scene, so a checkpoint goes by the options that asked for it.
static bool name_view(const Rig *rig, long view) {
    const Series *series = rig->series;
    if (series->source == VIEW_OF_SCENE && !series->is_animated)
        return true;
    const char *camera = series->source == VIEWS_OF_FILE   ? series->file.cameras[view].json
                         : series->source == VIEWS_SPREAD  ? "spread"
                         : series->source == VIEW_OF_SCENE ? "scene"
                                                           : "turntable";
    char *name =
        formatted("%s, view %ld of %ld, frames %ld:%ld at %g", camera, view, series->view_count,
                  series->first_frame, series->last_frame, series->frames_per_second);
    bool ok = ir_scene_name_view(rig->scene, name) == IR_OK;
    free(name);
    return ok;
}

static Outcome build(Rig *rig) {
    ir_render_destroy(rig->render);
    rig->render = NULL;
    rig->built_variant = rig->variant;
    rig->builds++;
    return checked(rig, variant_apply(rig->variant, rig->scene) &&
                            ir_render_create(rig->scene, &rig->render) == IR_OK);
}

static Outcome build_frame(Rig *rig, long frame) {
    Outcome outcome = go_to_frame(rig, frame);
    if (outcome != DONE)
        return outcome;
    if (!name_view(rig, 0))
        return checked(rig, false);
    if (rig->series->is_animated && !(set_vector(rig->scene, "stage", "low", rig->low) &&
                                      set_vector(rig->scene, "stage", "high", rig->high)))
        return checked(rig, false);
    return build(rig);
}

// Views.

// Views lie on a Fibonacci spiral, which gives each the same area. Where there is a ground, they
// stay above it.
static void find_orbit(const Rig *rig, long view, double orbit[2]) {
    const double golden_angle = 180 * (3 - sqrt(5));
    double count = (double)rig->series->view_count;
    if (rig->series->source == VIEWS_TURNTABLE) {
        orbit[0] = rig->orbit[0] + 360 * (double)view / count;
        orbit[1] = rig->orbit[1];
    } else {
        double span = holds_word(rig, "stage", "ground", "none") ? 2 : 1;
        orbit[0] = rig->orbit[0] + golden_angle * (double)view;
        orbit[1] = asin(1 - span * ((double)view + 0.5) / count) / DEGREE;
    }
}

static bool frame_view(const Rig *rig, long view) {
    double orbit[2];
    find_orbit(rig, view, orbit);
    return set_numbers(rig->scene, "camera", "orbit", orbit, 2) &&
           set_vector(rig->scene, "camera", "at", rig->pose.at);
}

// The camera that the scene now has, as the library resolves it. NULL where it cannot.
static json_t *resolve_camera(const Rig *rig) {
    json_t *facts =
        ir_render_update(rig->render, rig->scene) == IR_OK ? description_of(rig->render) : NULL;
    json_t *camera = json_incref(json_object_get(facts, "camera"));
    json_decref(facts);
    return camera;
}

// Finds the distance, and the size of an orthographic view, at which all views hold the scene.
static bool fit_views(Rig *rig) {
    for (long view = 0; view < rig->series->view_count; view++) {
        json_t *camera = frame_view(rig, view) ? resolve_camera(rig) : NULL;
        if (!camera)
            return false;
        Vector size = vector_of(json_object_get(camera, "size"));
        rig->distance = fmax(rig->distance, length(plus(pose_of(camera).from, -1, rig->pose.at)));
        rig->size[0] = fmax(rig->size[0], size.x);
        rig->size[1] = fmax(rig->size[1], size.y);
        json_decref(camera);
    }
    return true;
}

// A turntable's views stay framed, so that the ground's shadow ends inside each picture. Spread
// views get a plain pose, since a dataset's shadow must lie still on the ground.
static bool place_framed_view(const Rig *rig, long view) {
    if (rig->size[0] > 0 && !set_numbers(rig->scene, "camera", "size", rig->size, 2))
        return false;
    if (rig->series->source == VIEWS_TURNTABLE)
        return frame_view(rig, view) &&
               set_numbers(rig->scene, "camera", "distance", &rig->distance, 1);
    double orbit[2];
    find_orbit(rig, view, orbit);
    Vector right = {1, 0, 0}, up = stage_up(rig->scene), at = rig->pose.at;
    Pose pose = {plus(at, rig->distance, cross(right, up)), at, up};
    pose = pose_turned(pose_turned(pose, right, -orbit[1]), up, orbit[0]);
    return pose_apply(pose, rig->scene);
}

static Outcome place_camera(const Rig *rig, long view) {
    const Series *series = rig->series;
    if (series->source == VIEW_OF_SCENE)
        return DONE;
    if (!name_view(rig, view))
        return checked(rig, false);
    if (series->source == VIEWS_OF_FILE)
        return file_camera_apply(&series->file.cameras[view], rig->middle, rig->arguments,
                                 rig->context, rig->scene);
    if (rig->is_framed)
        return checked(rig, place_framed_view(rig, view));
    double angle = 360 * (double)view / (double)series->view_count;
    return checked(rig,
                   pose_apply(pose_turned(rig->pose, stage_up(rig->scene), angle), rig->scene));
}

static bool plan_views(Rig *rig) {
    json_t *facts = description_of(rig->render);
    if (!facts)
        return false;
    const json_t *bounds = json_object_get(facts, "bounds");
    rig->middle = times(0.5, plus(vector_of(json_object_get(bounds, "low")), 1,
                                  vector_of(json_object_get(bounds, "high"))));
    rig->pose = pose_of(json_object_get(facts, "camera"));
    rig->is_framed = json_is_true(json_object_get(json_object_get(facts, "camera"), "framed"));
    json_decref(facts);
    ViewSource source = rig->series->source;
    if (!rig->is_framed || (source != VIEWS_SPREAD && source != VIEWS_TURNTABLE))
        return true;
    // An `at` that was never set reads as zeros, and one that was set is where the camera looks.
    const double on_the_axis = 1e-9;
    double numbers[3];
    if (!get_numbers(rig, "camera", "orbit", rig->orbit, 2) ||
        !get_numbers(rig, "camera", "at", numbers, 3))
        return false;
    Vector at = {numbers[0], numbers[1], numbers[2]};
    bool is_given = length(plus(at, -1, rig->pose.at)) <=
                    on_the_axis * (length(rig->pose.from) + length(rig->pose.at));
    rig->pose.at = is_given ? at : rig->middle;
    return fit_views(rig);
}

// Exposure.

static bool add_reading(Rig *rig, double weight) {
    const double longest_side = 96;
    const uint32_t samples = 16;
    double size[2];
    if (!get_numbers(rig, "image", "size", size, 2))
        return false;
    // Never the full size, so that no picture keeps these samples.
    double scale = fmin(longest_side / fmax(size[0], size[1]), 0.5);
    double small[] = {ceil(size[0] * scale), ceil(size[1] * scale)};
    bool ok = set_numbers(rig->scene, "image", "size", small, 2) &&
              ir_render_update(rig->render, rig->scene) == IR_OK;
    json_t *facts = ok ? description_of(rig->render) : NULL;
    if (json_is_null(json_object_get(facts, "exposure"))) { // It goes by the picture.
        json_decref(facts);
        facts =
            ir_render_advance(rig->render, samples) == IR_OK ? description_of(rig->render) : NULL;
    }
    rig->exposure += weight * json_number_value(json_object_get(facts, "exposure"));
    ok = facts && set_numbers(rig->scene, "image", "size", size, 2);
    json_decref(facts);
    return ok;
}

// The mean over small renders of a few views.
static Outcome lock_exposure(Rig *rig) {
    const long most_readings = 8, views = rig->series->view_count;
    long readings = views < most_readings ? views : most_readings;
    Outcome outcome =
        checked(rig, ir_scene_set(rig->scene, "image.exposure", rig->metering) == IR_OK);
    rig->exposure = 0;
    for (long i = 0; i < readings && outcome == DONE; i++)
        if ((outcome = place_camera(rig, i * views / readings)) == DONE)
            outcome = checked(rig, add_reading(rig, 1 / (double)readings));
    return outcome;
}

static Outcome set_up(Rig *rig) {
    const Series *series = rig->series;
    Outcome outcome = series->is_animated ? measure_animation(rig) : DONE;
    if (outcome == DONE)
        outcome = build_frame(rig, series->first_frame);
    if (outcome == DONE && series->source != VIEW_OF_SCENE)
        outcome = checked(rig, plan_views(rig));
    if (outcome == DONE && series_length(series) > 1)
        rig->metering = holds_word(rig, "image", "exposure", "auto")       ? "auto"
                        : holds_word(rig, "image", "exposure", "incident") ? "incident"
                                                                           : NULL;
    return outcome == DONE && rig->metering ? lock_exposure(rig) : outcome;
}

// The framing stays. The exposure is metered again, as it would be for this variant alone.
static Outcome switch_variant(Rig *rig) {
    long first = rig->series->first_frame;
    Outcome outcome = rig->frame != first ? build_frame(rig, first)
                      : name_view(rig, 0) ? build(rig)
                                          : checked(rig, false);
    return outcome == DONE && rig->metering ? lock_exposure(rig) : outcome;
}

Outcome rig_aim(Rig *rig, Shot shot) {
    Outcome outcome = !rig->render                         ? set_up(rig)
                      : rig->built_variant != rig->variant ? switch_variant(rig)
                                                           : DONE;
    if (outcome == DONE && shot.frame != rig->frame)
        outcome = build_frame(rig, shot.frame);
    if (outcome != DONE || !rig->scene || (outcome = place_camera(rig, shot.view)) != DONE)
        return outcome;
    if (rig->metering && !set_numbers(rig->scene, "image", "exposure", &rig->exposure, 1))
        return checked(rig, false);
    if (rig->series->source != VIEW_OF_SCENE || rig->metering)
        outcome = checked(rig, ir_render_update(rig->render, rig->scene) == IR_OK);
    if (!series_is_numbered(rig->series) && !rig->keeps_scene) { // The render needs the memory.
        ir_scene_destroy(rig->scene);
        rig->scene = NULL;
    }
    return outcome;
}

Outcome rig_snapshot(Rig *rig, Shot shot, ir_render **render) {
    *render = NULL;
    long built = rig->frame;
    Outcome outcome = shot.frame != built ? go_to_frame(rig, shot.frame) : DONE;
    if (outcome == DONE && (outcome = place_camera(rig, shot.view)) == DONE)
        outcome = checked(rig, ir_render_create(rig->scene, render) == IR_OK);
    return outcome == DONE && shot.frame != built ? go_to_frame(rig, built) : outcome;
}
