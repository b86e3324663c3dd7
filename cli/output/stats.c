#include "output/stats.h"

#include <math.h>
#include <string.h>

static double number_in(const json_t *stats, const char *key) {
    return json_number_value(json_object_get(stats, key));
}

static void add_to(json_t *sums, const char *key, double more) {
    double sum = number_in(sums, key) + more;
    json_object_set_new(sums, key,
                        strstr(key, "_seconds") ? json_real(sum) : json_integer((json_int_t)sum));
}

Outcome totals_add(Totals *totals, ir_context *context, ir_render *render, long builds,
                   double save_seconds) {
    static const char *const of_a_picture[] = {"render_seconds", "denoise_seconds", "samples",
                                               "rays", "bad_samples"};
    static const char *const of_a_render[] = {"load_seconds", "build_seconds", "prepare_seconds"};
    const char *text;
    if (outcome_of(context, ir_render_stats(render, &text)) != DONE)
        return FAILED;
    json_t *stats = required(json_loads(text, 0, NULL)), *sums = required(json_copy(stats));
    for (size_t i = 0; i < sizeof of_a_picture / sizeof *of_a_picture; i++)
        add_to(sums, of_a_picture[i], number_in(totals->sums, of_a_picture[i]));
    for (size_t i = 0; i < sizeof of_a_render / sizeof *of_a_render; i++) {
        double counted = builds == totals->builds ? number_in(totals->last, of_a_render[i]) : 0;
        add_to(sums, of_a_render[i], number_in(totals->sums, of_a_render[i]) - counted);
    }
    // Denoising is done when a picture is first saved.
    double encoding = fmax(save_seconds - number_in(stats, "denoise_seconds"), 0);
    add_to(sums, "save_seconds", number_in(totals->sums, "save_seconds") + encoding);
    add_to(sums, "pictures", number_in(totals->sums, "pictures") + 1);
    totals_free(totals);
    *totals = (Totals){sums, stats, builds};
    return DONE;
}

void totals_free(Totals *totals) {
    json_decref(totals->sums);
    json_decref(totals->last);
}
