#include "inverted_file.h"

#include "forms.h"

WP_LOOPS inverted_file_votes(const int64_t *starts, const uint64_t *signatures, const int32_t *owners,
                             const int32_t *probe_words, const uint64_t *probe_signatures, size_t probe_count,
                             const float *affinity, int limit, float abstention, int32_t *near_owners,
                             float *near_affinities, float *votes) {
    enum { BLOCK = 256 };
    for (size_t probe = 0; probe < probe_count; probe++) {
        int64_t first = starts[probe_words[probe]], end = starts[probe_words[probe] + 1];
        size_t near = 0;
        near_owners[0] = -1;
        for (int64_t block = first; block < end; block += BLOCK) {
            // Near entries are few and fall at random, so they are first gathered without a branch.
            int hits[BLOCK], hit_count = 0, size = end - block < BLOCK ? (int)(end - block) : BLOCK;
            for (int i = 0; i < size; i++) {
                hits[hit_count] = i;
                hit_count += __builtin_popcountll(signatures[block + i] ^ probe_signatures[probe]) < limit;
            }
            for (int hit = 0; hit < hit_count; hit++) {
                int64_t entry = block + hits[hit];
                float found = affinity[__builtin_popcountll(signatures[entry] ^ probe_signatures[probe])];
                if (owners[entry] != near_owners[near]) near_owners[++near] = owners[entry], near_affinities[near] = 0;
                if (found > near_affinities[near]) near_affinities[near] = found;
            }
        }
        float total = abstention * (float)(end - first);
        for (size_t i = 1; i <= near; i++) total += near_affinities[i];
        for (size_t i = 1; i <= near; i++) votes[near_owners[i]] += near_affinities[i] / total;
    }
}

WP_IN_EVERY_FORM(wp_inverted_file_votes, inverted_file_votes,
                 (const int64_t *starts, const uint64_t *signatures, const int32_t *owners, const int32_t *probe_words,
                  const uint64_t *probe_signatures, size_t probe_count, const float *affinity, int limit,
                  float abstention, int32_t *near_owners, float *near_affinities, float *votes),
                 (starts, signatures, owners, probe_words, probe_signatures, probe_count, affinity, limit, abstention,
                  near_owners, near_affinities, votes))
