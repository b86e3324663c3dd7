#include "device/mirror.h"

#include "device/compact_tree.h"

void *allocation_reserve(Backend *backend, Allocation *allocation, size_t bytes) {
    if (bytes > allocation->bytes) {
        allocation_release(backend, allocation);
        allocation->memory = backend->allocate(backend, bytes);
        allocation->bytes = allocation->memory ? bytes : 0;
    }
    return allocation->memory;
}

void allocation_release(Backend *backend, Allocation *allocation) {
    backend->release(backend, allocation->memory);
    *allocation = (Allocation){0};
}

// The world.

static bool is_tree(const World *world, BufferRow row) {
    return row.buffer == UNTYPED(&world->bvh.lines);
}

static MirroredRow describe_row(const World *world, BufferRow row) {
    return (MirroredRow){storage_version(row.buffer->storage), row.buffer->items,
                         row.buffer->count * row.item_size,
                         is_tree(world, row) ? world->bvh.root : 0};
}

// Takes over the old copy that has the same contents, if there is one. It is most often in the same
// place, but an image moves when another comes or goes.
static void inherit_copy(Mirror *old, size_t place, MirroredRow *row) {
    for (size_t i = 0; row->version && row->bytes > 0 && i < old->rows.count; i++) {
        MirroredRow *other = &old->rows.items[(place + i) % old->rows.count];
        if (other->copy && other->version == row->version && other->items == row->items &&
            other->bytes == row->bytes && other->root == row->root) {
            *row = *other;
            other->copy = NULL;
            return;
        }
    }
}

static void release_rows(Mirror *mirror, Backend *backend) {
    for (size_t i = 0; i < mirror->rows.count; i++)
        backend->release(backend, mirror->rows.items[i].copy);
    list_free(&mirror->rows);
}

static void *new_copy(Backend *backend, const void *items, size_t bytes) {
    void *copy = backend->allocate(backend, bytes);
    backend->upload(backend, copy, items, bytes);
    if (report_ok(backend->problem))
        return copy;
    backend->release(backend, copy);
    return NULL;
}

static void upload_tree(Backend *backend, Pool *pool, const Bvh *bvh, MirroredRow *row) {
    Bvh compact;
    CompactOutcome outcome = compact_tree(bvh, pool, &compact);
    if (outcome == COMPACTED)
        row->copy = new_copy(backend, compact.lines.items, compact.lines.count);
    else if (outcome == COMPACT_TOO_LARGE)
        report_set_failure(backend->problem, FAILURE_MEMORY,
                           "the scene's tree would take more than 8 GiB");
    else
        report_set_no_memory(backend->problem);
    row->compact_root = compact.root;
    bvh_free(&compact);
}

// Stale copies go before new ones come, so that the device never holds two worlds.
static void mirror_rows(Mirror *mirror, Backend *backend, Pool *pool, const World *world) {
    Mirror fresh = {0};
    size_t count = world_buffer_count(world);
    if (!list_reserve(&fresh.rows, count)) {
        report_set_no_memory(backend->problem);
        return;
    }
    for (; fresh.rows.count < count; fresh.rows.count++) {
        size_t i = fresh.rows.count;
        fresh.rows.items[i] = describe_row(world, world_buffer(world, i));
        inherit_copy(mirror, i, &fresh.rows.items[i]);
    }
    release_rows(mirror, backend);
    mirror->rows = fresh.rows;
    for (size_t i = 0; i < count && report_ok(backend->problem); i++) {
        MirroredRow *row = &mirror->rows.items[i];
        if (row->copy || row->bytes == 0)
            continue;
        if (is_tree(world, world_buffer(world, i)))
            upload_tree(backend, pool, &world->bvh, row);
        else
            row->copy = new_copy(backend, row->items, row->bytes);
    }
}

// The rest of a job.

typedef struct {
    Backend *backend;
    Mirror *mirror;
    size_t next; // Of its arrays.
} Uploader;

