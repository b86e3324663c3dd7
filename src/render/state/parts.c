#include "render/state/parts.h"

#include <string.h>

#include "render/develop/exposure.h"
#include "render/develop/glare.h"
#include "render/develop/passes.h"
#include "render/sweep.h"

_Static_assert(sizeof(Guide) == 32 && sizeof(Glare) == 24 && sizeof(Meter) == 16,
               "A chunk's layout never changes. Another layout needs another name.");

// A chunk that has one record for each pixel, and the whole picture of them in memory.
typedef struct {
    const char *name;
    size_t pixel_size;
    char *pixels;
} Plane;

static Plane plane_of_pass(const Traced *traced, Pass pass) {
    return (Plane){pass_table[pass].name, strlen(pass_table[pass].channels) * sizeof(float),
                   traced->passes[pass].pixels};
}

static Plane plane_of_guides(const Traced *traced) {
    return (Plane){"guides", sizeof(Guide), (char *)traced->guides};
}

static Plane plane_of_glare(const Traced *traced) {
    return (Plane){"glare", sizeof(Glare), (char *)traced->glare};
}

// Where a row of a tile lies in the plane. Returns how many of its bytes are inside the picture.
static size_t find_row(Plane plane, const Film *film, size_t tile, size_t row, char **start) {
    size_t width = (size_t)film->width, x = tile % film->tiles_across * TILE_SIDE;
    size_t y = tile / film->tiles_across * TILE_SIDE + row;
    bool is_inside = y < (size_t)film->height;
    *start = plane.pixels + (is_inside ? (y * width + x) * plane.pixel_size : 0);
    return is_inside ? (width - x < TILE_SIDE ? width - x : TILE_SIDE) * plane.pixel_size : 0;
}

// Saving.

typedef struct {
    const Render *render;
    const char *record;
    const PathList *inputs;
    Meter meter;
    Traced traced;
} Saving;

static void write_plane(ChunkWriter *writer, Plane plane, const Render *render) {
    static const Guide zeros[TILE_SIDE]; // No pass has larger pixels.
    if (!plane.pixels)
        return;
    size_t rows = share_size(render->share, render->film.tile_count) * TILE_SIDE;
    size_t row_size = TILE_SIDE * plane.pixel_size;
    chunk_heading(writer, plane.name, rows * row_size);
    for (size_t i = 0; i < rows; i++) {
        char *start;
        size_t size = find_row(plane, &render->film, share_tile(render->share, i / TILE_SIDE),
                               i % TILE_SIDE, &start);
        chunk_piece(writer, start, size);
        chunk_piece(writer, zeros, row_size - size);
    }
}

static bool write_part(FILE *stream, void *context) {
    const Saving *saving = context;
    ChunkWriter writer = chunks_start(stream);
    checkpoint_write(&writer, saving->render);
    chunk_write(&writer, "meter", &saving->meter, sizeof saving->meter);
    chunk_write(&writer, "record", saving->record, strlen(saving->record));
    if (saving->inputs->count > 0)
        chunk_write(&writer, "inputs", saving->inputs->items, saving->inputs->count);
    write_plane(&writer, plane_of_guides(&saving->traced), saving->render);
    write_plane(&writer, plane_of_glare(&saving->traced), saving->render);
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        write_plane(&writer, plane_of_pass(&saving->traced, pass), saving->render);
    chunks_finish(&writer);
    return true;
}

bool part_save(Render *render, const char *record, const PathList *inputs, bool has_guides,
               const char *path) {
    Saving saving = {render, record, inputs};
    bool ok = passes_trace(render, render->world.settings.passes, has_guides, &saving.traced);
    if (ok) {
        saving.meter = (Meter){render->pilot.brightness, typical_reflectance(render)};
        ok = file_write(path, write_part, &saving, render->report);
    }
    traced_free(&saving.traced);
    return ok;
}

// Checking.

static Location place_of(const Checkpoint *part) {
    return (Location){part->path, 0};
}

static bool check_is_finished(const Checkpoint *part, Report *report) {
    Share share = part->extent.share;
    bool has_samples = part->tile_count == 0 || chunk_find(part->bytes, "sums").data;
    return (has_samples && chunk_find(part->bytes, "record").data) ||
           report_error(report, place_of(part),
                        "this is a checkpoint, but not a finished part; run its render again with "
                        "--part %u/%u",
                        share.first + 1, share.step);
}

