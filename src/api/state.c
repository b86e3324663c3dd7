// Saving and resuming a render, and moving parts of it through memory.
#include "api/destination.h"
#include "api/scene.h"
#include "render/state/checkpoint.h"
#include "render/sweep.h"

ir_status ir_checkpoint_lock(ir_context *context, const char *path) {
    locks_take(&context->locks, path, context_begin(context));
    return context_status(context);
}

void ir_checkpoint_unlock(ir_context *context, const char *path) {
    locks_give_back(&context->locks, path);
}

ir_status ir_render_save_state(ir_render *render, const char *path) {
    Report *report = context_begin(render->context);
    if (destination_check(render, path, checkpoint_size(&render->render)) &&
        locks_take(&render->context->locks, path, report)) {
        checkpoint_save(&render->render, path);
        locks_give_back(&render->context->locks, path);
    }
    return context_status(render->context);
}

ir_status ir_render_load_state(ir_render *render, const char *path) {
    context_begin(render->context);
    checkpoint_resume(&render->render, path);
    return context_status(render->context);
}

ir_status ir_scene_name_view(ir_scene *scene, const char *name) {
    ir_context *context = scene_begin(scene);
    identity_name_view(scene, name ? name : "");
    return context_status(context);
}

ir_status ir_render_set_part(ir_render *render, uint32_t part, uint32_t count) {
    Report *report = context_begin(render->context);
    Render *r = &render->render;
    if (part >= count) {
        report_set_error(report, NOWHERE, "there is no part %u among %u; they count from 0", part,
                         count);
    } else if (render_has_scene(r) && render_prepare(r)) {
        r->share = (Share){part, count};
        render_count_samples(r);
    }
    return context_status(render->context);
}

ir_status ir_render_get_state(ir_render *render, const void **bytes, size_t *size) {
    context_begin(render->context);
    bool ok = checkpoint_pack(&render->render);
    *bytes = ok ? render->render.packed.data : NULL;
    *size = ok ? render->render.packed.size : 0;
    return context_status(render->context);
}

ir_status ir_render_put_state(ir_render *render, const void *bytes, size_t size) {
    context_begin(render->context);
    checkpoint_unpack(&render->render, (Span){bytes, bytes ? size : 0});
    return context_status(render->context);
}
