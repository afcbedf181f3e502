// Votes from an inverted file of 64-bit signatures (Jegou, Douze and Schmid 2008).
#pragma once

#include <stddef.h>
#include <stdint.h>

// Word w's entries run from starts[w] to starts[w + 1], ordered by owner. Each probe is a word and a signature. It
// has one vote, which the owners share by the affinity[Hamming distance] of their nearest entry, after `abstention`
// for each entry of the word has been set aside. Distances from `limit` (at most 65) up do not count.
// `near_owners` and `near_affinities` are scratch, one longer than `votes`, to which the shares are added.
void wp_inverted_file_votes(const int64_t *starts, const uint64_t *signatures, const int32_t *owners,
                            const int32_t *probe_words, const uint64_t *probe_signatures, size_t probe_count,
                            const float *affinity, int limit, float abstention, int32_t *near_owners,
                            float *near_affinities, float *votes);
