// Two materials, of which a path shades one by chance. It has no BSDF of its own: paths choose as
// they are sorted, and compile/material/mix.h works out what the two are as a whole.

MATERIAL_TYPE(MIX, mix, "A blend of two materials.", SURFACE_PARAMS,
              INPUT(MIX_A, "a", PARAM_OBJECT, "The material at 0.", .kind = KIND_MATERIAL),
              INPUT(MIX_B, "b", PARAM_OBJECT, "The material at 1.", .kind = KIND_MATERIAL),
              INPUT(MIX_AMOUNT, "amount", PARAM_NUMBER, "The share of b.", DEFAULT(0.5), UNIT,
                    TEXTURED))
