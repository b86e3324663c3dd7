#include "render/state/checkpoint.h"

#include <string.h>

#include "render/sweep.h"

enum { LONGEST_SIDE = 1 << 15 };

_Static_assert(sizeof(Extent) == 16 && sizeof(SavedRules) == 24 && sizeof(Sample) == 16 &&
                   sizeof(Effort) == 32 && sizeof(NoiseEstimate) == 4224 &&
                   sizeof(ExcessTile) == 4096 && sizeof(TransmittedTile) == 3072,
               "A chunk's layout never changes. Another layout needs another name.");

// A chunk that has one record for each tile: all or a part of an item in one of the film's arrays.
typedef struct {
    const char *name;
    size_t offset, size, stride;
    bool (*add)(Film *film); // Makes the array, where a film need not have it.
    bool is_floats;          // That must be finite.
} TileLayer;

#define OF_TILE(field) offsetof(Tile, field), sizeof((Tile *)NULL)->field, sizeof(Tile), NULL
#define WHOLE(type) 0, sizeof(type), sizeof(type)

enum { LAYER_SUMS, LAYER_COUNTS, LAYER_EFFORTS, LAYER_ESTIMATES, LAYER_EXCESS, LAYER_TRANSMITTED };

static const TileLayer layers[TILE_LAYERS] = {
    [LAYER_SUMS] = {"sums", OF_TILE(sums), true},
    [LAYER_COUNTS] = {"counts", OF_TILE(samples)},
    [LAYER_EFFORTS] = {"efforts", OF_TILE(effort)},
    [LAYER_ESTIMATES] = {"gauges", WHOLE(NoiseEstimate), film_add_estimates},
    [LAYER_EXCESS] = {"excess", WHOLE(ExcessTile), film_add_excess, true},
    [LAYER_TRANSMITTED] = {"transmitted", WHOLE(TransmittedTile), film_add_transmitted, true}};

// NULL where the film does not have that layer.
static char *record_of(const Film *film, size_t layer, size_t tile) {
    void *const arrays[TILE_LAYERS] = {film->tiles,     film->tiles,  film->tiles,
                                       film->estimates, film->excess, film->transmitted};
    char *first = arrays[layer];
    return first ? first + tile * layers[layer].stride + layers[layer].offset : NULL;
}

// Writing.

static void write_layer(ChunkWriter *writer, size_t layer, const Film *film, Share share) {
    if (!record_of(film, layer, 0) || (layer == LAYER_EXCESS && !film_has_excess(film, share)))
        return;
    size_t count = share_size(share, film->tile_count);
    chunk_heading(writer, layers[layer].name, count * layers[layer].size);
    for (size_t i = 0; i < count; i++)
        chunk_piece(writer, record_of(film, layer, share_tile(share, i)), layers[layer].size);
}

static Extent extent_of(const Render *render) {
    return (Extent){(uint32_t)render->film.width, (uint32_t)render->film.height, render->share};
}

// It borrows the render's identity.
static Fingerprint fingerprint_of(const Render *render) {
    Fingerprint print = {render->identity};
    snprintf(print.maker.build, sizeof print.maker.build, "%s", build_id);
    snprintf(print.maker.isa, sizeof print.maker.isa, "%s", render->kernel->name);
    return print;
}

void checkpoint_write(ChunkWriter *writer, const Render *render) {
    Fingerprint print = fingerprint_of(render);
    Extent extent = extent_of(render);
    SavedRules rules = {render->stop, render->stops_by_default, render->world.settings.denoise};
    chunk_write(writer, "extent", &extent, sizeof extent);
    fingerprint_write(writer, &print);
    chunk_write(writer, "rules", &rules, sizeof rules);
    for (size_t i = 0; i < COUNT_OF(layers) && render->samples_taken > 0; i++)
        write_layer(writer, i, &render->film, render->share);
}

static bool write_state(FILE *stream, void *render) {
    ChunkWriter writer = chunks_start(stream);
    checkpoint_write(&writer, render);
    chunks_finish(&writer);
    return true;
}

uint64_t checkpoint_size(const Render *render) {
    return share_size(render->share, render->film.tile_count) * sizeof(Sample) * TILE_PIXELS;
}

