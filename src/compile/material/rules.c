// What each type of material does to its draft besides reading its inputs: it sets flags, and works
// out inputs from others. The rules are in plugins/material/, and what they share is here.
#include "compile/material/draft.h"
#include "compile/material/metals.h"
#include "compile/spectrum/dispersion.h"
#include "compile/spectrum/measured.h"

#define USUAL_IOR 1.5f // Stands for a textured one, where a single number is needed.

static Input input_of_spd(Draft *draft, const Spd *spd, Vec3 color) {
    return input_of_tint(curves_add(&draft->materials->textures.curves, spd, color, false,
                                    draft->object->scene->report));
}

// Light parts into its colours only where it is bent, as it enters or leaves a solid.
static void read_index(Draft *draft, Input *ior, bool bends_light) {
    const Object *object = draft->object;
    Spd index;
    if (!material_index(&draft->materials->textures.curves, object,
                        is_textured(*ior) ? USUAL_IOR : ior->value[0], &index))
        return;
    double number = spd_value(&index, D_LINE);
    if (!is_textured(*ior))
        *ior = grey(number);
    bool varies = false;
    FOR_SPD (i)
        varies |= (float)index.at[i] != (float)number;
    if (!varies || !bends_light)
        return;
    ior->curve = input_of_spd(draft, &index, vec3(number, number, number)).curve;
    flag_if(draft, ior->curve != NO_CURVE, DISPERSES);
    if (!draft->materials->textures.curves.is_spectral)
        report_warning(object->scene->report, object->location,
                       "an RGB render has no dispersion; --spectral would show it");
}

// For a material that light passes through.
static void read_interior(Draft *draft, Input ior, Input thin) {
    const Object *object = draft->object;
    draft->record.flags |= MAY_BE_CLEAR;
    if (!input_is(thin, 0))
        return;
    draft->record.flags |= IS_SOLID;
    draft->traits.priority = (int32_t)object_number(object, "priority");
    draft->traits.ior = is_textured(ior) ? USUAL_IOR : ior.value[0];
    draft->traits.ior_curve = ior.curve;
    Tint left = object_tint(&draft->materials->textures.curves, object, "absorption_color");
    draft->traits.absorption_curve = left.curve;
    draft->traits.absorption_distance = (float)object_number(object, "absorption_distance");
    for (int i = 0; i < 3; i++) {
        double depth = -log(fmax(left.rgb.axis[i], FLT_MIN));
        draft->traits.absorption[i] =
            (float)fmin(depth / object_number(object, "absorption_distance"), FLT_MAX);
        flag_if(draft, depth > 0, ABSORBS);
    }
}

static bool is_too_rough_to_focus(Input roughness) {
    return !is_textured(roughness) && roughness.value[0] >= FOCUS_ROUGHNESS;
}

// Every type WITH_MIRROR is taken to throw caustics, unless its rule finds that it cannot.
static void cannot_focus_if(Draft *draft, bool condition) {
    draft->record.flags &= condition ? ~MAY_FOCUS : ~0;
}

#define COMPILE_SECTION
#include "plugins/materials.h"

void draft_apply_rule(Draft *draft) {
    static void (*const rules[MATERIAL_TYPE_COUNT])(Draft *) = {
#define WITH_RULE(NAME, name) [MATERIAL_##NAME] = name##_rule,
#include "plugins/materials.h"
    };
    static const bool has_mirror[MATERIAL_TYPE_COUNT] = {
#define WITH_MIRROR(NAME, name) [MATERIAL_##NAME] = true,
#include "plugins/materials.h"
    };
    flag_if(draft, has_mirror[draft->record.type], MAY_FOCUS);
    if (rules[draft->record.type])
        rules[draft->record.type](draft);
}
