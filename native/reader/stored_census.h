#ifndef RIG_STORED_CENSUS_H
#define RIG_STORED_CENSUS_H

#include "stored_layout.h"

// Gives eight counts: the vertices and triangles that are drawn; the drawn vertices that morph; the stored vertices
// with influences, and with colours or second UVs; the palette matrices; the joints of the largest skin; and the most
// joints that one vertex follows. `weights` may be NULL.
RIG_API void rig_count_stored(int64_t* counts, const RigStoredLayout* layout, const float* weights);

#endif
