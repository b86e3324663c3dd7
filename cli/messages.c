#include "messages.h"

#include <stdarg.h>
#include <stdlib.h>

bool is_c1_control(const char *text) {
    const unsigned char *c = (const unsigned char *)text;
    return c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;
}

void print_plain(FILE *stream, const char *text) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool is_control = is_c1_control((const char *)c);
        fputc(is_control || *c < 0x20 || *c == 0x7f ? '?' : *c, stream);
        c += is_control;
    }
}

static void (*listener)(const char *text);

void say_through(void (*function)(const char *text)) {
    listener = function;
}

void say(const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (listener) {
        listener(text);
        return;
    }
    fputs("irradia: ", stderr);
    print_plain(stderr, text);
    fputc('\n', stderr);
}

Outcome outcome_of(const ir_context *context, ir_status status) {
    return status == IR_OK ? DONE : stop(FAILED, "%s", ir_error(context));
}

static void print_warning(void *said, const char *message) {
    char *words = formatted("%s", message), *end = words;
    for (const char *c = message; *c; c++)
        if (*c < '0' || *c > '9')
            *end++ = *c;
    *end = '\0';
    if (!json_object_get(said, words))
        say("warning: %s", message);
    json_object_set_new_nocheck(said, words, json_null());
    free(words);
}

void show_warnings(ir_context *context, bool is_quiet, json_t *said) {
    ir_on_warning(context, is_quiet ? NULL : print_warning, said);
}

void print_json(const json_t *json) {
    json_dumpf(json, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    putchar('\n');
}

void *required(void *memory) {
    if (!memory)
        exit(stop(FAILED, "out of memory"));
    return memory;
}

char *formatted(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return required(length < 0 ? NULL : text);
}
