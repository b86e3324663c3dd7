#include "compile/spectrum/dispersion.h"

#include "compile/spectrum/measured.h"
#include "scene/scene.h"

enum { PRESET_TERMS = 4 };

// Sellmeier's B and C, from the public-domain refractiveindex.info database.
static const float glasses[][PRESET_TERMS][2] = {
    // Schott N-BK7.
    {{1.039612, 0.006000699}, {0.2317923, 0.02001791}, {1.010469, 103.5607}},
    // Schott N-BAF10.
    {{1.58515, 0.009266813}, {0.1435594, 0.04244898}, {1.085213, 105.6136}},
    // Schott F2.
    {{1.345334, 0.009977438}, {0.2090732, 0.04704508}, {0.9373572, 111.8868}},
    // Schott N-FK51A.
    {{0.9712478, 0.00472302}, {0.2169014, 0.01535756}, {0.9046516, 168.6813}},
    // Schott N-LASF9.
    {{2.000295, 0.0121426}, {0.2989269, 0.05387362}, {1.806918, 156.5308}},
    // Schott N-SF5.
    {{1.524819, 0.01125476}, {0.1870855, 0.05889954}, {1.42729, 129.1417}},
    // Schott N-SF10.
    {{1.621539, 0.01222415}, {0.2562878, 0.05957368}, {1.644476, 147.4688}},
    // Schott N-SF11.
    {{1.737597, 0.01318871}, {0.3137473, 0.06230681}, {1.898781, 155.2363}},
    // Diamond: Peter 1923.
    {{0.3306, 0.030625}, {4.3356, 0.011236}},
    // Polycarbonate: Sultanova et al. 2009.
    {{1.4182, 0.021304}},
    // Sapphire, ordinary ray: Malitson and Dodge 1972.
    {{1.431349, 0.005279926}, {0.6505471, 0.01423826}, {5.341402, 325.0179}},
    // Fused silica: Malitson 1965.
    {{0.6961663, 0.004679149}, {0.4079426, 0.01351206}, {0.8974794, 97.934}},
    // Water at 20 C: Daimon and Masumura 2007.
    {{0.5684028, 0.00510183},
     {0.1726177, 0.01821154},
     {0.0208619, 0.02620722},
     {0.1130749, 10.69793}},
    // Cubic zirconia: Wood and Nassau 1982.
    {{1.347091, 0.003911627}, {2.117788, 0.02780189}, {9.452943, 591.4901}},
};

// n^2 = 1 + the sum of B x / (x - C), where x is the square of the wavelength in micrometres.
static Spd sellmeier_index(const float (*terms)[2], size_t count) {
    Spd index;
    FOR_SPD (i) {
        double x = pow(spd_wavelength(i) / 1000, 2), squared = 1;
        for (size_t term = 0; term < count; term++)
            squared += terms[term][0] * x / (x - terms[term][1]);
        index.at[i] = sqrt(squared);
    }
    return index;
}

Spd glass_preset_index(int preset) {
    return sellmeier_index(glasses[preset - 1], PRESET_TERMS);
}

// Cauchy's A + B / wavelength^2, as glTF has it. Abbe's number is (n_d - 1) / (n_F - n_C).
static Spd abbe_index(double at_d_line, double abbe, const Param *ior) {
    const double f_line = 486.13, c_line = 656.27;
    double b = (at_d_line - 1) / abbe / (pow(f_line, -2) - pow(c_line, -2));
    Spd index;
    FOR_SPD (i)
        index.at[i] = clamp(at_d_line + b * (pow(spd_wavelength(i), -2) - pow(D_LINE, -2)),
                            ior->low, ior->high);
    return index;
}

static bool read_sellmeier(const Object *material, const Param *ior, Spd *index) {
    Array terms = object_array(material, "sellmeier");
    *index = sellmeier_index(terms.data, terms.count);
    FOR_SPD (i)
        if (!(index->at[i] >= ior->low && index->at[i] <= ior->high))
            return report_error(material->scene->report, material->location,
                                "'sellmeier' gives no index from %g to %g at %g nm; it takes pairs "
                                "of B and C, with C in square micrometres",
                                ior->low, ior->high, spd_wavelength(i));
    return true;
}

// 0 for none.
static double read_abbe(const Object *material) {
    const char *scale = "transmission_dispersion_scale";
    if (object_has(material, "abbe"))
        return object_number(material, "abbe");
    return object_has(material, scale) && object_number(material, scale) > 0
               ? object_number(material, "transmission_dispersion_abbe_number") /
                     object_number(material, scale)
               : 0;
}

bool material_index(Curves *curves, const Object *material, double plain, Spd *index) {
    const Param *ior = object_param(material, "ior");
    const Object *link = object_link(material, "ior");
    int preset = object_word(material, "preset");
    double abbe = read_abbe(material);
    bool has_terms = object_has(material, "sellmeier"), has_abbe = abbe > 0;
    int ways = (preset > 0) + has_terms + has_abbe + is_spectrum(link);
    if (ways > 1 || ((preset > 0 || has_terms) && object_has(material, "ior")))
        return report_error(material->scene->report, material->location,
                            "the index of refraction is given twice; use one of 'preset', "
                            "'sellmeier', a spectrum for 'ior', or a number for it with 'abbe'");
    if (has_terms)
        return read_sellmeier(material, ior, index);
    if (ways == 1)
        *index = preset > 0 ? glass_preset_index(preset)
                 : has_abbe ? abbe_index(plain, abbe, ior)
                            : spectrum_values(curves, link, ior);
    return ways == 1;
}
