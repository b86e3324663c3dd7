#include "compile/material/mix.h"

typedef struct {
    TextureBuilder *textures;
    Report *report;
    int32_t flags[2];
    const Traits *traits[2];
} Pair;

static const Input zero = {{0, 0, 0}, NO_TEXTURE}, one = {{1, 1, 1}, NO_TEXTURE};

static Input blend(const Pair *pair, Input a, Input b, Input amount) {
    return textures_mix(pair->textures, pair->report, a, b, amount);
}

static Input sum(const Pair *pair, Input a, Input b) {
    if (input_is(a, 0) || input_is(b, 0))
        return input_is(a, 0) ? b : a;
    Input mean = blend(pair, a, b, input_constant(vec3(0.5, 0.5, 0.5)));
    return textures_product(pair->textures, pair->report, mean, input_constant(vec3(2, 2, 2)));
}

// The chance that one of the two is there, from 0 to 1.
static Input presence(const Pair *pair, int i) {
    Input alpha = pair->traits[i]->alpha;
    double cutoff = pair->traits[i]->alpha_cutoff;
    return cutoff > 0 ? textures_compare(pair->textures, pair->report, TEXTURE_STEP, alpha,
                                         input_constant(vec3(cutoff, cutoff, cutoff)))
                      : blend(pair, zero, one, alpha);
}

static void blend_alpha(const Pair *pair, Input *amount, Traits *traits) {
    Input a = presence(pair, 0), b = presence(pair, 1), either = blend(pair, a, b, *amount);
    traits->alpha = textures_product(pair->textures, pair->report, traits->alpha, either);
    if (!input_equal(a, b))
        *amount = textures_compare(pair->textures, pair->report, TEXTURE_RATIO,
                                   blend(pair, zero, b, *amount), either);
}

// `side` is EMITS_FRONT or EMITS_BACK.
static Input emission_of(int32_t flags, const Traits *traits, int32_t side) {
    return !(flags & side) ? zero : side == EMITS_FRONT ? traits->emission : traits->back_emission;
}

static bool sides_are_alike(int32_t flags, const Traits *traits) {
    return input_equal(emission_of(flags, traits, EMITS_FRONT),
                       emission_of(flags, traits, EMITS_BACK));
}

static Input blend_side(const Pair *pair, Input amount, Input own, int32_t side) {
    return sum(pair, own,
               blend(pair, emission_of(pair->flags[0], pair->traits[0], side),
                     emission_of(pair->flags[1], pair->traits[1], side), amount));
}

static void blend_emission(const Pair *pair, Input amount, int32_t *flags, Traits *traits) {
    Input front = blend_side(pair, amount, emission_of(*flags, traits, EMITS_FRONT), EMITS_FRONT);
    bool are_alike = sides_are_alike(*flags, traits) &&
                     sides_are_alike(pair->flags[0], pair->traits[0]) &&
                     sides_are_alike(pair->flags[1], pair->traits[1]);
    Input back =
        are_alike ? front
                  : blend_side(pair, amount, emission_of(*flags, traits, EMITS_BACK), EMITS_BACK);
    *flags |= (input_is(front, 0) ? 0 : EMITS_FRONT) | (input_is(back, 0) ? 0 : EMITS_BACK);
    traits->emission = input_is(front, 0) ? back : front;
    traits->back_emission = input_is(back, 0) ? front : back;
}

// The mix has one coat over all its emission. That is exact unless two unlike lights in it are also
// coated unlike.
static void blend_coat(const Pair *pair, Input amount, Traits *traits) {
    const Traits *a = pair->traits[pair->flags[0] & EMITS ? 0 : 1];
    const Traits *b = pair->traits[pair->flags[1] & EMITS ? 1 : 0];
    if (!((pair->flags[0] | pair->flags[1]) & EMITS_THROUGH_COAT))
        return;
    traits->coat = blend(pair, a->coat, b->coat, amount);
    traits->coat_head_on = fmaxf(a->coat_head_on, b->coat_head_on);
}

// A path may enter by one of the two and leave by the other, so they bound a single solid.
static void blend_interior(const Pair *pair, Input amount, int32_t *flags, Traits *traits) {
    const Traits *a = pair->traits[pair->flags[0] & IS_SOLID ? 0 : 1];
    const Traits *b = pair->traits[pair->flags[1] & IS_SOLID ? 1 : 0];
    float share = amount.texture == NO_TEXTURE ? amount.value[0] : 0.5f;
    traits->priority = a->priority > b->priority ? a->priority : b->priority;
    traits->ior = a->ior + (b->ior - a->ior) * share;
    *flags |= a->ior == b->ior ? 0 : SHARES_INDEX;
    vec3_store(traits->absorption,
               vec3_lerp(vec3_load(a->absorption), vec3_load(b->absorption), share));
    traits->absorption_distance = fminf(a->absorption_distance, b->absorption_distance);
    if (a->absorption_curve == b->absorption_curve &&
        a->absorption_distance == b->absorption_distance)
        traits->absorption_curve = a->absorption_curve;
    traits->ior_curve = (share < 0.5f ? a : b)->ior_curve;
}

// Media do not blend: the mix takes a's, unless only b has any.
static void choose_media(const Pair *pair, Traits *traits) {
    bool takes_b = !(pair->flags[0] & HAS_MEDIUM) && pair->traits[1]->inside_key != 0;
    traits->inside_key = pair->traits[takes_b]->inside_key;
    traits->outside_key = pair->traits[takes_b]->outside_key;
    traits->underside = pair->traits[pair->flags[0] & HAS_SUBSURFACE ? 0 : 1]->underside;
}

void mix_blend(MaterialBuilder *materials, const uint32_t numbers[2], Input *amount, int32_t *flags,
               Traits *traits, Report *report) {
    const int32_t from_either = HAS_ALPHA | MAY_BE_CLEAR | IS_SOLID | USES_TANGENT |
                                TANGENT_FROM_UV2 | HAS_TEXTURES | HAS_MEDIUM | ENCLOSES_MEDIUM |
                                HAS_SUBSURFACE | SHARES_INDEX | FOLLOWS_FILE | MAY_FOCUS |
                                PARTS_MEDIA;
    Pair pair = {&materials->textures, report};
    for (int i = 0; i < 2; i++) {
        const Material *record = &materials->records.items[numbers[i]];
        pair.flags[i] = record->flags;
        pair.traits[i] = &materials->traits.items[record->traits];
    }
    *flags |= IS_MIX | ((pair.flags[0] | pair.flags[1]) & from_either) |
              (pair.flags[0] & pair.flags[1] & HIDES_BACK);
    traits->hides_front |= pair.traits[0]->hides_front & pair.traits[1]->hides_front;
    blend_alpha(&pair, amount, traits);
    blend_emission(&pair, *amount, flags, traits);
    blend_coat(&pair, *amount, traits);
    blend_interior(&pair, *amount, flags, traits);
    choose_media(&pair, traits);
}
