#ifndef RIG_STORED_SKINS_H
#define RIG_STORED_SKINS_H

#include "stored_layout.h"

// Checks that each joint is a node, that each skin is drawn, and that the vertices' `lanes` stay inside the skins that
// draw them. `drawn` is scratch, with a byte for each skin.
RIG_API RigFault rig_check_stored_joints(uint8_t* drawn, const RigStoredLayout* layout, const int32_t* joint_nodes,
                                         const uint16_t* lanes);

// Checks the inverse binds, and where each skin's joints are in the hierarchy. `places` is from rig_check_stored_nodes,
// and a skin without a skeleton has -1. `last_skins` is scratch, with an entry for each node.
RIG_API RigFault rig_check_stored_skins(int32_t* last_skins, const RigStoredLayout* layout, const int32_t* joint_nodes,
                                        const float* inverse_binds, const int32_t* skeletons, const int32_t* places,
                                        double max_magnitude, double singular_ratio);

#endif
