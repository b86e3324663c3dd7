#include "compile/light/profile_table.h"

#include "base/limits.h"
#include "compile/light/build.h"
#include "compile/light/ies.h"
#include "image/color.h"
#include "image/image.h"

// Lets a direction that is right on a table's edge stay inside it. In half turns.
#define EDGE_ROUNDING 1e-5f

static bool allocate(ProfileTable *table, Report *report) {
    table->texels =
        calloc((size_t)table->layout.width * (size_t)table->layout.height, sizeof *table->texels);
    return table->texels || report_no_memory(report);
}

static float *texel_at(const ProfileTable *table, int x, int y) {
    return table->texels[(size_t)y * (size_t)table->layout.width + (size_t)x].color;
}

// The angles of a polar table, in degrees, at a place that is in texels.
static double c_at(const LampProfile *layout, double x) {
    return layout->width > 1 ? 360 * (x - layout->offset[0]) / layout->scale[0] : 0;
}

static double gamma_at(const LampProfile *layout, double y) {
    return 180 * (y - layout->offset[1]) / layout->scale[1];
}

// IES files.

// The fewest even steps over `span` degrees from `first` that meet all the angles, or else `most`.
static int steps_through(IesAngles angles, double first, double span, int most) {
    for (int steps = 1; steps < most; steps++) {
        size_t met = 0;
        while (met < angles.count && fabs(remainder(angles.at[met] - first, span / steps)) < 1e-3)
            met++;
        if (met == angles.count)
            return steps;
    }
    return most;
}

// For the usual type of file the texels include the measured angles, so nothing is lost.
static bool tabulate_ies(const Ies *ies, ProfileTable *table, Report *report) {
    const double narrowest = 1e-3;
    double first = 0, span = 180;
    int rows = 720, columns = 360;
    if (ies->type == IES_TYPE_C) {
        first = ies->vertical.at[0];
        span = fmax(ies->vertical.at[ies->vertical.count - 1] - first, narrowest);
        rows = steps_through(ies->vertical, first, span, 1800);
        columns = ies->horizontal.count > 1 ? 4 * steps_through(ies->horizontal, 0, 90, 180) : 0;
    }
    table->layout = (LampProfile){.width = columns + 1,
                                  .height = rows + 1,
                                  .scale = {(float)columns, (float)(rows * 180 / span)},
                                  .offset = {0, (float)(-rows * first / span)},
                                  .margin = EDGE_ROUNDING * (float)(rows * 180 / span)};
    if (!allocate(table, report))
        return false;
    for (int y = 0; y <= rows; y++)
        for (int x = 0; x <= columns; x++) {
            double value = ies_candelas(ies, first + span * y / rows, c_at(&table->layout, x));
            vec3_store(texel_at(table, x, y), vec3(value, value, value));
        }
    return true;
}

static bool from_ies(const ProfileModel *model, Bytes file, ProfileTable *table, Report *report) {
    Ies ies;
    bool ok = ies_parse(file, model->path, &ies, report) && tabulate_ies(&ies, table, report);
    ies_free(&ies);
    return ok;
}

// Pictures.

// The number of the pixel of Clarberg's square that holds a direction.
static size_t equal_area_pixel(int side, double gamma, double c) {
    double x = cos(radians(c)), y = sin(radians(c)), z = cos(radians(gamma));
    double radius = sqrt(1 - fabs(z)), v = radius * atan2(fabs(y), fabs(x)) / (M_PI / 2),
           u = radius - v;
    double column = (copysign(z < 0 ? 1 - v : u, x) + 1) / 2 * side;
    double row = (copysign(z < 0 ? 1 - u : v, y) + 1) / 2 * side;
    return (size_t)fmin(row, side - 1) * (size_t)side + (size_t)fmin(column, side - 1);
}

static LampProfile lay_out_picture(const ProfileModel *model, int width, int height) {
    if (model->source == PROFILE_EQUAL_AREA) {
        height = (int)clamp(2 * height, 180, 1024);
        width = 2 * height;
    }
    LampProfile layout = {.width = width,
                          .height = height,
                          .scale = {(float)width, (float)height},
                          .offset = {-0.5f, -0.5f},
                          .margin = 0.5f + EDGE_ROUNDING * (float)height};
    if (model->source != PROFILE_SLIDE)
        return layout;
    layout.is_projected = true;
    layout.scale[0] = (float)(fmin(width, height) / 2 / tan(radians(model->fov / 2)));
    layout.scale[1] = -layout.scale[0];
    layout.offset[0] += (float)width / 2;
    layout.offset[1] += (float)height / 2;
    return layout;
}

// The image is linear RGBA.
static bool tabulate_picture(const ProfileModel *model, const Image *image, ProfileTable *table,
                             Report *report) {
    bool is_equal_area = model->source == PROFILE_EQUAL_AREA;
    if (is_equal_area && image->width != image->height)
        return report_error(report, (Location){model->path},
                            "an equal-area map must be square, and this one is %dx%d", image->width,
                            image->height);
    table->layout = lay_out_picture(model, image->width, image->height);
    const LampProfile *layout = &table->layout;
    if (!allocate(table, report))
        return false;
    for (int y = 0; y < layout->height; y++)
        for (int x = 0; x < layout->width; x++) {
            size_t pixel =
                is_equal_area ? equal_area_pixel(image->width, gamma_at(layout, y), c_at(layout, x))
                              : (size_t)y * (size_t)image->width + (size_t)x;
            Vec3 color = vec3_load((const float *)image->pixels + 4 * pixel);
            for (int i = 0; i < 3; i++)
                texel_at(table, x, y)[i] =
                    (float)fmax(model->is_monochrome ? brightness(color) : color.axis[i], 0);
        }
    return true;
}

