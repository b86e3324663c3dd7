#include "compile/material/materials.h"

#include "base/limits.h"
#include "compile/material/draft.h"
#include "compile/material/mix.h"

#include "compile/spectrum/measured.h"

static const Traits no_traits = {
    .emission = {{0, 0, 0}, NO_TEXTURE},
    .back_emission = {{0, 0, 0}, NO_TEXTURE},
    .alpha = {{1, 1, 1}, NO_TEXTURE},
    .normal = {{0.5f, 0.5f, 1}, NO_TEXTURE},
    .bump = {{0, 0, 0}, NO_TEXTURE},
    .ior = 1,
    .absorption_distance = 1,
    .coat = {{0, 0, 0}, NO_TEXTURE},
};

static Input read_from(Draft *draft, const Object *object, const char *name) {
    return textures_input(&draft->materials->textures, object, object_param(object, name));
}

static Input read_named(Draft *draft, const char *name) {
    return read_from(draft, draft->object, name);
}

static void read_inputs(Draft *draft) {
    Params params = draft->object->type->own;
    for (size_t i = 0; i < params.count; i++) {
        const Param *param = &params.items[i];
        if (param->kind == KIND_MATERIAL)
            continue;
        draft->inputs[i] = param->type == PARAM_WORD
                               ? grey(object_word(draft->object, param->name))
                               : textures_input(&draft->materials->textures, draft->object, param);
        flag_if(draft, is_textured(draft->inputs[i]), HAS_TEXTURES);
    }
}

static void read_emission(Draft *draft) {
    const Object *object = draft->object;
    Input emission = draft->emission;
    if (input_is(emission, 0))
        return;
    emission = product(draft, emission, read_named(draft, "emission_strength"));
    if (object_has(object, "temperature"))
        emission = product(draft, emission,
                           input_of_tint(curves_blackbody(&draft->materials->textures.curves,
                                                          object_number(object, "temperature"),
                                                          object->scene->report)));
    draft->traits.emission = draft->traits.back_emission = emission;
    Sides sides = object_word(object, "sides");
    flag_if(draft, !input_is(emission, 0) && sides != SIDES_BACK, EMITS_FRONT);
    flag_if(draft, !input_is(emission, 0) && sides != SIDES_FRONT, EMITS_BACK);
}

static void read_surface(Draft *draft) {
    const Object *object = draft->object;
    Traits *traits = &draft->traits;
    traits->alpha = product(draft, read_named(draft, "alpha"), traits->alpha);
    traits->alpha_cutoff = (float)object_number(object, "alpha_cutoff");
    if (object_has(object, "alpha_cutoff") && traits->alpha_cutoff == 0)
        traits->alpha = grey(1);
    traits->normal = read_from(draft, draft->mapped, "normal");
    traits->normal_strength = (float)object_number(draft->mapped, "normal_strength");
    traits->is_right_handed = object_flag(draft->mapped, "normal_right_handed");
    traits->has_relief_on_both_sides = object_flag(draft->mapped, "relief_on_both_sides");
    traits->bump = product(draft, read_from(draft, draft->mapped, "bump"),
                           read_from(draft, draft->mapped, "bump_height"));
    flag_if(draft, !input_is(traits->alpha, 1) || traits->alpha_cutoff > 1, HAS_ALPHA);
    flag_if(draft, is_textured(traits->normal), HAS_NORMAL_MAP | USES_TANGENT);
    flag_if(draft, is_textured(traits->bump), HAS_BUMP);
    flag_if(draft, textures_use_mapping(&draft->materials->textures, traits->normal, MAPPING_UV2),
            TANGENT_FROM_UV2);
    traits->hides_front = object_flag(object, "hide");
    flag_if(draft, object_flag(object, "hide_back") || traits->hides_front, HIDES_BACK);
}

