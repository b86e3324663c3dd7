#include "render/learning/mixture.h"

#include "render/learning/tables.h"

// A portal takes the light that crosses it, as far as it finds that more often than a table could.
void mixture_add(const Learned *learned, const Step *step, const PackedDirection direction,
                 uint32_t bin, float light, MixtureSums *sums) {
    const float most_to_portals = 0.9f, table_density = 3;
    sums->samples++;
    if (!(light > 0))
        return;
    sums->light += light;
    Vec3 origin = vec3_load(step->point), unpacked = unpack_direction(direction);
    double densities[MOST_PORTALS], all = 0;
    for (uint32_t i = 0; i < learned->portals.count; i++)
        all += densities[i] = portal_density(&learned->portals.items[i], origin, unpacked);
    float left = light;
    for (uint32_t i = 0; all > 0 && i < learned->portals.count; i++) {
        float taken = most_to_portals * light * (float)(densities[i] / (all + table_density));
        sums->through_portals[i] += taken;
        left -= taken;
    }
    sums->crossings += (float)(all > 0);
    histogram_add(&sums->histogram, bin, left);
}

void mixture_settle(MixtureSums *sums, const MixtureSums *parent) {
    // A cell that has met no portal needs this many samples to be sure that it cannot see one.
    const float samples_to_trust = 1000;
    histogram_settle(&sums->histogram, parent ? &parent->histogram : NULL);
    float trust =
        parent ? sums->samples / (sums->samples + samples_to_trust / (1 + sums->crossings)) : 1;
    for (int i = 0; i < MOST_PORTALS; i++) {
        bool has_light = sums->light > 0 && isfinite(sums->light);
        float share = has_light ? sums->through_portals[i] / sums->light : 0;
        sums->through_portals[i] =
            trust * share + (parent ? (1 - trust) * parent->through_portals[i] : 0);
    }
    sums->light += parent ? parent->light : 0;
}

void mixture_write(const MixtureSums *sums, DirectionTable *table,
                   float portal_shares[MOST_PORTALS]) {
    const float least_share = 0.02f; // A portal that no lane uses takes no time.
    histogram_write_table(&sums->histogram, table);
    for (int i = 0; i < MOST_PORTALS; i++)
        portal_shares[i] = sums->through_portals[i] < least_share ? 0 : sums->through_portals[i];
}
