// The parameter tables as JSON. Jansson's constructors pass a NULL on, so one check at the end
// covers every allocation.
#include <string.h>

#include "api/context.h"
#include "scene/array.h"

static const char *const form_names[] = {
    [PARAM_FLAG] = "flag",     [PARAM_INTEGER] = "integer", [PARAM_NUMBER] = "number",
    [PARAM_PAIR] = "pair",     [PARAM_SIZE] = "size",       [PARAM_VECTOR] = "vector",
    [PARAM_TRIPLE] = "triple", [PARAM_COLOR] = "color",     [PARAM_TRANSFORM] = "transform",
    [PARAM_WORD] = "word",     [PARAM_TEXT] = "text",       [PARAM_PATH] = "path",
    [PARAM_OBJECT] = "object", [PARAM_OBJECTS] = "objects", [PARAM_POINTS] = "points",
    [PARAM_FLOATS] = "floats", [PARAM_INDICES] = "indices", [PARAM_BYTES] = "bytes",
};

static json_t *describe_words(const char *words) {
    json_t *list = json_array();
    for (size_t length; words && *words; words += length + (words[length] == '|')) {
        length = strcspn(words, "|");
        list = json_with_item(list, json_stringn(words, length));
    }
    return list;
}

static json_t *describe_default(const Param *param) {
    if (param->is_optional)
        return json_null();
    if (param->type == PARAM_WORD || param->word_by_default)
        return json_stringn(param->words, strcspn(param->words, "|"));
    if (param->type == PARAM_FLAG)
        return json_boolean(param->initial[0] != 0);
    int count = param->type == PARAM_TRANSFORM ? 0 : param_number_count(param);
    if (count <= 1)
        return count == 1 ? json_real(param->initial[0]) : json_null();
    json_t *numbers = json_array();
    for (int i = 0; i < count; i++)
        numbers = json_with_item(numbers, json_real(param->initial[i]));
    return numbers;
}

static json_t *describe_options(const SettingOption *option) {
    json_t *list = json_array();
    for (; option && option->name; option++)
        list =
            json_with_item(list, json_pack("{ss ss ss? ss? so}", "heading", option->heading, "name",
                                           option->name, "value", option->value, "help",
                                           option->help, "unsets", describe_words(option->unsets)));
    return list;
}

static json_t *describe_param(const Param *param) {
    char takes[256];
    param_describe(param, takes, sizeof takes);
    bool has_range = param->low != param->high;
    return json_pack("{ss ss ss ss so so so ss? so}", "name", param->name, "form",
                     form_names[param->type], "takes", takes, "description", param->description,
                     "default", describe_default(param), "range",
                     has_range ? json_pack("[ff]", param->low, param->high) : json_null(), "words",
                     describe_words(param->words), "links_to",
                     param->kind ? kind_table(param->kind)->name : NULL, "width",
                     param->type >= PARAM_POINTS ? json_integer(array_width(param)) : json_null());
}

static json_t *describe_setting(const Param *param) {
    json_t *json =
        json_with_member(describe_param(param), "options", describe_options(param->options));
    json = json_with_member(json, "retired", json_boolean(param->is_retired));
    return json_with_member(json, "merge_may_change", json_boolean(param->merge_may_change));
}

static json_t *describe_type(const ObjectType *type, Kind kind) {
    json_t *params = json_array();
    const Param *param;
    for (size_t i = 0; (param = type_param(type, i)); i++)
        params = json_with_item(params, kind == KIND_SETTINGS ? describe_setting(param)
                                                              : describe_param(param));
    return json_pack("{ss ss so}", "name", type->name, "description", type->description,
                     "parameters", params);
}

static json_t *describe_types_of(Kind kind) {
    const KindTable *table = kind_table(kind);
    json_t *types = json_array();
    for (size_t i = 0; i < table->type_count; i++)
        types = json_with_item(types, describe_type(&table->types[i], kind));
    return types;
}

ir_status ir_describe_types(ir_context *context, const char **json) {
    context_begin(context);
    json_t *kinds = json_array();
    for (Kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++)
        kinds = json_with_item(kinds, json_pack("{ss so}", "name", kind_table(kind)->name, "types",
                                                describe_types_of(kind)));
    return context_give_json(context, json_pack("{so}", "kinds", kinds), json);
}

ir_status ir_describe_settings(ir_context *context, const char **json) {
    context_begin(context);
    return context_give_json(context, describe_types_of(KIND_SETTINGS), json);
}
