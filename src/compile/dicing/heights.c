#include "compile/dicing/heights.h"

// The numbers of nodes and images depend on what else is displaced, so they do not count.
static Digest digest_input(Digest seed, const Textures *textures, Input input) {
    seed = digest_of(seed, input.value);
    if (input.texture == NO_TEXTURE)
        return seed;
    Texture node = textures->nodes.items[input.texture];
    Input *const children[] = {&node.a, &node.b, &node.amount};
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        seed = digest_input(seed, textures, *children[i]);
        children[i]->texture = 0;
    }
    if (node.type == TEXTURE_IMAGE)
        seed =
            digest_number(seed, storage_version(textures->images.items[node.texels.image].storage));
    node.texels.image = 0;
    return digest_of(seed, node);
}

bool height_maps_compile(const Object *const *shapes, size_t count, Cache *cache, Pool *pool,
                         HeightMaps *maps) {
    *maps = (HeightMaps){0};
    if (count == 0)
        return true;
    Report *report = shapes[0]->scene->report;
    if (!(maps->maps = calloc(count, sizeof *maps->maps)))
        return report_no_memory(report);
    Textures *textures = &maps->holder.textures;
    TextureBuilder builder = {.cache = cache};
    for (size_t i = 0; i < count; i++)
        maps->maps[i] = (HeightMap){
            textures, textures_input(&builder, shapes[i], object_param(shapes[i], "displacement")),
            object_number(shapes[i], "displacement_midlevel"),
            object_number(shapes[i], "displacement_height")};
    bool ok = report_ok(report) && textures_finish(&builder, vec3(0, 0, 0), pool, report, textures);
    textures_free(&builder);
    for (HeightMap *map = maps->maps; ok && map < maps->maps + count; map++)
        map->digest =
            digest_input(digest_of(digest_of(0, map->midlevel), map->height), textures, map->input);
    return ok;
}

void height_maps_free(HeightMaps *maps) {
    world_release(&maps->holder);
    free(maps->maps);
}