// A solid that names no medium holds the empty one, unless it is not nested.
static bool read_media(Draft *draft) {
    const Object *inside = object_link(draft->object, "medium");
    const Object *outside = object_link(draft->object, "outside_medium");
    Traits *traits = &draft->traits;
    bool is_volume = draft->record.type == MATERIAL_VOLUME;
    bool keeps_out =
        is_volume || (draft->record.flags & (IS_SOLID | IS_UNNESTED | IS_MIX)) == IS_SOLID;
    bool is_filled = inside || draft->is_cloudy;
    if (!is_filled && !outside && !keeps_out)
        return true;
    uint32_t numbers[2];
    if (!media_add(&draft->materials->media, inside, draft->file_pose, &numbers[0]) ||
        !media_add(&draft->materials->media, outside, draft->file_pose, &numbers[1]))
        return false;
    int32_t rank = (traits->priority + 1) * MOST_MEDIA;
    traits->inside_key = rank | (int32_t)(draft->is_cloudy ? draft->haze : numbers[0]);
    traits->outside_key = outside ? rank | (int32_t)numbers[1] : 0;
    flag_if(draft, is_filled || outside, HAS_MEDIUM);
    flag_if(draft, outside, PARTS_MEDIA);
    flag_if(draft, medium_follows_file(inside) || medium_follows_file(outside), FOLLOWS_FILE);
    flag_if(draft, (is_filled || is_volume) && !outside, ENCLOSES_MEDIUM);
    return true;
}

static bool has_maps(const Object *object) {
    return object_has(object, "normal") || object_has(object, "bump");
}

static bool add(MaterialBuilder *materials, const Object *object, const Object *mapped,
                const Transform *file_pose, int depth, uint32_t *number);

static bool read_mix(Draft *draft, int depth) {
    MaterialBuilder *materials = draft->materials;
    Report *report = draft->object->scene->report;
    uint32_t numbers[2];
    for (int i = MIX_A; i <= MIX_B; i++) {
        const Object *child = object_link(draft->object, i == MIX_A ? "a" : "b");
        if (!child)
            return report_error(report, draft->object->location, "a mix needs both 'a' and 'b'");
        if (object_type_number(child) == MATERIAL_VOLUME)
            return report_error(report, draft->object->location,
                                "a volume has no surface to mix; give the mix a 'medium' instead");
        const Object *mapped = has_maps(draft->mapped) && !has_maps(child) ? draft->mapped : child;
        if (!add(materials, child, mapped, draft->file_pose, depth + 1, &numbers[i]))
            return false;
        draft->inputs[i].texture = (int32_t)numbers[i];
    }
    mix_blend(materials, numbers, &draft->inputs[MIX_AMOUNT], &draft->record.flags, &draft->traits,
              report);
    if (draft->record.flags & SHARES_INDEX)
        report_warning(report, draft->object->location,
                       "a solid has one index of refraction, so this mix takes a blend of its two");
    return true;
}

static bool is_next_blanked(MaterialBuilder *materials) {
    size_t next = materials->blanked_so_far;
    bool is_blanked = next < materials->blanked.count &&
                      materials->blanked.items[next] == materials->records.count;
    materials->blanked_so_far += is_blanked;
    return is_blanked;
}

