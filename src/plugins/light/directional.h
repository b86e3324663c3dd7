// Light from one direction alone, at any distance.

LIGHT_TYPE(directional, "Parallel light, with hard shadows.", AIMED_PARAMS, PARAM(IRRADIANCE))

#ifdef COMPILE_SECTION

static LightModel directional_model(const Object *light) {
    return (LightModel){FORM_PARALLEL, .strength = object_number(light, "irradiance")};
}

#endif
