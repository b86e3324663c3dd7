// Gives each photon of a volley its radius, and sorts them into the grids of a PhotonMap.
#pragma once

#include "render/photons/volley.h"

typedef struct {
    const Importance *importance;
    double pixels;    // The usual radius on a surface.
    double brightest; // A photon is made wider, if it must be to add no more radiance than this,
    double widest;    // up to this share of the view's width, or of its distance from the view.
} RadiusRule;

// A photon in one of its cells.
typedef struct {
    uint32_t bucket, photon;
} Listing;

// A PhotonMap, and the memory that it points to but for the photons. That is kept from one volley
// to the next.
typedef struct {
    PhotonMap map;
    LIST(uint32_t) buckets;
    LIST(PhotonEntry) entries;
    LIST(uint32_t) photon_of_entry;

    // For sorting.
    LIST(uint8_t) grid_of_photon;
    LIST(Listing) listings;
    LIST(uint32_t) places;
} PhotonGrids;

// The result does not depend on the threads. False when memory is out.
bool photon_grids_build(const Volley *volley, const RadiusRule *rule, int group_bits, Pool *pool,
                        PhotonGrids *grids);

void photon_grids_free(PhotonGrids *grids);