bool checkpoint_save(Render *render, const char *path) {
    return render_has_scene(render) && render_prepare(render) &&
           file_write(path, write_state, render, render->report);
}

bool checkpoint_pack(Render *render) {
    Bytes *bytes = &render->packed;
    free(bytes->data);
    *bytes = (Bytes){0};
    if (!render_has_scene(render) || !render_prepare(render))
        return false;
    FILE *stream = open_memstream(&bytes->data, &bytes->size);
    bool ok = stream && write_state(stream, render) && !ferror(stream);
    return (stream && fclose(stream) == 0 && ok) || report_no_memory(render->report);
}

// Reading.

// `index` counts the tiles that the checkpoint holds.
static void get_record(const Checkpoint *checkpoint, size_t layer, size_t index, void *record) {
    size_t size = layers[layer].size;
    if (checkpoint->layers[layer])
        memcpy(record, checkpoint->layers[layer] + index * size, size);
    else
        memset(record, 0, size);
}

static bool has_sound_counts(const Checkpoint *checkpoint, size_t index) {
    uint32_t counts[TILE_BLOCKS];
    NoiseEstimate estimate;
    get_record(checkpoint, LAYER_COUNTS, index, counts);
    get_record(checkpoint, LAYER_ESTIMATES, index, &estimate);
    bool is_sound = true;
    for (int block = 0; block < TILE_BLOCKS; block++)
        is_sound &= counts[block] <= MOST_SAMPLES && estimate.samples[block] <= counts[block];
    return is_sound;
}

static bool are_finite(Span floats) {
    bool is_sound = true;
    for (size_t at = 0; at < floats.size; at += sizeof(float)) {
        float value;
        memcpy(&value, floats.data + at, sizeof value);
        is_sound &= isfinite(value) != 0;
    }
    return is_sound;
}

static bool find_tiles(Checkpoint *checkpoint) {
    Extent extent = checkpoint->extent;
    size_t count = checkpoint->tile_count =
        share_size(extent.share, (size_t)tiles_along(extent.width) * tiles_along(extent.height));
    bool has_layers = false;
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        Span chunk = chunk_find(checkpoint->bytes, layers[i].name);
        if (chunk.data &&
            (chunk.size != count * layers[i].size || (layers[i].is_floats && !are_finite(chunk))))
            return false;
        checkpoint->layers[i] = chunk.data;
        has_layers |= chunk.data != NULL;
    }
    for (size_t i = 0; has_layers && i < count; i++)
        if (!has_sound_counts(checkpoint, i))
            return false;
    return true;
}

static bool parse(Checkpoint *checkpoint, Report *report) {
    Span all = checkpoint->bytes;
    if (!chunks_check(all, checkpoint->path, report))
        return false;
    Extent *extent = &checkpoint->extent;
    const StoppingRules *stop = &checkpoint->rules.stop;
    bool is_sound =
        chunk_read(all, "extent", extent, sizeof *extent) && extent->width - 1 < LONGEST_SIDE &&
        extent->height - 1 < LONGEST_SIDE && extent->share.first < extent->share.step &&
        chunk_read(all, "rules", &checkpoint->rules, sizeof checkpoint->rules) &&
        stop->samples - 1 < MOST_SAMPLES && stop->noise >= 0 && stop->noise <= 1 &&
        stop->seconds >= 0 && isfinite(stop->seconds) &&
        fingerprint_read(all, &checkpoint->fingerprint, report) && find_tiles(checkpoint);
    return is_sound || chunks_report_damage(checkpoint->path, report);
}

bool checkpoint_read(const char *path, Checkpoint *checkpoint, Report *report) {
    Bytes bytes;
    bool is_read = file_read(path, NOWHERE, &bytes, report);
    *checkpoint = (Checkpoint){path, {bytes.data, bytes.size}, bytes.data};
    return is_read && parse(checkpoint, report);
}

void checkpoint_free(Checkpoint *checkpoint) {
    identity_free(&checkpoint->fingerprint.identity);
    free(checkpoint->owned);
}

