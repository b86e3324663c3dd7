#include "formats/yaml/tree.h"

#include <string.h>
#include <strings.h>

#include "base/limits.h"
#include "formats/yaml/syntax_error.h"
#include "scene/scene.h"

// A node's extent once its aliases are written out.
typedef struct {
    size_t start; // In the tree.
    size_t size;
    int depth;
} Extent;

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *text;
    Location at;
    Report *report;
    Tree *tree;
    Map anchor_names; // To positions in `anchors`.
    LIST(Extent) anchors;
    size_t aliased; // The size of all that aliases have stood for.
    bool may_quote; // The text is no file's, or has had one of a scene's keys.
} Builder;

#define fail(builder, ...) report_error((builder)->report, (builder)->at, __VA_ARGS__)

static bool next_event(Builder *builder) {
    yaml_event_delete(&builder->event);
    if (!yaml_parser_parse(&builder->parser, &builder->event)) {
        report_syntax_error(&builder->parser, builder->text, builder->at.file, builder->report);
        return false;
    }
    builder->at.line = (int)builder->event.start_mark.line + 1;
    return true;
}

// Adds a node, and zeroed room for `extra` more.
static bool add_node(Builder *builder, NodeKind kind, size_t size, size_t extra) {
    Tree *tree = builder->tree;
    if (tree->count + 1 + extra > UINT32_MAX)
        return fail(builder, "the file is too large; move its geometry to PLY files");
    if (!list_reserve(tree, 1 + extra))
        return report_no_memory(builder->report);
    Node *node = &tree->items[tree->count];
    *node = (Node){.kind = kind, .line = (uint32_t)builder->at.line, .size = (uint32_t)size};
    memset(node + 1, 0, extra * sizeof *node);
    tree->count += 1 + extra;
    return true;
}

static bool add_text(Builder *builder, NodeKind kind, const char *text, size_t length) {
    size_t extra = length / sizeof(Node) + 1;
    if (!add_node(builder, kind, 1 + extra, extra))
        return false;
    memcpy(&builder->tree->items[builder->tree->count - extra], text, length);
    return true;
}

static bool add_scalar(Builder *builder) {
    const char *text = (const char *)builder->event.data.scalar.value;
    size_t length = builder->event.data.scalar.length;
    if (strlen(text) != length)
        return fail(builder, "text cannot hold \\0; write paths with /, or in 'single quotes'");
    NodeKind kind = NODE_TEXT;
    if (builder->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE) {
        if (length == 0)
            kind = NODE_EMPTY;
        else if (strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0)
            kind = NODE_NULL;
    }
    return add_text(builder, kind, text, length);
}

static bool add_alias(Builder *builder, Extent *extent) {
    const char *name = (const char *)builder->event.data.alias.anchor;
    const char *shown = builder->may_quote ? name : "NAME";
    const MapValue *found = map_find(&builder->anchor_names, name, strlen(name));
    if (!found)
        return fail(builder, "*%.100s has no anchor; put &%.100s on an earlier value", shown,
                    shown);
    *extent = builder->anchors.items[found->number];
    if (extent->size == 0)
        return fail(builder, "*%.100s is inside its own anchor", shown);
    builder->aliased += extent->size;
    if (builder->aliased > ALIAS_ALLOWANCE + MOST_ALIAS_GROWTH * builder->tree->count)
        return fail(builder,
                    "aliases repeat too much; the limit is %d values plus %d times those written; "
                    "repeat shapes with instances",
                    ALIAS_ALLOWANCE, MOST_ALIAS_GROWTH);
    return add_node(builder, NODE_ALIAS, builder->tree->count - extent->start, 0);
}

bool is_scene_key(const char *name) {
    return strcmp(name, "version") == 0 || heading_find(slot_headings, SLOT_COUNT, name) >= 0 ||
           heading_find(section_headings, SECTION_COUNT, name) >= 0;
}

static bool add_value(Builder *builder, int depth, Extent *extent);

