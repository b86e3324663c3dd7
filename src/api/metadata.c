#include "api/metadata.h"

#include <inttypes.h>

#include "api/describe_render.h"

json_t *describe_names(const ObjectList *objects, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < objects->count || i < count; i++) {
        const char *name = i < objects->count ? objects->items[i]->name : NULL;
        list = json_with_item(list, name ? json_text(name) : json_sprintf("%zu", i));
    }
    return list;
}

static json_t *describe_value(const Object *object, const Param *param) {
    if (param->type == PARAM_OBJECT) {
        const Object *linked = object_link(object, param->name);
        return json_text(linked->name ? linked->name : linked->type->name);
    }
    const char *text = object_text(object, param->name);
    if (text)
        return json_text(text);
    Vec3 numbers = object_vec3(object, param->name);
    switch (param->type) {
    case PARAM_FLAG:
        return json_boolean(numbers.x != 0);
    case PARAM_INTEGER:
        return json_integer((json_int_t)numbers.x);
    case PARAM_SIZE:
        return json_pack("[ii]", (int)numbers.x, (int)numbers.y);
    default:
        return param_number_count(param) == 3 ? json_vec3(numbers) : json_real(numbers.x);
    }
}

json_t *describe_settings(const Object *object) {
    json_t *settings = json_object();
    const Param *param;
    for (size_t i = 0; (param = type_param(object->type, i)); i++)
        if (object_has(object, param->name))
            settings = json_with_member(settings, param->name, describe_value(object, param));
    return settings;
}

bool metadata_update(ir_render *render, const Scene *scene) {
    const World *world = &render->render.world;
    uint32_t passes = world->settings.passes;
    if (json_object_set_new(render->settings, "image", describe_settings(scene->slots[SLOT_IMAGE])))
        return report_no_memory(scene->report);
    if ((passes & 1u << PASS_OBJECT) && !render->object_names &&
        !(render->object_names = describe_names(&scene->sections[SECTION_OBJECTS], 0)))
        return report_no_memory(scene->report);
    if ((passes & 1u << PASS_MATERIAL) && !render->material_names &&
        !(render->material_names =
              describe_names(&scene->sections[SECTION_MATERIALS], world->materials.id_count)))
        return report_no_memory(scene->report);
    return true;
}

bool metadata_remember(ir_render *render, const Scene *scene) {
    render->settings = json_pack("{so so}", "render", describe_settings(scene->slots[SLOT_RENDER]),
                                 "stage", describe_settings(scene->slots[SLOT_STAGE]));
    return metadata_update(render, scene);
}

json_t *describe_identity(const ir_render *render) {
    return render->record ? json_incref(json_object_get(render->record, "identity"))
                          : json_sprintf("%016" PRIx64, identity_digest(&render->render.identity));
}

char *metadata_text(const ir_render *render, uint32_t passes) {
    const Render *r = &render->render;
    json_t *json = json_pack("{ss ss sb sI sO so s{sO* sO*}}", "version", ir_version(), "isa",
                             isa_of(render), "denoised", r->denoises && (passes & 1u << PASS_COLOR),
                             "samples", (json_int_t)r->samples_taken, "settings", render->settings,
                             "camera", camera_of(render), "names", "objects",
                             passes & 1u << PASS_OBJECT ? render->object_names : NULL, "materials",
                             passes & 1u << PASS_MATERIAL ? render->material_names : NULL);
    if (!render->record || json_object_get(render->record, "identity")) // Format 1 has none.
        json = json_with_member(json, "identity", describe_identity(render));
    if (r->was_interrupted)
        json = json_with_member(json, "interrupted", json_true());
    char *text = json_printed(json, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    if (!text)
        report_set_no_memory(r->report);
    return text;
}

ir_status ir_render_metadata(ir_render *render, const char **json) {
    ir_context *context = render->context;
    context_begin(context);
    char *text = render_prepare(&render->render) ? metadata_text(render, UINT32_MAX) : NULL;
    if (text) {
        free(context->json);
        context->json = text;
    }
    *json = text;
    return context_status(context);
}
