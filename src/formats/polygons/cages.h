// Models that are to be subdivided or displaced, as the `subdivide` option or a `file` shape asks.
#pragma once

#include "formats/import.h"
#include "formats/polygons/builder.h"

// What a reader should set its builder's `cage.kind` to.
CageKind cages_wanted(const Import *import);

// Passes the options on to the shapes that the reader has made: the heap's objects from `first` on.
bool cages_apply_options(const Import *import, size_t first);

// Tells apart `file` shapes that would displace their model differently.
Digest cages_digest_displacement(const Object *file);

// builder_make_parts for a builder with a cage. Each part also gets the faces around its own, which
// it does not draw, so that the parts make one surface.
bool cages_make_parts(MeshBuilder *builder, Scene *scene, Object **meshes);