static bool add_collection(Builder *builder, NodeKind kind, int depth, Extent *extent) {
    if (!add_node(builder, kind, 0, 0))
        return false;
    for (bool is_key = kind == NODE_MAP; next_event(builder); is_key ^= kind == NODE_MAP) {
        if (builder->event.type == YAML_SEQUENCE_END_EVENT ||
            builder->event.type == YAML_MAPPING_END_EVENT) {
            builder->tree->items[extent->start].size =
                (uint32_t)(builder->tree->count - extent->start);
            return true;
        }
        Extent member;
        if (!add_value(builder, depth + 1, &member))
            return false;
        if (is_key && !node_is_scalar(&builder->tree->items[member.start]))
            return fail(builder, "a key must be a name, not a list or map; check the brackets");
        if (is_key && depth == 0)
            builder->may_quote |= is_scene_key(node_text(&builder->tree->items[member.start]));
        extent->depth = member.depth >= extent->depth ? member.depth + 1 : extent->depth;
    }
    return false;
}

// The anchor's size stays 0 until its node is complete.
static bool open_anchor(Builder *builder, const char *name) {
    MapValue *position = map_insert(&builder->anchor_names, name, strlen(name));
    if (!position || !list_push(&builder->anchors, (Extent){0}))
        return report_no_memory(builder->report);
    position->number = builder->anchors.count - 1;
    return true;
}

static bool add_written(Builder *builder, int depth, Extent *extent) {
    const yaml_event_t *event = &builder->event;
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    bool is_map = event->type == YAML_MAPPING_START_EVENT;
#define PROPERTY(name)                                                                             \
    (const char *)(is_scalar ? event->data.scalar.name                                             \
                   : is_map  ? event->data.mapping_start.name                                      \
                             : event->data.sequence_start.name)
    const char *anchor_name = PROPERTY(anchor), *tag = PROPERTY(tag);
#undef PROPERTY
    if (tag && tag[0] == '!' && tag[1])
        return fail(builder, "the tag %.100s means nothing here; remove it",
                    builder->may_quote ? tag : "(!NAME)");
    bool has_anchor = anchor_name;
    size_t anchor = builder->anchors.count, aliased_before = builder->aliased;
    if (has_anchor && !open_anchor(builder, anchor_name))
        return false;
    if (!(is_scalar ? add_scalar(builder)
                    : add_collection(builder, is_map ? NODE_MAP : NODE_LIST, depth, extent)))
        return false;
    extent->size = builder->tree->count - extent->start + builder->aliased - aliased_before;
    builder->tree->items[extent->start].has_anchor = has_anchor;
    if (has_anchor)
        builder->anchors.items[anchor] = *extent;
    return true;
}

// Adds the value that starts with the current event.
static bool add_value(Builder *builder, int depth, Extent *extent) {
    *extent = (Extent){.start = builder->tree->count};
    bool is_alias = builder->event.type == YAML_ALIAS_EVENT;
    if (is_alias && !add_alias(builder, extent))
        return false;
    if (depth + extent->depth > DEEPEST_YAML)
        return fail(builder, "lists and maps are nested more than %d deep", DEEPEST_YAML);
    return is_alias || add_written(builder, depth, extent);
}

// Documents with nothing in them, such as a final `---` starts, are passed over.
static bool add_document(Builder *builder) {
    while (next_event(builder)) {
        const yaml_event_t *event = &builder->event;
        switch (event->type) {
        case YAML_STREAM_END_EVENT:
            builder->at.line = 1;
            return builder->tree->count > 0 || add_text(builder, NODE_EMPTY, "", 0);
        case YAML_STREAM_START_EVENT:
        case YAML_DOCUMENT_START_EVENT:
        case YAML_DOCUMENT_END_EVENT:
            break;
        default:
            if (event->type == YAML_SCALAR_EVENT && event->data.scalar.length == 0 &&
                event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
                break;
            if (builder->tree->count > 0)
                return fail(builder, "a second YAML document starts here; remove the ---");
            if (!add_value(builder, 0, &(Extent){0}))
                return false;
        }
    }
    return false;
}

bool tree_parse(const char *text, size_t size, const char *path, Tree *tree, Report *report) {
    Builder builder = {
        .text = text, .at = {path, 1}, .report = report, .tree = tree, .may_quote = !path};
    if (!yaml_parser_initialize(&builder.parser))
        return report_no_memory(report);
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)text, size);
    bool ok = add_document(&builder);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    map_free(&builder.anchor_names);
    list_free(&builder.anchors);
    return ok;
}
