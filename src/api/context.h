// What the public functions share. Each starts with context_begin and ends with context_status.
#pragma once

#include <jansson.h>

#include "base/lock.h"
#include "irradia.h"
#include "render/engine.h"
#include "scene/scene.h"

struct ir_context {
    Report report;
    Engine engine;
    Confinement confinement;
    ImporterOptions importers;
    Locks locks; // On checkpoints.
    char *json;  // The last that was handed out.
};

// Forgets the last call's error, and returns where this call's goes.
Report *context_begin(ir_context *context);

ir_status context_status(const ir_context *context);

// Hands out `value` as text, and releases it. A NULL value means that memory ran out.
ir_status context_give_json(ir_context *context, json_t *value, const char **json);

// A JSON string of a user's text, in which bytes that are not UTF-8 become '?'. NULL gives null.
json_t *json_text(const char *text);
json_t *json_vec3(Vec3 a);

// NULL for text that is not JSON, and after a report where memory is out. `error` may be NULL.
json_t *json_parsed(const char *text, size_t size, size_t flags, json_error_t *error,
                    Report *report);

// Each takes over its arguments, and gives NULL if any is NULL or memory is out.
json_t *json_with_item(json_t *list, json_t *item);
json_t *json_with_member(json_t *object, const char *key, json_t *member);
char *json_printed(json_t *value, size_t flags);
