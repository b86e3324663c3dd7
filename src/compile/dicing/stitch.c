#include "compile/dicing/stitch.h"

#include "base/system.h"

#define NO_VERTEX UINT32_MAX

typedef struct {
    Stitched *result;
    const uint8_t *widths;
    uint32_t *latest;  // For each joint, its latest copy.
    uint32_t *earlier; // For each vertex, the copy before it.
} Stitcher;

// Faces work out a shared point each by their own sums, which round differently.
static bool agree(const Stitcher *stitcher, Attribute attribute, size_t a, size_t b) {
    const float tolerance = attribute == ATTRIBUTE_NORMAL ? 5e-3f : 1e-6f;
    const float *values = stitcher->result->attributes[attribute];
    size_t width = stitcher->widths[attribute];
    for (size_t i = 0; i < width; i++) {
        float x = values[width * a + i], y = values[width * b + i];
        if (fabsf(x - y) > tolerance * fmaxf(fabsf(x), 1))
            return false;
    }
    return true;
}

// For the vertex that has just been written after the last. Returns an equal one, or itself.
static uint32_t find_copy(Stitcher *stitcher, uint32_t joint, uint32_t vertex) {
    enum { MOST_COMPARED = 64 }; // Any number of flat faces may meet at the tip of a cone.
    Stitched *result = stitcher->result;
    uint32_t copy = stitcher->latest[joint];
    for (int i = 0; copy != NO_VERTEX && i < MOST_COMPARED; i++, copy = stitcher->earlier[copy]) {
        result->same_place[vertex] = result->same_place[copy];
        if (!agree(stitcher, ATTRIBUTE_NORMAL, vertex, copy))
            continue;
        result->same_normal[vertex] = result->same_normal[copy];
        bool is_equal = true;
        for (Attribute a = ATTRIBUTE_UV; is_equal && a <= ATTRIBUTE_ALPHA; a++)
            is_equal = agree(stitcher, a, vertex, copy);
        if (is_equal)
            return copy;
    }
    stitcher->earlier[vertex] = stitcher->latest[joint];
    return stitcher->latest[joint] = vertex;
}

// Replaces each of the batch's joints with the number of its vertex in the result.
static void add_vertices(Stitcher *stitcher, Batch *batch) {
    Stitched *result = stitcher->result;
    for (size_t i = 0; i < batch->joints.count; i++) {
        uint32_t vertex = (uint32_t)result->vertex_count, joint = batch->joints.items[i];
        for (int a = 0; a < ATTRIBUTE_COUNT; a++)
            for (size_t k = 0, width = stitcher->widths[a]; k < width; k++)
                result->attributes[a][width * vertex + k] =
                    batch->attributes[a].items[width * i + k];
        result->same_place[vertex] = result->same_normal[vertex] = vertex;
        batch->joints.items[i] = joint == NO_JOINT ? vertex : find_copy(stitcher, joint, vertex);
        result->vertex_count += batch->joints.items[i] == vertex;
    }
}

static uint32_t *add_indices(uint32_t *to, const Indices *indices, const Batch *batch) {
    for (size_t i = 0; i < indices->count; i++)
        *to++ = batch->joints.items[indices->items[i]];
    return to;
}

static void *allocate(size_t words) {
    void *memory = malloc((words + 1) * sizeof(uint32_t));
    if (memory)
        system_prefer_huge_pages(memory, words * sizeof(uint32_t));
    return memory;
}

bool stitch(Batch *batches, size_t batch_count, const uint8_t *widths, size_t joint_count,
            Stitched *stitched) {
    *stitched = (Stitched){0};
    size_t most = 0;
    for (size_t i = 0; i < batch_count; i++) {
        most += batches[i].joints.count;
        stitched->triangle_count += batches[i].indices.count / 3;
        stitched->hidden_count += batches[i].hidden_indices.count / 3;
    }
    Stitcher stitcher = {stitched, widths, allocate(joint_count), allocate(most)};
    bool ok =
        stitcher.latest && stitcher.earlier && (stitched->same_place = allocate(most)) &&
        (stitched->same_normal = allocate(most)) &&
        (stitched->indices = allocate(3 * (stitched->triangle_count + stitched->hidden_count)));
    for (int a = 0; ok && a < ATTRIBUTE_COUNT; a++)
        ok = widths[a] == 0 || (stitched->attributes[a] = allocate(widths[a] * most));
    if (ok) {
        memset(stitcher.latest, 0xff, joint_count * sizeof *stitcher.latest);
        uint32_t *drawn = stitched->indices, *hidden = drawn + 3 * stitched->triangle_count;
        for (Batch *batch = batches; batch < batches + batch_count; batch++) {
            add_vertices(&stitcher, batch);
            drawn = add_indices(drawn, &batch->indices, batch);
            hidden = add_indices(hidden, &batch->hidden_indices, batch);
            batch_free(batch);
        }
    }
    free(stitcher.latest);
    free(stitcher.earlier);
    return ok;
}

// NULL when memory is out.
static void *move_to_arena(void *memory, size_t words, Arena *arena) {
    void *smaller = realloc(memory, (words + 1) * sizeof(uint32_t));
    memory = smaller ? smaller : memory;
    return arena_adopt(arena, memory) ? memory : NULL;
}

bool stitched_make_mesh(Stitched *stitched, const uint8_t *widths, Arena *arena, Mesh *mesh) {
    *mesh = (Mesh){.indices = move_to_arena(stitched->indices, 3 * stitched->triangle_count, arena),
                   .vertex_count = (uint32_t)stitched->vertex_count,
                   .triangle_count = (uint32_t)stitched->triangle_count};
    stitched->indices = NULL;
    const float **const arrays[] = {&mesh->positions, &mesh->normals, &mesh->uvs,
                                    &mesh->uvs2,      &mesh->colors,  &mesh->alphas};
    bool ok = mesh->indices;
    for (size_t a = 0; ok && a < COUNT_OF(arrays); a++) {
        ok = widths[a] == 0 ||
             (*arrays[a] = move_to_arena(stitched->attributes[a],
                                         widths[a] * stitched->vertex_count, arena));
        stitched->attributes[a] = NULL;
    }
    return ok;
}

void stitched_free(Stitched *stitched) {
    for (int a = 0; a < ATTRIBUTE_COUNT; a++)
        free(stitched->attributes[a]);
    free(stitched->indices);
    free(stitched->same_place);
    free(stitched->same_normal);
}
