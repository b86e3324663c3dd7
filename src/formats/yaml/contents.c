#include "formats/yaml/contents.h"

// `anchors` keeps the digests of nodes that aliases may repeat. The tree's depth is limited.
static Digest digest_node(const Node *node, Map *anchors, Report *report) {
    if (node_is_scalar(node))
        return digest_text(node_is_nothing(node), node_is_nothing(node) ? "" : node_text(node));
    MapValue *known =
        node->has_anchor ? map_insert(anchors, &node, sizeof(Node *)) : &(MapValue){0};
    if (!known)
        return report_no_memory(report);
    if (known->number == 0) {
        Digest digest = node->kind == NODE_LIST ? 2 : 3;
        const Node *member;
        FOR_MEMBERS (member, node)
            digest = digest_number(digest, digest_node(member, anchors, report));
        known->number = digest;
    }
    return known->number;
}

bool contents_leave_out(const char *heading) {
    return strcmp(heading, "image") == 0 || strcmp(heading, "render") == 0;
}

bool contents_note(const YamlReader *reader, const Fields *headings, const char *path) {
    Report *report = reader->scene->report;
    Map anchors = {0};
    Digest sum = 0;
    for (int i = 0; i < headings->count; i++) {
        const char *name = node_text(headings->items[i].key);
        if (!contents_leave_out(name) && strcmp(name, "version") != 0 &&
            strncmp(name, "x-", 2) != 0)
            sum += digest_text(digest_node(headings->items[i].value, &anchors, report), name);
    }
    map_free(&anchors);
    return report_ok(report) && provenance_note_file(reader->scene, path, sum);
}