// Bilinear, at a place that is in pixels from the first one's centre.
static Vec3 pixel_between(const ProfileTable *picture, double x, double y) {
    int last[] = {picture->layout.width - 1, picture->layout.height - 1};
    x = clamp(x, 0, last[0]);
    y = clamp(y, 0, last[1]);
    int left = (int)x, top = (int)y;
    Vec3 rows[2];
    for (int i = 0; i < 2; i++) {
        int row = (int)fmin(top + i, last[1]);
        rows[i] =
            vec3_lerp(vec3_load(texel_at(picture, left, row)),
                      vec3_load(texel_at(picture, (int)fmin(left + 1, last[0]), row)), x - left);
    }
    return vec3_lerp(rows[0], rows[1], y - top);
}

// Undoes the cube of the cosine, by which a flat screen is dimmer off the axis. A small slide is
// enlarged first, so that its texels can follow that curve.
static bool even_out(const ProfileModel *model, ProfileTable *table, Report *report) {
    const double fine_side = 128, longest_side = 1024;
    ProfileTable slide = *table;
    int width = slide.layout.width, height = slide.layout.height;
    int times = (int)fmax(
        fmin(ceil(fine_side / fmin(width, height)), longest_side / fmax(width, height)), 1);
    table->layout = lay_out_picture(model, times * width, times * height);
    const LampProfile *layout = &table->layout;
    bool ok = allocate(table, report);
    for (int y = 0; ok && y < layout->height; y++)
        for (int x = 0; x < layout->width; x++) {
            double slope = hypot(x - (double)layout->offset[0], y - (double)layout->offset[1]) /
                           layout->scale[0];
            Vec3 color = pixel_between(&slide, (x + 0.5) / times - 0.5, (y + 0.5) / times - 0.5);
            double gain = pow(1 + slope * slope, 1.5);
            for (int i = 0; i < 3; i++)
                texel_at(table, x, y)[i] = (float)fmin(color.axis[i] * gain, FLT_MAX);
        }
    free(slide.texels);
    return ok;
}

static bool from_picture(const ProfileModel *model, Bytes file, ProfileTable *table,
                         Report *report) {
    if (!model->path) {
        float white[] = {1, 1, 1, 1};
        return tabulate_picture(model, &(Image){.width = 1, .height = 1, .pixels = white}, table,
                                report);
    }
    Image decoded = {0}, linear = {0};
    bool ok = image_decode(file, model->path, &decoded, report) &&
              (decoded.width * (int64_t)decoded.height <= MOST_PROFILE_TEXELS ||
               report_error(report, (Location){model->path},
                            "a light's picture may have at most %d pixels", MOST_PROFILE_TEXELS)) &&
              image_to_linear(&decoded, !model->is_linear, &linear, report) &&
              tabulate_picture(model, &linear, table, report);
    image_free(&decoded);
    image_free(&linear);
    return ok;
}

// What the choice among lamps needs to know.

typedef struct {
    double solid_angle, widest; // The second is as far as filtering spreads it.
} Extent;

static Extent extent_of_texel(const LampProfile *layout, int x, int y) {
    if (layout->is_projected) {
        double side = 1 / layout->scale[0];
        double u = fabs(x - (double)layout->offset[0]) * side,
               v = fabs(y - (double)layout->offset[1]) * side;
        return (Extent){side * side / pow(1 + u * u + v * v, 1.5),
                        atan(hypot(u + side, v + side)) / radians(1)};
    }
    double last = layout->height - 1.0 + layout->margin;
    double band = cos(radians(gamma_at(layout, fmax(y - 0.5, -layout->margin)))) -
                  cos(radians(gamma_at(layout, fmin(y + 0.5, last))));
    return (Extent){2 * M_PI * band / layout->width, gamma_at(layout, fmin(y + 1, last))};
}

static void normalize(ProfileTable *table) {
    const LampProfile *layout = &table->layout;
    for (int y = 0; y < layout->height; y++)
        for (int x = 0; x < layout->width; x++)
            table->peak = fmax(table->peak, vec3_largest(vec3_load(texel_at(table, x, y))));
    for (int y = 0; y < layout->height && table->peak > 0; y++)
        for (int x = 0; x < layout->width; x++) {
            Vec3 color = vec3_scale(vec3_load(texel_at(table, x, y)), 1 / table->peak);
            Extent extent = extent_of_texel(layout, x, y);
            vec3_store(texel_at(table, x, y), color);
            table->solid_angle += brightness(color) * extent.solid_angle;
            table->luminous_angle += color_luminance(color) * extent.solid_angle;
            table->widest = fmax(table->widest, brightness(color) > 0 ? extent.widest : 0);
        }
}

bool profile_table_make(const ProfileModel *model, Bytes file, ProfileTable *table,
                        Report *report) {
    *table = (ProfileTable){0};
    bool ok = (model->source == PROFILE_IES ? from_ies : from_picture)(model, file, table, report);
    ok = ok && (!model->is_even || even_out(model, table, report));
    if (ok)
        normalize(table);
    return ok;
}
