// Checkpoints store digests, so they never change. These values are from the xxHash library.
#include "base/digest.h"
#include "check.h"

static void digests_are_those_of_xxh64(void **state) {
    (void)state;
    unsigned char bytes[111];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(7 * i);
    assert_int_equal(digest_bytes(0, NULL, 0), 0xef46db3751d8e999u);
    assert_int_equal(digest_bytes(5, bytes, 15), 0xcfe9d0227cea8c31u);
    assert_int_equal(digest_bytes(5, bytes, sizeof bytes), 0xdd8936d0fcd97791u);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(digests_are_those_of_xxh64)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
