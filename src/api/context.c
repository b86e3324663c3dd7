#include "api/context.h"

#include <errno.h>
#include <string.h>

const char *ir_version(void) {
    return IRRADIA_VERSION;
}

ir_context *ir_context_create(void) {
    ir_context *context = calloc(1, sizeof *context);
    if (context)
        report_init(&context->report);
    return context;
}

void ir_context_destroy(ir_context *context) {
    if (!context)
        return;
    engine_free(&context->engine);
    confinement_free(&context->confinement);
    report_free(&context->report);
    locks_free(&context->locks);
    free(context->importers.pythons);
    free(context->json);
    free(context);
}

static void set_pythons(ir_context *context, const char *pythons) {
    char *copy = strdup(pythons);
    if (!copy) {
        report_set_no_memory(&context->report);
        return;
    }
    free(context->importers.pythons);
    context->importers.pythons = copy;
}

ir_status ir_context_set(ir_context *context, const char *name, const char *value) {
    Report *report = context_begin(context);
    if (strcmp(name, "confine") == 0)
        confinement_set(&context->confinement, value, report);
    else if (strcmp(name, "python") == 0)
        set_pythons(context, value);
    else if (strcmp(name, "strict") != 0)
        engine_set(&context->engine, name, value, report);
    else if (strcmp(value, "true") == 0 || strcmp(value, "false") == 0)
        report->strict = strcmp(value, "true") == 0;
    else
        report_set_error(report, NOWHERE, "'strict' must be true or false, not '%s'", value);
    return context_status(context);
}

void ir_context_trim(ir_context *context) {
    if (context->engine.device.open)
        device_trim(context->engine.device.open);
}

void ir_context_cancel_import(ir_context *context) {
    context->importers.is_cancelled = true;
}

const char *ir_error(const ir_context *context) {
    return context->report.message;
}

void ir_on_warning(ir_context *context, ir_warning_function *function, void *user) {
    context->report.on_warning = function;
    context->report.user = user;
}

Report *context_begin(ir_context *context) {
    report_clear(&context->report);
    context->importers.is_cancelled = false;
    return &context->report;
}

ir_status context_status(const ir_context *context) {
    Failure failure = context->report.failure;
    return failure == FAILURE_NONE        ? IR_OK
           : failure == FAILURE_MEMORY    ? IR_OUT_OF_MEMORY
           : failure == FAILURE_CANCELLED ? IR_CANCELLED
                                          : IR_ERROR;
}

ir_status context_give_json(ir_context *context, json_t *value, const char **json) {
    free(context->json);
    *json = context->json = json_printed(value, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    if (!context->json)
        report_set_no_memory(&context->report);
    return context_status(context);
}

json_t *json_text(const char *text) {
    if (!text)
        return json_null();
    errno = 0;
    json_t *string = json_string(text);
    char *plain = string || errno == ENOMEM ? NULL : strdup(text);
    if (!plain)
        return string;
    for (char *c = plain; *c; c++)
        *c = *c & 0x80 ? '?' : *c;
    string = json_string(plain);
    free(plain);
    return string;
}

json_t *json_vec3(Vec3 a) {
    return json_pack("[fff]", a.x, a.y, a.z);
}

typedef struct {
    const char *next, *end;
    bool is_out_of_memory;
} Feed;

// Jansson reads on after an allocation has failed, and clears errno at the next number.
static size_t feed_one_byte(void *buffer, size_t room, void *context) {
    (void)room;
    Feed *feed = context;
    feed->is_out_of_memory |= errno == ENOMEM;
    if (feed->next == feed->end)
        return 0;
    *(char *)buffer = *feed->next++;
    return 1;
}

json_t *json_parsed(const char *text, size_t size, size_t flags, json_error_t *error,
                    Report *report) {
    Feed feed = {text, size > 0 ? text + size : text};
    errno = 0;
    json_t *value = json_load_callback(feed_one_byte, &feed, flags, error);
    if (!feed.is_out_of_memory && errno != ENOMEM)
        return value;
    json_decref(value);
    report_set_no_memory(report);
    return NULL;
}

static json_t *unless_failed(json_t *container, int status) {
    if (status == 0)
        return container;
    json_decref(container);
    return NULL;
}

json_t *json_with_item(json_t *list, json_t *item) {
    return unless_failed(list, json_array_append_new(list, item));
}

json_t *json_with_member(json_t *object, const char *key, json_t *member) {
    return unless_failed(object, json_object_set_new(object, key, member));
}

// json_dumps would leave out part of a key if its buffer could not grow.
char *json_printed(json_t *value, size_t flags) {
    size_t size = json_dumpb(value, NULL, 0, flags);
    char *text = size > 0 ? calloc(size + 1, 1) : NULL;
    if (text && json_dumpb(value, text, size, flags) != size) {
        free(text);
        text = NULL;
    }
    json_decref(value);
    return text;
}
