// irradia view SCENE. One thread takes turns at input, rendering and drawing: the render's progress
// function cancels it when input is waiting or the window is due, and the next run goes on.
#include <string.h>
#include <unistd.h>

#include "job/progress.h"
#include "output/outputs.h"
#include "viewer.h"

#define PREVIEW_SECONDS 0.03 // What a picture may take while the camera moves.
#define REST_SECONDS 0.1     // After which the camera counts as still.
#define SLICE_SECONDS 0.3    // Between pictures, and between looks at the files.

static void on_progress(void *user, double fraction, __attribute__((unused)) uint64_t samples) {
    Viewer *viewer = user;
    if (viewer->stage == STAGE_STALE)
        return;
    if (viewer->stage == STAGE_REFINING)
        viewer->fraction = fraction;
    if (input_is_waiting() || clock_seconds() - viewer->slice_began > SLICE_SECONDS)
        ir_render_cancel(viewer->viewed.render);
}

// Gives the render what the user has chosen, at a share of its full size.
static bool update(const Viewer *viewer, double scale) {
    const ViewedScene *viewed = &viewer->viewed;
    double size[] = {ceil(viewed->size[0] * scale), ceil(viewed->size[1] * scale)};
    return set_numbers(viewed->scene, "image", "size", size, 2) &&
           (!viewer->has_moved || orbit_apply(&viewer->orbit, viewed->scene)) &&
           (!viewer->has_exposure ||
            set_numbers(viewed->scene, "image", "exposure", &viewer->exposure, 1)) &&
           ir_render_update(viewed->render, viewed->scene) == IR_OK;
}

static void enter(Viewer *viewer, Stage stage) {
    viewer->stage = stage;
    viewer->stage_began = clock_seconds();
    viewer->wants_picture = true;
}

static ir_status render_preview(Viewer *viewer) {
    const double smallest_scale = 1.0 / 16;
    ir_status status = update(viewer, viewer->preview_scale)
                           ? ir_render_advance(viewer->viewed.render, 1)
                           : IR_ERROR;
    double seconds = clock_seconds() - viewer->slice_began;
    if (seconds > 2 * PREVIEW_SECONDS && viewer->preview_scale > smallest_scale)
        viewer->preview_scale /= 2;
    else if (seconds < PREVIEW_SECONDS / 3 && viewer->preview_scale < 0.5)
        viewer->preview_scale *= 2;
    viewer->fraction = 0;
    enter(viewer, STAGE_PREVIEWED);
    return status;
}

static Outcome render_slice(Viewer *viewer) {
    ir_render *render = viewer->viewed.render;
    ir_render_on_progress(render, on_progress, viewer);
    viewer->slice_began = clock_seconds();
    ir_status status = IR_OK;
    if (viewer->stage == STAGE_STALE) {
        status = render_preview(viewer);
    } else if (!update(viewer, 1)) {
        status = IR_ERROR;
    } else if (viewer->stage == STAGE_PREVIEWED) {
        viewer->wants_picture = false; // The preview stays until every pixel has a sample.
        if ((status = ir_render_advance(render, 1)) == IR_OK)
            enter(viewer, STAGE_REFINING);
    } else if (viewer->stage == STAGE_REFINING) {
        enter(viewer, (status = ir_render_run(render)) == IR_OK ? STAGE_FINISHED : STAGE_REFINING);
    }
    return status == IR_CANCELLED ? DONE : outcome_of(viewer->context, status);
}

// The denoiser is too slow to run on every picture along the way.
static Outcome show(Viewer *viewer) {
    bool is_finished = viewer->stage == STAGE_FINISHED;
    const char *pass = !is_finished && strcmp(viewer->pass, "color") == 0 ? "noisy" : viewer->pass;
    ir_render *render = viewer->viewed.render;
    // Where only denoising fails, the window stays, and the noisy picture can be saved.
    if (viewer->wants_picture &&
        window_take(&viewer->window, viewer->context, render, pass) != DONE &&
        (strcmp(pass, "color") != 0 ||
         window_take(&viewer->window, viewer->context, render, "noisy") != DONE))
        return FAILED;
    viewer->wants_picture = false;
    char exposure[32] = "";
    if (viewer->has_exposure)
        snprintf(exposure, sizeof exposure, ", exposure %+.1f", viewer->exposure);
    const SceneVariant *variant = viewer->variant;
    char *title =
        formatted("%s - %s%s%s%s - %d%%", variant->path, variant->choice ? variant->label : "",
                  variant->choice ? ", " : "", viewer->pass, exposure,
                  is_finished ? 100 : (int)fmin(100 * viewer->fraction, 99));
    window_draw(&viewer->window, viewer->error ? viewer->error : title, viewer->error);
    free(title);
    return DONE;
}

// A scene that cannot be read leaves the last good one on show.
static void reload(Viewer *viewer) {
    ViewedScene fresh;
    free(viewer->error);
    viewer->error = NULL;
    viewer->wants_reload = false;
    if (viewed_scene_load(&fresh, &viewer->viewed, viewer->arguments, viewer->series,
                          viewer->variant, viewer->context) != DONE) {
        viewer->error = formatted("%s", ir_error(viewer->context));
        return;
    }
    // The user's camera stays, unless the scene's is now of another kind.
    if (!viewer->has_moved || (viewer->orbit.size[0] > 0) != (fresh.home.size[0] > 0)) {
        viewer->orbit = fresh.home;
        viewer->has_moved = false;
    }
    viewed_scene_take_over_watch(&fresh, &viewer->viewed);
    viewed_scene_free(&viewer->viewed);
    viewer->viewed = fresh;
    viewer->stage = STAGE_STALE;
}

