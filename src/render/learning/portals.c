// Finds the portals, from the rays by which training paths found unusually bright light.
#include "render/learning/tables.h"
#include "render/learning/waist.h"

// Such rays must bring this share of the picture's light.
#define LEAST_SHARE 0.02

// A bounce is unusually bright if it is about this many times the mean of its cell's.
#define BRIGHT_RATIO 25

// In solid angle, about how densely bright light is found without portals.
#define PLAIN_DENSITY 0.4

enum { MOST_WAISTS = MOST_PORTALS + 2 }; // Some are too wide.

// In steradians. The cells' tables find anything wider as well as a portal would.
#define WIDEST_PORTAL 0.2

// What a step's ray brought to its pixel, as far as it was unusual.
static double bounce_weight(const Evidence *evidence, const Step *step) {
    if (step->matte == 0 || step->bsdf_pdf == 0)
        return 0;
    double light = bounce_light(evidence, step), plain = light * step->pdf / step->bsdf_pdf;
    double usual = BRIGHT_RATIO * evidence->light[step->node].indirect;
    return light > 0 ? step->throughput * light * plain * plain / (plain * plain + usual * usual)
                     : 0;
}

static double sky_weight(const Evidence *evidence, const Step *step) {
    bool is_of_sky = step->visible > 0 && step->source == SOURCE_ENVIRONMENT;
    return is_of_sky ? (double)step->throughput * step->visible * evidence->to_unit : 0;
}

typedef struct {
    Bundle *bundle;
    double stride, due; // A ray is taken for each stride of weight.
} Picker;

static void offer_ray(Picker *picker, const Step *step, const PackedDirection direction,
                      const Step *end, double weight) {
    Bundle *bundle = picker->bundle;
    picker->due += weight;
    if (picker->due < picker->stride || bundle->count == MOST_BUNDLE_RAYS)
        return;
    double copies = floor(picker->due / picker->stride);
    picker->due -= copies * picker->stride;
    Vec3 origin = vec3_load(step->point);
    // The root keeps a few lucky rays from being all that counts.
    bundle->rays[bundle->count++] =
        (BundleRay){origin, unpack_direction(direction),
                    end ? vec3_length(vec3_sub(vec3_load(end->point), origin)) : 0, sqrt(copies),
                    PLAIN_DENSITY};
}

// A ray that left the scene is given the length of the room that the rays start in.
static void guess_lengths(Bundle *bundle) {
    double sum = 0;
    for (size_t i = 0; i < bundle->count; i++)
        sum += vec3_length(vec3_sub(bundle->rays[i].origin,
                                    bundle->rays[(i + bundle->count / 2) % bundle->count].origin));
    for (size_t i = 0; i < bundle->count; i++)
        if (bundle->rays[i].length == 0)
            bundle->rays[i].length = sum / (double)bundle->count;
}

// Leaves the bundle empty if such rays matter too little.
static void pick_rays(const Evidence *evidence, Bundle *bundle) {
    double all = 0;
    FOR_STEPS (step, evidence->paths)
        all += bounce_weight(evidence, step) + sky_weight(evidence, step);
    bundle->count = 0;
    if (!isfinite(all) || all <= LEAST_SHARE * PATHS_IN_A_BATCH * (double)evidence->paths->count)
        return;
    Picker picker = {bundle, all / MOST_BUNDLE_RAYS};
    FOR_STEPS (step, evidence->paths) {
        offer_ray(&picker, step, step->bounce, next_step(step), bounce_weight(evidence, step));
        offer_ray(&picker, step, step->to_light, NULL, sky_weight(evidence, step));
    }
    guess_lengths(bundle);
}

static Portal portal_at(const Waist *waist) {
    const double reach_in_widths = 2000;
    Vec3 across = vec3_cross(waist->axes[0], waist->axes[1]);
    Portal portal = {.area = (float)(4 * vec3_length(across)),
                     .radius = (float)vec3_length(waist->axes[1]),
                     .reach = (float)(reach_in_widths * vec3_length(waist->axes[0]))};
    vec3_store(portal.center, waist->center);
    vec3_store(portal.normal, vec3_normalize(across));
    for (int i = 0; i < 2; i++) {
        Vec3 axis = waist->axes[i];
        vec3_store(portal.axes[i], axis);
        vec3_store(portal.duals[i], vec3_scale(axis, 1 / vec3_dot(axis, axis)));
    }
    return portal;
}

// One at a time, each for the rays that those before it find least well.
void learn_portals(const Evidence *evidence, Pool *pool, Tables *tables) {
    _Static_assert((int)MOST_HINTS >= (int)MOST_PORTALS, "each earlier portal is a hint");
    Learned *learned = &tables->learned;
    Bundle bundle;
    pick_rays(evidence, &bundle);
    bundle.hint_count = evidence->earlier_portals.count;
    for (size_t i = 0; i < bundle.hint_count; i++) {
        const Portal *earlier = &evidence->earlier_portals.items[i];
        bundle.hints[i] = (Plane){vec3_load(earlier->center), vec3_load(earlier->normal)};
    }
    Waist waist;
    for (int i = 0; i < MOST_WAISTS && learned->portals.count < MOST_PORTALS &&
                    bundle_find_waist(&bundle, pool, &waist);
         i++) {
        Portal portal = portal_at(&waist);
        if (!(portal.area > 0x1p-60f && portal.area < 0x1p60f)) // The kernel cubes distances.
            return;
        if (waist.solid_angle < WIDEST_PORTAL)
            learned->portals.items[learned->portals.count++] = portal;
        for (BundleRay *ray = bundle.rays; ray < bundle.rays + bundle.count; ray++)
            ray->density += waist.share * portal_density(&portal, ray->origin, ray->direction);
    }
}
