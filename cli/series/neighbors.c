#include "series/neighbors.h"

#include <string.h>

// `step` is 1 or -1. An animation goes on beyond the frames that are rendered, and a turntable
// comes around again. A list of views ends, and there the shot is its own neighbour.
static Shot neighbor_of(const Series *series, Shot shot, long step) {
    if (series->is_animated)
        shot.frame += step;
    if (series->source == VIEWS_TURNTABLE)
        shot.view = (shot.view + step + series->view_count) % series->view_count;
    else if (!series->is_animated && shot.view + step >= 0 && shot.view + step < series->view_count)
        shot.view += step;
    return shot;
}

// Framing and --normalize go by a box around the series' own frames, which another may leave.
static bool would_move_camera(ir_render *render, ir_render *other) {
    json_t *own = description_of(render), *its = description_of(other);
    bool is_framed = json_is_true(json_object_get(json_object_get(own, "camera"), "framed"));
    const char *key = is_framed ? "bounds" : "normalization";
    bool would_move =
        !json_equal(json_object_get(own, key), json_object_get(its, key)) ||
        !json_equal(json_object_get(own, "normalization"), json_object_get(its, "normalization"));
    json_decref(own);
    json_decref(its);
    return would_move;
}

static Outcome make_neighbor(Rig *rig, Shot shot, long step, ir_render **made) {
    Shot other = neighbor_of(rig->series, shot, step);
    Outcome outcome = rig_snapshot(rig, other, made);
    bool is_beyond =
        other.frame < rig->series->first_frame || other.frame > rig->series->last_frame;
    if (outcome != DONE || !is_beyond || !would_move_camera(rig->render, *made))
        return outcome;
    ir_render_destroy(*made);
    if ((shot.view == 0 || rig->series->source == VIEWS_TURNTABLE) &&
        !arguments_have(rig->arguments, "--quiet"))
        say("%s: the shapes have no flow from frame %ld to %ld, which would be framed otherwise; "
            "render that frame too, or give stage.low and stage.high",
            rig->path, shot.frame, other.frame);
    other.frame = shot.frame;
    return rig_snapshot(rig, other, made);
}

static bool asks_for(const Rig *rig, const char *pass) {
    return lists_pass(rig->passes, pass, strlen(pass));
}

Outcome neighbors_attach(Rig *rig, Shot shot, const Outputs *outputs) {
    bool needs_next = asks_for(rig, "flow"), needs_previous = asks_for(rig, "backward_flow");
    for (size_t i = 0; i < outputs->picture_count; i++)
        needs_next |= is_flow_file(outputs->pictures[i]);
    if (!series_is_numbered(rig->series) || !(needs_next || needs_previous))
        return DONE;
    ir_render *previous = NULL, *next = NULL;
    Outcome outcome = needs_previous ? make_neighbor(rig, shot, -1, &previous) : DONE;
    if (outcome == DONE && needs_next)
        outcome = make_neighbor(rig, shot, 1, &next);
    if (outcome == DONE)
        outcome = outcome_of(rig->context, ir_render_set_neighbors(rig->render, previous, next));
    ir_render_destroy(previous);
    ir_render_destroy(next);
    return outcome;
}
