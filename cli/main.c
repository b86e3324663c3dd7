#include <errno.h>
#include <string.h>

#include "commands/commands.h"

static Outcome run(const Arguments *arguments, char **words) {
    if (arguments_have(arguments, "--help")) {
        print_help();
        return DONE;
    }
    if (arguments_have(arguments, "--version")) {
        printf("irradia %s\n", ir_version());
        return DONE;
    }
    if (arguments->command == VIEW)
        return run_view(arguments, words);
    ir_context *context = required(ir_context_create());
    show_warnings(context, arguments_have(arguments, "--quiet"), NULL);
    Outcome outcome = arguments_prepare(arguments, context);
    if (outcome == DONE)
        outcome = arguments->command == INFO      ? run_info(arguments, context)
                  : arguments->command == COMPARE ? run_compare(arguments, context)
                  : arguments->command == MERGE   ? run_merge(arguments, context)
                                                  : run_render(arguments, context);
    ir_context_destroy(context);
    return outcome;
}

int main(int count, char **words) {
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ); // Whole lines, where several runs share one log.
    Arguments arguments;
    Outcome outcome = arguments_parse(count, words, &arguments);
    if (outcome == DONE)
        outcome = run(&arguments, words);
    arguments_free(&arguments);
    if (fflush(stdout) != 0 || ferror(stdout))
        return stop(FAILED, "cannot write the output: %s", strerror(errno));
    return outcome;
}