static bool keep(Draft *draft, size_t input_count, Report *report, uint32_t *number) {
    MaterialBuilder *materials = draft->materials;
    const Traits *traits = &draft->traits;
    flag_if(draft,
            is_textured(traits->emission) || is_textured(traits->back_emission) ||
                is_textured(traits->alpha) || is_textured(traits->normal) ||
                is_textured(traits->bump),
            HAS_TEXTURES);
    flag_if(draft, (draft->record.flags & EMITS) && !input_is(traits->coat, 0), EMITS_THROUGH_COAT);
    flag_if(draft,
            is_next_blanked(materials) ||
                material_is_absent(&draft->record, traits, materials->textures.nodes.items, NULL),
            IS_ABSENT);
    bool ok = true;
    if (traits->hides_front ||
        (draft->record.flags & (EMITS | HAS_ALPHA | HAS_NORMAL_MAP | HAS_BUMP | IS_SOLID |
                                HAS_MEDIUM | HAS_SUBSURFACE))) {
        if (materials->traits.count == MOST_TRAITS)
            return report_error(report, NOWHERE, "there are more than %d materials", MOST_TRAITS);
        draft->record.traits = (uint32_t)materials->traits.count;
        ok = list_push(&materials->traits, *traits);
    }
    draft->record.first_input = (uint32_t)materials->inputs.count;
    for (size_t i = 0; ok && i < input_count; i++) {
        flag_if(draft, draft->inputs[i].curve != NO_CURVE, HAS_CURVES);
        ok = list_push(&materials->inputs, draft->inputs[i]);
    }
    *number = (uint32_t)materials->records.count;
    materials->all_flags |= draft->record.flags;
    return (ok && list_push(&materials->records, draft->record)) || report_no_memory(report);
}

// White and matte, with the material's own bumps.
static bool add_underside(Draft *draft, Report *report) {
    const int32_t relief = HAS_NORMAL_MAP | HAS_BUMP | USES_TANGENT | TANGENT_FROM_UV2;
    Draft underside = {draft->materials,
                       .record = {MATERIAL_DIFFUSE, IS_UNDERSIDE | (draft->record.flags & relief)},
                       .inputs = {grey(1)}, .traits = draft->traits};
    return keep(&underside, DIFFUSE_INPUTS, report, &draft->traits.underside);
}

static bool add(MaterialBuilder *materials, const Object *object, const Object *mapped,
                const Transform *file_pose, int depth, uint32_t *number) {
    Report *report = object->scene->report;
    struct {
        const Object *objects[2];
        Transform pose;
    } key = {.objects = {object, mapped}};
    if (file_pose)
        key.pose = *file_pose;
    size_t key_size = file_pose          ? sizeof key
                      : mapped == object ? sizeof(Object *)
                                         : sizeof key.objects;
    MapValue *known = map_insert(&materials->known, &key, key_size);
    if (!known)
        return report_no_memory(report);
    if (known->number > 0) {
        *number = (uint32_t)known->number - 1;
        return true;
    }
    if (depth > DEEPEST_MIX)
        return report_error(report, object->location,
                            "the mix contains itself, or is nested more than %d deep", DEEPEST_MIX);

    MaterialType type = (MaterialType)object_type_number(object);
    Draft draft = {materials, object, mapped, file_pose, .record.type = type, .traits = no_traits};
    read_inputs(&draft);
    flag_if(&draft, type_find_param(object->type, "nested") && !object_flag(object, "nested"),
            IS_UNNESTED);
    bool has_surface = type != MATERIAL_VOLUME;
    if (has_surface)
        draft.emission = read_named(&draft, "emission");
    draft_apply_rule(&draft);
    if (has_surface) {
        read_emission(&draft);
        read_surface(&draft);
    }
    if (((draft.record.flags & HAS_SUBSURFACE) && !add_underside(&draft, report)) ||
        (type == MATERIAL_MIX && !read_mix(&draft, depth)) || !read_media(&draft) ||
        !report_ok(report) || !keep(&draft, object->type->own.count, report, number))
        return false;
    known->number = *number + 1;
    return true;
}

bool materials_add(MaterialBuilder *materials, const Object *object, const Transform *file_pose,
                   uint32_t *number) {
    return add(materials, object, object, file_pose, 0, number);
}

bool materials_add_matte(MaterialBuilder *materials, Vec3 color, int32_t flags, Report *report,
                         uint32_t *number) {
    Draft draft = {materials, .record = {MATERIAL_DIFFUSE, flags},
                   .inputs = {input_constant(color)}, .traits = no_traits};
    return keep(&draft, DIFFUSE_INPUTS, report, number);
}

