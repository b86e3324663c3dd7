// Tables of weights for the kernel to draw from.
#pragma once

#include "world/lights.h"

// False when memory is out.
bool distribution_create(Distribution *table, int32_t count, int32_t row_count);

// Where a row's `count` weights go. Finishing the row puts their sums in their place.
float *distribution_row(const Distribution *table, int32_t row);

// Returns the total of the weights. A row without any is drawn from evenly.
double distribution_finish_row(const Distribution *table, int32_t row);