// The file's list is read each time, since the file may have changed.
static void show_next_variant(Viewer *viewer) {
    const char *shown = viewer->variant->choice;
    SceneVariants offered = variants_of_file(viewer->context, viewer->variant->path);
    size_t next =
        1 + variants_find(&offered, shown ? shown
                                          : arguments_setting(viewer->arguments, "--variant",
                                                              "import.variant"));
    viewer->wants_next_variant = false;
    if (offered.count == 0) {
        say("%s has no variants to show", viewer->variant->path);
        scene_variants_free(&offered);
        return;
    }
    scene_variants_free(&viewer->variants);
    viewer->variants = offered;
    viewer->variant = &offered.items[next < offered.count ? next : 0];
    free(viewer->error);
    viewer->error =
        viewed_scene_show_variant(&viewer->viewed, viewer->variant, viewer->context) == DONE
            ? NULL
            : formatted("%s", ir_error(viewer->context));
    viewer->stage = STAGE_STALE;
}

// #### counts on from the pictures that exist. A failure is told, and the window stays.
static void save(Viewer *viewer) {
    const Series numbered = {.view_count = 2};
    const char *named = arguments_value(viewer->arguments, "-o");
    Outputs outputs = outputs_of(viewer->arguments, &numbered, viewer->variant, 0);
    for (long number = 1; (!named || strstr(named, "##")) &&
                          picture_exists(outputs.pictures[outputs.picture_count - 1]);
         number++) {
        outputs_free(&outputs);
        outputs = outputs_of(viewer->arguments, &numbered, viewer->variant, number);
    }
    for (size_t i = 0; i < outputs.picture_count; i++) {
        ir_status status = ir_render_save(viewer->viewed.render, outputs.pictures[i]);
        if (outcome_of(viewer->context, status) == DONE)
            say("saved %s", outputs.pictures[i]);
    }
    outputs_free(&outputs);
    viewer->wants_save = false;
}

static Outcome run(Viewer *viewer) {
    while (!viewer->wants_to_quit) {
        if (clock_seconds() - viewer->files_checked > SLICE_SECONDS) {
            viewer->files_checked = clock_seconds();
            viewer->wants_reload |= viewed_scene_has_changed(&viewer->viewed);
        }
        if (viewer->wants_reload)
            reload(viewer);
        if (viewer->wants_next_variant)
            show_next_variant(viewer);
        bool may_move_on = viewer->stage != STAGE_PREVIEWED ||
                           clock_seconds() - viewer->stage_began > REST_SECONDS;
        if ((may_move_on && render_slice(viewer) != DONE) || show(viewer) != DONE)
            return FAILED;
        if (viewer->wants_save && viewer->stage >= STAGE_REFINING)
            save(viewer);
        bool has_just_moved = viewer->stage == STAGE_PREVIEWED &&
                              clock_seconds() - viewer->stage_began <= REST_SECONDS;
        viewer_take_input(viewer, viewer->stage == STAGE_FINISHED ? SLICE_SECONDS
                                  : has_just_moved                ? REST_SECONDS
                                                                  : 0);
    }
    return DONE;
}

static Outcome view(const Arguments *arguments, ir_context *context) {
    Series series;
    Viewer viewer = {arguments, &series, context, .pass = "color", .preview_scale = 0.25};
    viewer.variants = variants_to_render(arguments, context, arguments->files[0]);
    viewer.variant = viewer.variants.items;
    Outcome outcome = series_plan(arguments, &series);
    series.view_count = 1; // Of a camera file, the first.
    if (outcome == DONE)
        outcome =
            viewed_scene_load(&viewer.viewed, NULL, arguments, &series, viewer.variant, context);
    if (outcome == DONE && (outcome = window_connect()) == DONE)
        outcome = window_open(&viewer.window, viewer.viewed.size[0], viewer.viewed.size[1]);
    if (outcome == DONE) {
        if (isatty(STDERR_FILENO) && !arguments_have(arguments, "--quiet"))
            fputs(viewer_keys, stderr);
        viewer.orbit = viewer.viewed.home;
        outcome = run(&viewer);
    }
    viewed_scene_free(&viewer.viewed);
    scene_variants_free(&viewer.variants);
    series_free(&series);
    free(viewer.error);
    return outcome;
}

// It gets the words of `irradia view ...` as they were, which that program has checked.
int main(int count, char **words) {
    Arguments arguments;
    Outcome outcome = arguments_parse(count, words, &arguments);
    if (outcome == DONE && (arguments.command != VIEW || arguments.file_count != 1))
        outcome = stop(WRONG_USAGE, "start this program as irradia view SCENE");
    ir_context *context = required(ir_context_create());
    show_warnings(context, arguments_have(&arguments, "--quiet"), NULL);
    if (outcome == DONE && (outcome = arguments_prepare(&arguments, context)) == DONE)
        outcome = view(&arguments, context);
    ir_context_destroy(context);
    arguments_free(&arguments);
    return outcome;
}