bool materials_add_for_splats(MaterialBuilder *materials, Report *report, uint32_t *number) {
    if (materials->of_splats == 0) {
        Input color = textures_vertex_color(&materials->textures, report);
        Draft draft = {materials, .record = {MATERIAL_EMISSIVE, EMITS | IS_UNLIT},
                       .inputs = {color, grey(1)}, .traits = no_traits};
        draft.traits.emission = draft.traits.back_emission = color;
        if (!report_ok(report) || !keep(&draft, EMISSIVE_INPUTS, report, number))
            return false;
        materials->of_splats = *number + 1;
    }
    *number = materials->of_splats - 1;
    return true;
}

bool materials_init(MaterialBuilder *materials, bool is_spectral, const Scene *scene,
                    Cache *cache) {
    *materials = (MaterialBuilder){.textures = {.curves.is_spectral = is_spectral, .cache = cache},
                                   .media.cache = cache};
    if (!media_init(&materials->media, &materials->textures.curves, scene->slots[SLOT_STAGE]))
        return false;
    materials->all_flags = medium_is_empty(materials->media.records.items) ? 0 : HAS_MEDIUM;
    return list_push(&materials->traits, no_traits) || report_no_memory(scene->report);
}

static void find_ranges(Materials *materials) {
    for (int type = 0; type < MATERIAL_TYPE_COUNT; type++) {
        Params params = material_table.types[type].own;
        for (size_t i = 0; i < params.count; i++) {
            const Param *param = &params.items[i];
            materials->ranges[type][i] = param->low == param->high
                                             ? (Range){-FLT_MAX, FLT_MAX}
                                             : (Range){(float)param->low, (float)param->high};
        }
    }
}

// For the material pass.
static bool give_ids(const MaterialBuilder *builder, const Scene *scene, Materials *materials) {
    const ObjectList *listed = &scene->sections[SECTION_MATERIALS];
    if (!buffer_allocate_zeroed(&materials->ids, builder->records.count + 1))
        return false;
    uint32_t *ids = materials->ids.items;
    for (size_t i = listed->count; i-- > 0;) {
        const MapValue *known = map_find(&builder->known, &listed->items[i], sizeof(Object *));
        if (known)
            ids[known->number - 1] = (uint32_t)i + 1;
    }
    materials->id_count = (uint32_t)listed->count;
    for (size_t i = 0; i < builder->records.count; i++)
        if (ids[i] == 0 && !(builder->records.items[i].flags & (IS_GROUND | IS_UNDERSIDE)))
            ids[i] = ++materials->id_count;
    return true;
}

static void find_bump_steps(const Textures *textures, Traits *traits) {
    const double plain_step = 0.0005; // In UV: fine, yet well above a float's rounding.
    double step = textures_finest_step(textures, traits->bump, false);
    double length = textures_finest_step(textures, traits->bump, true);
    traits->bump_step = (float)(isfinite(step) || isfinite(length) ? step : plain_step);
    traits->bump_length = (float)length;
}

bool materials_finish(MaterialBuilder *materials, Scene *scene, Pool *pool, World *world) {
    if (!textures_finish(&materials->textures, world->origin, pool, scene->report,
                         &world->textures))
        return false;
    for (size_t i = 0; i < materials->traits.count; i++)
        find_bump_steps(&world->textures, &materials->traits.items[i]);
    Materials *made = &world->materials;
    find_ranges(made);
    made->all_flags = materials->all_flags;
    made->object_count = (uint32_t)materials->known.count;
    return (give_ids(materials, scene, made) &&
            buffer_adopt_list(&made->records, &materials->records) &&
            buffer_adopt_list(&made->inputs, &materials->inputs) &&
            buffer_adopt_list(&made->traits, &materials->traits)) ||
           report_no_memory(scene->report);
}

void materials_free(MaterialBuilder *materials) {
    list_free(&materials->records);
    list_free(&materials->inputs);
    list_free(&materials->traits);
    textures_free(&materials->textures);
    media_free(&materials->media);
    map_free(&materials->known);
}
