// What the program tells its user, and the status that it exits with.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "irradia.h"

typedef enum { DONE = 0, FAILED = 1, WRONG_USAGE = 2, INTERRUPTED = 130 } Outcome;

// Prints "irradia: ..." on stderr.
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Gives what `say` would print to that function instead, until it is called with NULL.
void say_through(void (*function)(const char *text));

// Says why, and gives the outcome.
#define stop(outcome, ...) (say(__VA_ARGS__), (outcome))

// DONE, or FAILED after saying the library's error.
Outcome outcome_of(const ir_context *context, ir_status status);

// Whether the text starts with one of the control characters that take two bytes in UTF-8.
bool is_c1_control(const char *text);

// Prints text that came from a user or a file, without the characters that would steer a terminal.
void print_plain(FILE *stream, const char *text);

// Has the library's warnings printed, unless `is_quiet`. `said` may be NULL, or an object in which
// to keep them, so that those which differ only in their numbers are printed once.
void show_warnings(ir_context *context, bool is_quiet, json_t *said);

void print_json(const json_t *json);

// Ends the program if an allocation failed.
void *required(void *memory) __attribute__((returns_nonnull));

// Text as printf would print it. The caller frees it.
char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
