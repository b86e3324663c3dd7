#include "render/develop/flow.h"

#include <float.h>

#include "compile/distortion.h"
#include "render/develop/counterparts.h"

// A camera at one moment.
typedef struct {
    const World *world;
    Transform to_camera;
} View;

static View view_of(SceneState state) {
    const Camera *camera = &state.world->camera;
    Transform pose = pose_at(camera->keys, camera->key_count, state.moment);
    return (View){state.world, transform_inverse(&pose)};
}

// From camera space to the plane of the picture's edges, undoing kernel/integrator/camera.h.
// Returns whether the lens takes the point in; the result means little where it does not.
static bool project(const Camera *camera, Vec3 point, Vec3 *on_film) {
    if (camera->type == CAMERA_ORTHOGRAPHIC) {
        *on_film = point;
        return true;
    }
    if (camera->type == CAMERA_EQUIRECTANGULAR) {
        *on_film = vec3(atan2(point.x, -point.z) / M_PI,
                        atan2(point.y, hypot(point.x, point.z)) / M_PI_2, 0);
        return true;
    }
    bool is_fisheye = camera->type == CAMERA_FISHEYE;
    double off_axis = hypot(point.x, point.y);
    double radius = is_fisheye ? atan2(off_axis, -point.z) : off_axis / -point.z;
    double scale = off_axis > 0 ? radius / off_axis : 0;
    *on_film = vec3(point.x * scale, point.y * scale, 0);
    if (has_distortion(camera)) {
        *on_film = distortion_apply(&camera->distortion, on_film->x, -on_film->y);
        on_film->y = -on_film->y;
    }
    return (is_fisheye || point.z < 0) &&
           (!has_distortion(camera) || radius <= camera->distortion.range);
}

// Gives the column and the row.
static bool find_pixel(const View *view, Vec3 point, bool is_direction, Vec3 *pixel) {
    const Camera *camera = &view->world->camera;
    const Settings *settings = &view->world->settings;
    Vec3 local = (is_direction ? transform_vector : transform_point)(&view->to_camera, point), film;
    bool is_taken_in = project(camera, local, &film);
    *pixel = vec3((film.x - camera->left) / (camera->right - camera->left) * settings->width,
                  (camera->top - film.y) / (camera->top - camera->bottom) * settings->height, 0);
    return is_taken_in;
}

// The environment may have turned, as a studio does that follows the camera.
static Vec3 follow_sky(const World *from, Vec3 direction, const World *to) {
    const Environment *old = &from->lights.environment, *turned = &to->lights.environment;
    Vec3 result = direction;
    for (int i = 0; i < 3; i++) {
        Vec3 axis = vec3_load(old->axes[i]), move = vec3_sub(vec3_load(turned->axes[i]), axis);
        if (vec3_length(vec3_load(turned->axes[i])) > 0)
            result = vec3_add(result, vec3_scale(move, vec3_dot(direction, axis)));
    }
    return result;
}

typedef struct {
    View here, there;
    SceneState other;
    Counterparts counterparts;
    const Survey *surveys;
    Image *flow;
} FlowJob;

static Vec3 flow_at(const FlowJob *job, const Survey *survey) {
    const World *world = job->here.world;
    const Vec3 unknown = vec3(NAN, NAN, 0);
    bool is_sky = survey->t == INFINITY;
    Vec3 here = vec3_load(survey->point), there, start, end;
    if (is_sky && (!world->settings.shows_environment || vec3_length(here) == 0 ||
                   world->camera.type == CAMERA_ORTHOGRAPHIC))
        return vec3(0, 0, 0);
    if (is_sky)
        there = follow_sky(world, here, job->other.world);
    else if (!counterparts_follow(&job->counterparts, world, survey, job->other, &here, &there))
        return unknown;
    find_pixel(&job->here, here, is_sky, &start);
    bool is_taken_in = find_pixel(&job->there, there, is_sky, &end);
    Vec3 flow = vec3_sub(end, start);
    if (world->camera.type == CAMERA_EQUIRECTANGULAR) // By the short way around.
        flow.x = remainder(flow.x, world->settings.width);
    // Rounding may put a still point at the lens's very rim outside it.
    return (is_taken_in || vec3_length(flow) == 0) && vec3_length(flow) < FLT_MAX ? flow : unknown;
}

static void fill_row(void *context, size_t row, __attribute__((unused)) int worker) {
    const FlowJob *job = context;
    size_t width = (size_t)job->flow->width;
    float *values = job->flow->pixels;
    for (size_t i = row * width; i < (row + 1) * width; i++) {
        Vec3 flow = flow_at(job, &job->surveys[i]);
        values[2 * i] = (float)flow.x;
        values[2 * i + 1] = (float)flow.y;
    }
}

static bool choose_other_state(const Render *render, bool is_forward, SceneState *other) {
    const World *world = &render->world, *neighbor = is_forward ? render->next : render->previous;
    if (!neighbor) {
        *other = (SceneState){world, is_forward ? MOMENT_CLOSE : MOMENT_BEFORE};
        if (!world->has_motion && world->camera.key_count == 1)
            report_warning(render->report, NOWHERE,
                           "the flow is 0, since nothing moves; render a series, give a shape "
                           "'transform_end', or give the render a previous or next state");
        return report_ok(render->report);
    }
    *other = (SceneState){neighbor, MOMENT_OPEN};
    const Settings *own = &world->settings, *its = &neighbor->settings;
    return (own->width == its->width && own->height == its->height) ||
           report_error(render->report, NOWHERE,
                        "there is no flow from a picture of %d x %d to one of %d x %d; give both "
                        "the same size",
                        own->width, own->height, its->width, its->height);
}

bool flow_develop(const Render *render, Pass pass, const Survey *surveys, Image *flow) {
    const World *world = &render->world;
    SceneState other;
    if (!choose_other_state(render, pass == PASS_FLOW, &other))
        return false;
    FlowJob job = {view_of((SceneState){world, MOMENT_OPEN}), view_of(other), other,
                   .surveys = surveys, flow};
    if (counterparts_find(world, surveys, (size_t)flow->width * (size_t)flow->height, other.world,
                          &job.counterparts))
        pool_for(render->engine->pool, (size_t)flow->height, fill_row, &job);
    else
        report_set_no_memory(render->report);
    if (job.counterparts.has_doubts)
        report_warning(
            render->report, NOWHERE,
            "a shape's number of vertices, strands or points changes between states, or it "
            "is a cage that deforms and has no 'levels', so its flow follows only its transform");
    counterparts_free(&job.counterparts);
    return report_ok(render->report);
}
