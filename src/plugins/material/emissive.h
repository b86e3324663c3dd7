// A surface that gives off light and has no BSDF, so paths end at it.

MATERIAL_TYPE(EMISSIVE, emissive, "A lamp that reflects nothing.", SURFACE_PARAMS,
              INPUT(EMISSIVE_COLOR, "color", PARAM_COLOR,
                    "Its radiance, times emission if that is set.", DEFAULT(1, 1, 1), NOT_NEGATIVE,
                    TEXTURED, LIGHT),
              INPUT(EMISSIVE_STRENGTH, "strength", PARAM_NUMBER, "Multiplies color.", DEFAULT(1),
                    NOT_NEGATIVE, TEXTURED))
WITH_RULE(EMISSIVE, emissive)

#ifdef COMPILE_SECTION

static void emissive_rule(Draft *draft) {
    Input own = product(draft, draft->inputs[EMISSIVE_COLOR], draft->inputs[EMISSIVE_STRENGTH]);
    draft->emission =
        object_has(draft->object, "emission") ? product(draft, own, draft->emission) : own;
}

#endif
