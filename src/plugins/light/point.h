// A light with no size, whose light falls off as the square of the distance.

LIGHT_TYPE(point, "Shines equally in all directions.", PLACED_PARAMS, PARAM(INTENSITY),
           PARAM(REACH))

#ifdef COMPILE_SECTION

static LightModel point_model(const Object *light) {
    return (LightModel){FORM_POINT, .strength = object_number(light, "intensity"),
                        .range = object_number(light, "range")};
}

#endif
