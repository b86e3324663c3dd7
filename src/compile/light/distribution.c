#include "compile/light/distribution.h"

bool distribution_create(Distribution *table, int32_t count, int32_t row_count) {
    table->count = count;
    return buffer_allocate_zeroed(&table->sums,
                                  ((size_t)count + SUMS_PADDING) * (size_t)row_count) &&
           buffer_allocate(&table->guide, (size_t)count * (size_t)row_count);
}

float *distribution_row(const Distribution *table, int32_t row) {
    return table->sums.items + ((size_t)table->count + SUMS_PADDING) * (size_t)row;
}

// The kernel finds a number's slot with this same rounded product, so no slot starts too late.
static void fill_guide(const float *sums, int32_t count, int32_t *guide) {
    int32_t item = 0;
    for (int32_t slot = 0; slot < count; slot++) {
        while (sums[item + 1] * (float)count < (float)slot)
            item++;
        guide[slot] = item;
    }
}

double distribution_finish_row(const Distribution *table, int32_t row) {
    float *sums = distribution_row(table, row);
    double total = 0, sum = 0;
    for (int32_t i = 0; i < table->count; i++)
        total += sums[i];
    for (int32_t i = 0; i < table->count; i++) {
        double weight = sums[i];
        sums[i] = (float)(total > 0 ? sum / total : (double)i / table->count);
        sum += weight;
    }
    for (int32_t i = 0; i < SUMS_PADDING; i++)
        sums[table->count + i] = 1;
    fill_guide(sums, table->count, table->guide.items + (size_t)table->count * (size_t)row);
    return total;
}
