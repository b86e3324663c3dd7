// YAML text as a compact tree, with a line for each node. libyaml's own document type takes several
// times the memory, and sets no limit on nesting or on what aliases expand to.
#pragma once

#include <stdint.h>

#include "base/file.h"
#include "base/list.h"

typedef enum {
    NODE_EMPTY, // Nothing was written.
    NODE_NULL,  // `null` or `~`.
    NODE_TEXT,  // Any other scalar, quoted or not.
    NODE_LIST,
    NODE_MAP,  // Its members are keys and values in turn. Keys are scalars.
    NODE_ALIAS // members_next gives what it stands for.
} NodeKind;

// Nodes lie in one array, in the order written. Each is followed by its members or its characters.
typedef struct {
    uint32_t kind : 3, has_anchor : 1, line : 28;
    uint32_t size; // In nodes, with all that follows it. For an alias, how far back its anchor is.
} Node;

// The root comes first.
typedef LIST(Node) Tree;

// `path` is for messages, and may be NULL. The caller frees the tree, even after a failure.
bool tree_parse(const char *text, size_t size, const char *path, Tree *tree, Report *report);

static inline bool node_is_scalar(const Node *node) {
    return node->kind <= NODE_TEXT;
}

static inline bool node_is_nothing(const Node *node) {
    return node->kind <= NODE_NULL;
}

// Of a scalar.
static inline const char *node_text(const Node *node) {
    return (const char *)(node + 1);
}

typedef struct {
    const Node *next, *end;
} Members;

// A scalar has none.
static inline Members node_members(const Node *node) {
    return (Members){node + 1, node + (node_is_scalar(node) ? 1 : node->size)};
}

// NULL after the last.
static inline const Node *members_next(Members *members) {
    const Node *node = members->next;
    if (node == members->end)
        return NULL;
    members->next += node->kind == NODE_ALIAS ? 1 : node->size;
    return node->kind == NODE_ALIAS ? node - node->size : node;
}

#define FOR_MEMBERS(member, node)                                                                  \
    for (Members member##s_ = node_members(node); ((member) = members_next(&member##s_));)

// Both `key` and `value` are set for each pair of a map.
#define FOR_PAIRS(key, value, map)                                                                 \
    for (Members key##s_ = node_members(map);                                                      \
         ((key) = members_next(&key##s_)) && ((value) = members_next(&key##s_));)

// Whether the name is one of those at the top of a scene, by which a file is known to be one.
bool is_scene_key(const char *name);