// Another build may have other defaults.
static bool have_same_rules(const Checkpoint *first, const Checkpoint *part) {
    StoppingRules a = first->rules.stop, b = part->rules.stop;
    return (a.samples == b.samples && a.noise == b.noise && a.seconds == b.seconds) ||
           (first->rules.are_defaults && part->rules.are_defaults &&
            strcmp(first->fingerprint.maker.build, part->fingerprint.maker.build) != 0);
}

static bool check_belongs(const Checkpoint *part, const Checkpoint *first, Report *report) {
    Differences differences;
    const char *how = NULL;
    if (!checkpoint_compare(first, part->extent, &part->fingerprint, &differences, report))
        return false;
    if (differences.text[0])
        how = differences.text;
    else if (!have_same_rules(first, part))
        how = "the stopping rules; give all parts the same --spp, --noise and --time";
    if (how)
        return report_error(report, place_of(part),
                            "this part is not of the same render as %s: it differs in %s",
                            first->path, how);
    Share share = part->extent.share;
    return share.step == first->extent.share.step ||
           report_error(report, place_of(part),
                        "this is part %u/%u, but %s is one of %u; merge the parts of one split",
                        share.first + 1, share.step, first->path, first->extent.share.step);
}

// Parts of one build can be compared more closely than others.
static const Checkpoint *first_of_same_build(const Parts *parts, const Checkpoint *part) {
    const Checkpoint *first = parts->items;
    while (strcmp(first->fingerprint.maker.build, part->fingerprint.maker.build) != 0)
        first++;
    return first;
}

static void say_if_bits_may_differ(const Parts *parts, Report *report) {
    const Checkpoint *first = parts->items;
    for (const Checkpoint *part = first; part < first + parts->count; part++) {
        const char *how = fingerprints_other_maker(&part->fingerprint, &first->fingerprint);
        if (how) {
            report_notice(report, place_of(part),
                          "unlike %s, this part was made %s, so the bits may differ from those "
                          "of one run",
                          first->path, how);
            return;
        }
    }
}

static int by_number(const void *left, const void *right) {
    const Checkpoint *a = left, *b = right;
    uint32_t i = a->extent.share.first, j = b->extent.share.first;
    return i != j ? (i > j) - (i < j) : strcmp(a->path, b->path);
}

// Lists the gaps as a Slurm array would take them: 2,5-7.
static bool check_is_complete(const Parts *parts, Report *report) {
    char gaps[256] = "";
    uint32_t total = parts->items[0].extent.share.step, next = 0;
    for (size_t i = 0; i <= parts->count; i++) {
        const Checkpoint *part = &parts->items[i];
        uint32_t number = i < parts->count ? part->extent.share.first : total;
        size_t used = strlen(gaps);
        if (number < next)
            return report_error(report, place_of(part),
                                "part %u/%u is given twice, here and as %s; leave one out",
                                number + 1, total, part[-1].path);
        if (number == next + 1)
            snprintf(gaps + used, sizeof gaps - used, ",%u", number);
        else if (number > next)
            snprintf(gaps + used, sizeof gaps - used, ",%u-%u", next + 1, number);
        next = number + 1;
    }
    bool is_one = total - parts->count == 1;
    return total == parts->count ||
           report_error(report, NOWHERE, "%s %s%s of %u %s missing; name every part's file",
                        is_one ? "part" : "parts", gaps + 1,
                        strlen(gaps) + 1 == sizeof gaps ? "..." : "", total, is_one ? "is" : "are");
}

bool parts_read(const char *const *paths, size_t count, Parts *parts, Report *report) {
    *parts = (Parts){0};
    if (count == 0)
        return report_error(report, NOWHERE, "there are no parts to merge");
    if (!(parts->items = calloc(count, sizeof *parts->items)))
        return report_no_memory(report);
    while (parts->count < count) {
        const char *path = paths[parts->count];
        Checkpoint *part = &parts->items[parts->count++];
        if (!checkpoint_read(path, part, report) || !check_belongs(part, parts->items, report) ||
            !check_belongs(part, first_of_same_build(parts, part), report) ||
            !check_is_finished(part, report))
            return false;
    }
    qsort(parts->items, count, sizeof *parts->items, by_number);
    if (!check_is_complete(parts, report))
        return false;
    say_if_bits_may_differ(parts, report);
    return true;
}

void parts_free(Parts *parts) {
    for (size_t i = 0; i < parts->count; i++)
        checkpoint_free(&parts->items[i]);
    free(parts->items);
}

