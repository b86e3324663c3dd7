// A point light in a cone. It fades toward the edge as pbrt's does, or as glTF's.

LIGHT_TYPE(spot, "Shines in a cone.", AIMED_PARAMS, PARAM(INTENSITY), PARAM(REACH),
           PARAM("angle", PARAM_NUMBER, "From its axis to its edge, in degrees.", DEFAULT(30),
                 RANGE(0.001, 180)),
           PARAM("inner_angle", PARAM_NUMBER, "Where it starts to fade. If unset, 0.8 of angle.",
                 DEFAULT(24), RANGE(0, 180), OPTIONAL),
           PARAM("falloff", PARAM_WORD, "The fade, over the cosine: as in pbrt, or as in glTF.",
                 .words = "smoothstep|squared"))

#ifdef COMPILE_SECTION

static LightModel spot_model(const Object *light) {
    double angle = object_number(light, "angle");
    double inner_angle =
        object_has(light, "inner_angle") ? object_number(light, "inner_angle") : 0.8 * angle;
    return (LightModel){FORM_CONE,
                        .strength = object_number(light, "intensity"),
                        .range = object_number(light, "range"),
                        .angle = angle,
                        .inner_angle = inner_angle,
                        .has_squared_fade = object_word(light, "falloff") == 1};
}

#endif
