#include "compile/dicing/view.h"

#include "compile/camera.h"

// How far from its axis a ray through the picture's farthest corner is, between unit vectors.
static double cone_of(const Object *camera, Vec3 half) {
    CameraType type = (CameraType)object_type_number(camera);
    if (type == CAMERA_EQUIRECTANGULAR)
        return 2;
    Vec3 shift = object_vec3(camera, "shift");
    double reach = hypot(half.x * (1 + 2 * fabs(shift.x)), half.y * (1 + 2 * fabs(shift.y)));
    return 2 * sin(fmin(type == CAMERA_FISHEYE ? reach : atan(reach), M_PI) / 2);
}

DicingView dicing_view(const Scene *scene, const Settings *settings) {
    const double usual_outline = 0.7;   // Of a framed scene, as a share of its diagonal.
    const double panorama_distance = 4; // From a framed scene, in diagonals.
    const Object *camera = scene->slots[SLOT_CAMERA], *render = scene->slots[SLOT_RENDER];
    CameraType type = (CameraType)object_type_number(camera);
    DicingView view = {.is_normalized = object_flag(scene->slots[SLOT_STAGE], "normalize"),
                       .budget = object_number(render, "dicing_budget")};
    Vec3 half = camera_half_extent(camera, settings);
    double rate = object_number(render, "dicing_rate");
    double pixel = type == CAMERA_EQUIRECTANGULAR
                       ? M_PI / settings->height
                       : 2 * fmin(half.x / settings->width, half.y / settings->height);
    bool has_rays_from_a_point = type != CAMERA_ORTHOGRAPHIC;
    if (has_rays_from_a_point && object_has(camera, "from")) {
        view.lens = (Lens){.cone = cone_of(camera, half), .edge_angle = rate * pixel};
        view.from = object_vec3(camera, "from");
        view.at = object_vec3(camera, "at");
        view.looks_at_middle = !object_has(camera, "at");
    } else if (object_has(camera, has_rays_from_a_point ? "distance" : "size")) {
        view.edge_length =
            rate * pixel * (has_rays_from_a_point ? object_number(camera, "distance") : 1);
    } else if (type == CAMERA_EQUIRECTANGULAR) {
        view.edge_share = rate * pixel * panorama_distance;
    } else {
        double fill = 1 - 2 * object_number(camera, "margin");
        view.edge_share =
            rate * usual_outline / (fill * sqrt((double)settings->width * settings->height));
    }
    return view;
}

void dicing_view_resolve(DicingView *view, Box bounds) {
    if (box_is_empty(bounds))
        bounds = box_padded((Box){0}, 1);
    Vec3 middle = box_center(bounds), size = box_size(bounds);
    if (view->is_normalized) {
        view->edge_length *= vec3_largest(size);
        view->from = vec3_add(middle, vec3_scale(view->from, vec3_largest(size)));
        view->at = vec3_add(middle, vec3_scale(view->at, vec3_largest(size)));
    }
    view->edge_length += view->edge_share * vec3_length(size);
    view->lens.forward =
        vec3_normalize(vec3_sub(view->looks_at_middle ? middle : view->at, view->from));
}

// In steps, so that a small edit seldom dices a shape again.
static void shorten_all(Gauge *gauge, double length) {
    const double steps_in_an_octave = 4;
    gauge->longest =
        fmin(gauge->longest, exp2(round(log2(length) * steps_in_an_octave) / steps_in_an_octave));
}

// A copy that is far off for its size asks for one length all over. So do all but the nearest few.
void gauge_draft_add(GaugeDraft *draft, const DicingView *view, Box bounds, Transform to_scene) {
    const double far_off = 2, nearest_of_the_rest = 1 / 8.0; // In the copy's diagonals.
    Gauge *gauge = &draft->gauge;
    double stretch = transform_stretch(&to_scene);
    if (!isnormal(stretch))
        return;
    if (view->lens.edge_angle == 0) {
        shorten_all(gauge, view->edge_length / stretch);
        return;
    }
    Transform eye = transform_compose(
        transform_scale(vec3(1 / stretch, 1 / stretch, 1 / stretch)),
        transform_compose(transform_translate(vec3_scale(view->from, -1)), to_scene));
    Box box = transform_box(&eye, bounds);
    Vec3 nearest;
    for (int i = 0; i < 3; i++)
        nearest.axis[i] = clamp(0, box.low.axis[i], box.high.axis[i]);
    double size = vec3_length(box_size(box)), distance = vec3_length(nearest);
    double finest = fmax(distance, nearest_of_the_rest * size) *
                    lens_edge_angle(&view->lens, box_center(box), size / 2);
    if (distance >= far_off * size) {
        shorten_all(gauge, finest);
        return;
    }
    int slot = 0;
    if (gauge->eye_count < MOST_EYES) {
        slot = (int)gauge->eye_count++;
    } else {
        for (int i = 1; i < MOST_EYES; i++)
            slot = draft->finest[i] > draft->finest[slot] ? i : slot;
        shorten_all(gauge, fmax(finest, draft->finest[slot]));
        if (finest >= draft->finest[slot])
            return;
    }
    gauge->lens = view->lens;
    gauge->eyes[slot] = eye;
    draft->finest[slot] = finest;
}