bool parts_list_inputs(const Parts *parts, PathList *inputs, Report *report) {
    Span last = {0};
    for (const Checkpoint *part = parts->items; part < parts->items + parts->count; part++) {
        Span paths = chunk_find(part->bytes, "inputs");
        if (paths.size == 0 ||
            (paths.size == last.size && !memcmp(paths.data, last.data, last.size)))
            continue;
        if (paths.data[paths.size - 1] != '\0')
            return chunks_report_damage(part->path, report);
        if (!list_reserve(inputs, paths.size))
            return report_no_memory(report);
        memcpy(inputs->items + inputs->count, paths.data, paths.size);
        inputs->count += paths.size;
        last = paths;
    }
    return true;
}

// Joining.

// The first part that lacks the chunk, or NULL.
static const Checkpoint *find_lack(const Parts *parts, const char *name) {
    for (size_t i = 0; i < parts->count; i++)
        if (!chunk_find(parts->items[i].bytes, name).data)
            return &parts->items[i];
    return NULL;
}

static bool join_plane(const Parts *parts, Plane plane, const Render *render) {
    size_t row_size = TILE_SIDE * plane.pixel_size;
    for (const Checkpoint *part = parts->items; part < parts->items + parts->count; part++) {
        Span chunk = chunk_find(part->bytes, plane.name);
        size_t rows = part->tile_count * TILE_SIDE;
        if (chunk.size != rows * row_size)
            return chunks_report_damage(part->path, render->report);
        for (size_t i = 0; i < rows; i++) {
            char *start;
            size_t size =
                find_row(plane, &render->film, share_tile(part->extent.share, i / TILE_SIDE),
                         i % TILE_SIDE, &start);
            memcpy(start, chunk.data + i * row_size, size);
        }
    }
    return true;
}

static bool join_pass(const Parts *parts, Pass pass, Render *render) {
    const Checkpoint *lacking = find_lack(parts, pass_table[pass].name);
    if (lacking && (render->world.settings.passes & 1u << pass))
        return report_error(render->report, place_of(lacking),
                            "this part has no %s pass; run the parts again with it in --passes, "
                            "which keeps their samples",
                            pass_table[pass].name);
    return lacking || (pass_create(render, pass, &render->merged->passes[pass]) &&
                       join_plane(parts, plane_of_pass(render->merged, pass), render));
}

static bool join_guides(const Parts *parts, Render *render) {
    const Film *film = &render->film;
    const Checkpoint *lacking = find_lack(parts, "guides");
    if (lacking)
        return report_error(render->report, place_of(lacking),
                            "this part has no guides for the denoiser; add --no-denoise");
    render->merged->guides = calloc((size_t)film->width * (size_t)film->height, sizeof(Guide));
    return render->merged->guides ? join_plane(parts, plane_of_guides(render->merged), render)
                                  : report_no_memory(render->report);
}

static bool join_glare(const Parts *parts, Render *render) {
    const Film *film = &render->film;
    if (find_lack(parts, "glare"))
        return true;
    render->merged->glare = calloc((size_t)film->width * (size_t)film->height, sizeof(Glare));
    return render->merged->glare ? join_plane(parts, plane_of_glare(render->merged), render)
                                 : report_no_memory(render->report);
}

static bool is_sound_meter(Meter meter) {
    return meter.brightness > 0 && meter.brightness <= FLT_MAX && meter.reflectance > 0 &&
           isfinite(meter.reflectance);
}

bool parts_join(const Parts *parts, Render *render) {
    const Checkpoint *first = &parts->items[0];
    Meter meter;
    if (first->extent.width != (uint32_t)render->film.width ||
        first->extent.height != (uint32_t)render->film.height ||
        !chunk_read(first->bytes, "meter", &meter, sizeof meter) || !is_sound_meter(meter))
        return chunks_report_damage(first->path, render->report);
    render->pilot.brightness = (float)meter.brightness;
    render->reflectance = meter.reflectance;
    render->world.settings.stop = first->rules.stop;
    if (!render_prepare(render) ||
        (render->denoises && !(join_guides(parts, render) && join_glare(parts, render))))
        return false;
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if ((TRACED_PASSES & 1u << pass) && !join_pass(parts, pass, render))
            return false;
    for (size_t i = 0; i < parts->count; i++)
        if (!checkpoint_fill(&parts->items[i], &render->film))
            return report_no_memory(render->report);
    render_count_samples(render);
    return true;
}