bool checkpoint_fill(const Checkpoint *checkpoint, Film *film) {
    for (size_t layer = 0; layer < TILE_LAYERS; layer++)
        if (checkpoint->layers[layer] && layers[layer].add && !layers[layer].add(film))
            return false;
    for (size_t layer = 0; layer < TILE_LAYERS; layer++)
        for (size_t i = 0; i < checkpoint->tile_count && record_of(film, layer, 0); i++)
            get_record(checkpoint, layer, i,
                       record_of(film, layer, share_tile(checkpoint->extent.share, i)));
    return true;
}

// The size is compared even where the user gave none.
bool checkpoint_compare(const Checkpoint *checkpoint, Extent extent, const Fingerprint *print,
                        Differences *differences, Report *report) {
    if (!fingerprints_compare(&checkpoint->fingerprint, print, differences, report))
        return false;
    Extent saved = checkpoint->extent;
    char sizes[2][24];
    snprintf(sizes[0], sizeof sizes[0], "%ux%u", saved.width, saved.height);
    snprintf(sizes[1], sizeof sizes[1], "%ux%u", extent.width, extent.height);
    if (!differences->text[0] && strcmp(sizes[0], sizes[1]) != 0)
        differences_add(differences, "image.size", sizes[0], sizes[1]);
    return true;
}

// Resuming.

static bool check_is_of(Render *render, const Checkpoint *checkpoint) {
    Differences differences;
    Fingerprint print = fingerprint_of(render);
    if (!render_has_scene(render) || !render_prepare(render) ||
        !checkpoint_compare(checkpoint, extent_of(render), &print, &differences, render->report))
        return false;
    if (!differences.text[0])
        return true;
    if (!checkpoint->path)
        return report_error(render->report, NOWHERE,
                            "the state is of another render, which differs in %s",
                            differences.text);
    return report_error(render->report, (Location){checkpoint->path, 0},
                        "the checkpoint is of another render, which differs in %s; undo the "
                        "change, or name another file",
                        differences.text);
}

static bool check_share(const Render *render, const Checkpoint *checkpoint) {
    Share saved = checkpoint->extent.share, now = render->share;
    return (saved.first == now.first && saved.step == now.step) ||
           report_error(render->report, (Location){checkpoint->path, 0},
                        "the checkpoint holds part %u/%u, and this render is part %u/%u; give "
                        "each part a file of its own, and join them with merge",
                        saved.first + 1, saved.step, now.first + 1, now.step);
}

static void say_if_bits_may_differ(Render *render, const Checkpoint *checkpoint) {
    Fingerprint print = fingerprint_of(render);
    const char *how = fingerprints_other_maker(&checkpoint->fingerprint, &print);
    if (how && !render->has_other_maker)
        report_notice(render->report, (Location){checkpoint->path, 0},
                      "the %s was made %s; its samples are kept, but the bits may differ from "
                      "those of one run",
                      checkpoint->path ? "checkpoint" : "state", how);
    render->has_other_maker |= how != NULL;
}

// Defaults depend on the version, and on whether the machine has the denoiser. A render that is
// carried to another keeps those that it began with.
static bool adopt(Render *render, const Checkpoint *checkpoint) {
    const SavedRules *rules = &checkpoint->rules;
    if (!checkpoint_fill(checkpoint, &render->film))
        return report_no_memory(render->report);
    image_free(&render->denoised);
    if (rules->are_defaults && rules->denoise == render->world.settings.denoise)
        render->earlier_defaults = rules->stop;
    if (!render_prepare(render))
        return false;
    render_count_samples(render);
    say_if_bits_may_differ(render, checkpoint);
    return true;
}

bool checkpoint_resume(Render *render, const char *path) {
    Checkpoint checkpoint;
    bool ok = checkpoint_read(path, &checkpoint, render->report) &&
              check_is_of(render, &checkpoint) && check_share(render, &checkpoint) &&
              adopt(render, &checkpoint);
    checkpoint_free(&checkpoint);
    if (ok)
        render->render_seconds = render->denoise_seconds = 0;
    return ok;
}

bool checkpoint_unpack(Render *render, Span bytes) {
    Checkpoint checkpoint = {.bytes = bytes};
    bool ok = parse(&checkpoint, render->report) && check_is_of(render, &checkpoint) &&
              adopt(render, &checkpoint);
    checkpoint_free(&checkpoint);
    return ok;
}