static void *upload_array(Uploader *uploader, const void *items, size_t bytes) {
    Mirror *mirror = uploader->mirror;
    if (uploader->next == mirror->arrays.count && !list_push(&mirror->arrays, (Allocation){0})) {
        report_set_no_memory(uploader->backend->problem);
        return NULL;
    }
    Allocation *allocation = &mirror->arrays.items[uploader->next++];
    if (!items || bytes == 0)
        return NULL;
    // Photons differ a little in number from round to round.
    void *copy = allocation_reserve(uploader->backend, allocation,
                                    bytes > allocation->bytes ? bytes + bytes / 8 : bytes);
    uploader->backend->upload(uploader->backend, copy, items, bytes);
    return copy;
}

// Points `array` at a copy of its items.
#define UPLOAD(uploader, array, count)                                                             \
    ((array) = upload_array(uploader, array, (count) * sizeof *(array)))

// The table's last rows lie in a buffer themselves, so that needs a copy with the device's
// pointers.
static void point_at_rows(Uploader *uploader, World *world) {
    const Mirror *mirror = uploader->mirror;
    size_t image_count = world->textures.images.count;
    Buffer *images = calloc(image_count + 1, sizeof *images);
    if (!images) {
        report_set_no_memory(uploader->backend->problem);
        return;
    }
    for (size_t i = 0, first_image = mirror->rows.count - image_count; i < mirror->rows.count;
         i++) {
        const MirroredRow *row = &mirror->rows.items[i];
        Buffer *buffer = i < first_image ? world_buffer(world, i).buffer : &images[i - first_image];
        *buffer = (Buffer){row->copy, buffer->count};
        if (buffer == UNTYPED(&world->bvh.lines))
            world->bvh.root = row->compact_root;
    }
    world->textures.images.items = upload_array(uploader, images, image_count * sizeof *images);
    free(images);
}

static void upload_photons(Uploader *uploader, PhotonMap *map) {
    UPLOAD(uploader, map->buckets, (size_t)map->bucket_count + 1);
    UPLOAD(uploader, map->entries, map->entry_count);
    UPLOAD(uploader, map->photon_of_entry, map->entry_count);
    UPLOAD(uploader, map->photons, map->photon_count);
}

static void upload_learned(Uploader *uploader, Learned *learned) {
    size_t cells = learned->cell_count;
    UPLOAD(uploader, learned->nodes, learned->node_count);
    UPLOAD(uploader, learned->cells, cells);
    UPLOAD(uploader, learned->bounces, cells);
    UPLOAD(uploader, learned->skies, cells);
    UPLOAD(uploader, learned->visibilities,
           cells * ((size_t)learned->lamp_rows + 1) * LAMP_NODE_WIDTH);
}

void mirror_job(Mirror *mirror, Backend *backend, Pool *pool, const Job *job, size_t albedo_size,
                Constants *constants) {
    mirror_rows(mirror, backend, pool, job->world);
    if (!report_ok(backend->problem))
        return;
    Uploader uploader = {backend, mirror};
    constants->world = *job->world;
    point_at_rows(&uploader, &constants->world);
    constants->albedo = upload_array(&uploader, job->albedo, albedo_size);
    constants->clamp = job->clamp;
    constants->white = job->white;
    constants->notes_finish = job->notes_finish;
    constants->has_photons = job->photons;
    constants->photons = job->photons ? *job->photons : (PhotonMap){0};
    upload_photons(&uploader, &constants->photons);
    constants->has_learned = job->learned;
    constants->learned = job->learned ? *job->learned : (Learned){0};
    upload_learned(&uploader, &constants->learned);
}

void mirror_free(Mirror *mirror, Backend *backend) {
    release_rows(mirror, backend);
    for (size_t i = 0; i < mirror->arrays.count; i++)
        allocation_release(backend, &mirror->arrays.items[i]);
    list_free(&mirror->arrays);
}
