// Irradia's side of the race against other renderers.
//
//     peers-tool render PICTURE THREADS TILE_STEP SCENE [PATH VALUE]...
//     peers-tool export FOLDER  THREADS TILE_STEP SCENE [PATH VALUE]...
//
// `render` does what the command line does, on one tile in every TILE_STEP. It prints its
// statistics with two CPU times: of building the trees, and of everything after that, which
// includes learning and photons. `export` dumps the scene as Irradia has compiled it.
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "api/render.h"
#include "dump.h"

enum { COMMAND = 1, OUTPUT, THREADS, TILE_STEP, SCENE, FIRST_SETTING };

static double seconds_between(clock_t start, clock_t end) {
    return (double)(end - start) / CLOCKS_PER_SEC;
}

static bool load(ir_context *context, int count, char **words, ir_render **render,
                 clock_t *loaded) {
    ir_scene *scene = NULL;
    bool ok = ir_context_set(context, "threads", words[THREADS]) == IR_OK &&
              ir_scene_create(context, &scene) == IR_OK &&
              ir_scene_load(scene, words[SCENE]) == IR_OK;
    for (int i = FIRST_SETTING; ok && i < count; i += 2)
        ok = ir_scene_set(scene, words[i], words[i + 1]) == IR_OK;
    *loaded = clock();
    ok = ok && ir_render_create(scene, render) == IR_OK;
    ir_scene_destroy(scene);
    return ok;
}

static bool render_to(ir_render *render, char **words, clock_t loaded) {
    uint32_t tile_step = (uint32_t)strtoul(words[TILE_STEP], NULL, 10);
    clock_t start = clock();
    if (ir_render_set_part(render, 0, tile_step) != IR_OK || ir_render_run(render) != IR_OK)
        return false;
    double cpu_seconds = seconds_between(start, clock());
    const char *stats;
    if (ir_render_save(render, words[OUTPUT]) != IR_OK || ir_render_stats(render, &stats) != IR_OK)
        return false;
    printf("{\"cpu_seconds\": %f, \"setup_cpu_seconds\": %f, \"stats\": %s}\n", cpu_seconds,
           seconds_between(loaded, start), stats);
    return true;
}

int main(int count, char **words) {
    bool is_complete = count >= FIRST_SETTING && (count - FIRST_SETTING) % 2 == 0;
    bool exports = is_complete && strcmp(words[COMMAND], "export") == 0;
    if (!exports && !(is_complete && strcmp(words[COMMAND], "render") == 0)) {
        fputs("usage: peers-tool render|export OUTPUT THREADS TILE_STEP SCENE [PATH VALUE]...\n",
              stderr);
        return 2;
    }
    ir_context *context = ir_context_create();
    ir_render *render = NULL;
    clock_t loaded = 0;
    bool ok = context && load(context, count, words, &render, &loaded) &&
              (exports ? dump_scene(&render->render.world, words[OUTPUT], &context->report)
                       : render_to(render, words, loaded));
    if (!ok)
        fprintf(stderr, "peers-tool: %s\n", context ? ir_error(context) : "out of memory");
    ir_render_destroy(render);
    ir_context_destroy(context);
    return ok ? 0 : 1;
}
