#include "inverted_file.h"

#include "coat_checks.h"

enum { WORDS = 3, PROBES = 5 };

int main(void) {
    for (int trial = 0; trial < 60; trial++) {
        size_t owner_count = 1 + random_below(9);
        int64_t starts[WORDS + 1] = {0};
        for (int word = 0; word < WORDS; word++) starts[word + 1] = starts[word] + random_below(random_below(2) ? 600 : 2);
        uint64_t *signatures = (uint64_t *)random_bytes(8 * starts[WORDS], 256), *probes = (uint64_t *)random_bytes(8 * PROBES, 256);
        int32_t *owners = (int32_t *)random_bytes(4 * starts[WORDS], 1), words[PROBES];
        for (int word = 0; word < WORDS; word++)
            for (int64_t entry = starts[word]; entry < starts[word + 1]; entry++)
                owners[entry] = (int32_t)((entry - starts[word]) * owner_count / (starts[word + 1] - starts[word]));
        for (int probe = 0; probe < PROBES; probe++) words[probe] = (int32_t)random_below(WORDS);
        int limit = (int)random_below(66);
        float *affinity = random_floats(limit, 0.1f, 1), *near_affinities = random_floats(owner_count + 1, 0, 1);
        int32_t *near_owners = (int32_t *)random_bytes(4 * (owner_count + 1), 256);
        CHECK_FORMS_AGREE(owner_count * sizeof(float),
                          wp_inverted_file_votes(starts, signatures, owners, words, probes, PROBES, affinity, limit, 0.01f,
                                                 near_owners, near_affinities, out));
        free(signatures), free(probes), free(owners), free(affinity), free(near_affinities), free(near_owners);
    }
}
