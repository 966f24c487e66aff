#include "partners.h"

#include <stdlib.h>

// An image's lane votes for each lane of the source that has its weight. The votes for a joint form a linked list.
typedef struct {
    size_t earlier; // Counted from 1.
    uint16_t candidate;
} Vote;

static int64_t winner(size_t* tallies, const Vote* votes, size_t last, int64_t unopposed) {
    int64_t best = unopposed;
    size_t most = 0;
    for (size_t at = last; at; at = votes[at].earlier) {
        size_t tally = ++tallies[votes[at].candidate];
        if (tally > most || (tally == most && votes[at].candidate < best)) best = votes[at].candidate, most = tally;
    }
    for (size_t at = last; at; at = votes[at].earlier) tallies[votes[at].candidate] = 0;
    return best;
}

static bool is_copy(size_t image, size_t source, const uint16_t* joints, const float* weights,
                    const int64_t* partners) {
    for (size_t ours = image; ours < image + RIG_INFLUENCES; ours++) {
        bool found = !(weights[ours] > 0);
        for (size_t theirs = source; theirs < source + RIG_INFLUENCES; theirs++)
            found |= weights[theirs] == weights[ours] && partners[joints[theirs]] == joints[ours];
        if (!found) return false;
    }
    int surplus = 0;
    for (size_t lane = 0; lane < RIG_INFLUENCES; lane++)
        surplus += (weights[source + lane] > 0) - (weights[image + lane] > 0);
    return !surplus;
}

RigStatus rig_find_partners(int64_t* partners, bool* differs, const uint16_t* joints, const float* weights,
                            const int64_t* sources, size_t points, size_t images, size_t joint_count) {
    Vote* votes = malloc((images * RIG_INFLUENCES * RIG_INFLUENCES + 1) * sizeof(Vote));
    size_t* last_votes = calloc(2 * joint_count + 1, sizeof(size_t));
    RigStatus status = votes && last_votes ? RIG_DONE : RIG_NO_MEMORY;
    if (status == RIG_DONE) {
        size_t count = 0, *tallies = last_votes + joint_count;
        for (size_t i = 0; i < images; i++) {
            size_t image = (points - images + i) * RIG_INFLUENCES, source = (size_t)sources[i] * RIG_INFLUENCES;
            for (size_t theirs = source; theirs < source + RIG_INFLUENCES; theirs++)
                for (size_t ours = image; weights[theirs] > 0 && ours < image + RIG_INFLUENCES; ours++)
                    if (weights[ours] == weights[theirs]) {
                        votes[++count] = (Vote){last_votes[joints[theirs]], joints[ours]};
                        last_votes[joints[theirs]] = count;
                    }
        }
        for (size_t joint = 0; joint < joint_count; joint++)
            partners[joint] = winner(tallies, votes, last_votes[joint], (int64_t)joint);
        for (size_t i = 0; i < images; i++)
            differs[i] = !is_copy((points - images + i) * RIG_INFLUENCES, (size_t)sources[i] * RIG_INFLUENCES, joints,
                                  weights, partners);
    }
    free(votes);
    free(last_votes);
    return status;
}
