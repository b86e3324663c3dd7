#include "scene/array_data.h"

#include "base/system.h"
#include "scene/scene.h"

ArrayData *array_data_create(Scene *scene, size_t count, size_t element_size) {
    size_t size;
    bool fits = !__builtin_mul_overflow(count, element_size, &size) && size < SIZE_MAX / 8;
    ArrayData *block = fits ? heap_alloc(scene, sizeof *block + size) : NULL;
    if (!block) {
        report_set_no_memory(scene->report);
        return NULL;
    }
    system_prefer_huge_pages(block, size);
    *block = (ArrayData){block + 1, .size = sizeof *block + size};
    return block;
}

ArrayData *array_data_adopt(Scene *scene, void *data) {
    ArrayData *block = array_data_create(scene, 0, 0);
    if (!block)
        free(data);
    else if (data)
        block->data = data;
    return block;
}

void *array_alloc_shared(Scene *scene, size_t count, size_t element_size) {
    ArrayDataList *shared = &scene->heap.shared_arrays;
    bool has_room = list_reserve(shared, 1) || report_no_memory(scene->report);
    ArrayData *block = has_room ? array_data_create(scene, count, element_size) : NULL;
    if (!block)
        return NULL;
    block->is_shared = true;
    shared->items[shared->count++] = block;
    return block->data;
}

void array_note_rewrite(Scene *scene, const void *data) {
    ArrayData *block = array_data_of_shared(data);
    block->revision = scene->revisions[KIND_SHAPE] = ++scene->revision;
    block->digest = 0;
}

void array_data_free(Scene *scene, ArrayData *block) {
    image_cache_forget(&scene->image_cache, block->data);
    if (block->data != block + 1)
        free(block->data);
    heap_release(scene, block, block->size);
}
