// Lane operations against the C library and plain loops.
#include "check.h"
#include "kernel/lanes/records.h"

static vfloat random_lanes(Random *random, float low, float high) {
    vfloat x = {0};
    FOR_LANES (lane)
        x[lane] = random_between(random, low, high);
    return x;
}

TEST(elementary_functions_match_the_c_library) {
    Random random = {1};
    for (int i = 0; i < 20000; i++) {
        vfloat x = random_lanes(&random, -3, 3), y = random_lanes(&random, -3, 3);
        vfloat wide = random_lanes(&random, -80, 80), grown = vexp(wide), logarithm = vlog(grown);
        vfloat angle = vatan2(y, x);
        SinCos turn = sincos_turns(x);
        FOR_LANES (k) {
            assert_near(turn.sin[k], sin(2 * M_PI * x[k]), 3e-7);
            assert_near(turn.cos[k], cos(2 * M_PI * x[k]), 3e-7);
            assert_near(grown[k] / exp((double)wide[k]), 1, 3e-7);
            assert_near(logarithm[k], log((double)grown[k]), 3e-7 * (1 + fabsf(wide[k])));
            assert_near(angle[k], atan2((double)y[k], x[k]), 5e-7);
        }
    }
}

// The run that is mirrored starts inside a row, and ends with too few words to fill one.
typedef struct {
    float before, point[3];
    int32_t number;
    float pair[2];
} Record;

typedef struct {
    V3 point;
    vint number;
    V2 pair;
} RecordLanes;
LANES_OF(RecordLanes, Record, point, number, pair);

TEST(records_round_trip_through_any_order_and_leave_other_fields_alone) {
    Record from[LANES], to[LANES] = {0};
    FOR_LANES (lane) {
        float base = (float)(10 * lane);
        from[lane] = (Record){base, {base + 1, base + 2, base + 3}, -lane, {base + 5, base + 6}};
    }
    vint backwards = LANES - 1 - lane_numbers();
    RecordLanes lanes = load_lanes(RecordLanes, from, backwards);
    assert_true(all(lanes.point.z == to_float(10 * backwards + 3)));
    assert_true(all(lanes.number == -backwards));
    assert_true(all(lanes.pair.y == to_float(10 * backwards + 6)));
    store_lanes(RecordLanes, to, backwards, lanes);
    assert_true(all(load_field(to, backwards, before) == 0));
    store_field(to, backwards, before, load_field(from, backwards, before));
    assert_memory_equal(to, from, sizeof to);
    assert_true(all(broadcast_lanes(RecordLanes, &from[LANES - 1]).number == 1 - LANES));
}

TEST(masked_lanes_are_appended_in_order) {
    Random random = {3};
    for (int i = 0; i < 1000; i++) {
        vmask mask = random_lanes(&random, 0, 1) < (float)i / 999;
        uint32_t list[1 + LANES] = {99}, expected = 1;
        uint32_t count = append_lanes(list, 1, lane_numbers(), mask);
        FOR_LANES (lane)
            if (mask[lane])
                assert_int_equal(list[expected++], lane);
        assert_int_equal(list[0], 99);
        assert_int_equal(count, expected);
        assert_int_equal(count_lanes(mask_bits(mask)), count - 1);
    }
}

TEST(bits_are_reversed) {
    for (int bit = 0; bit < 32; bit++)
        assert_true(all(reverse_bits(splat_uint(1u << bit)) == 0x80000000u >> bit));
}

TEST(frames_are_orthonormal_and_right_handed) {
    Random random = {2};
    for (int i = 0; i < 1000; i++) {
        V3 z = {random_lanes(&random, -1, 1), random_lanes(&random, -1, 1),
                random_lanes(&random, -1, 1)};
        Frame frame = frame_around(normalize(z));
        assert_true(all(length(sub(cross(frame.x, frame.y), frame.z)) < 1e-6f));
        assert_true(all(vabs(length(frame.x) - 1) < 1e-6f));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementary_functions_match_the_c_library),
        cmocka_unit_test(records_round_trip_through_any_order_and_leave_other_fields_alone),
        cmocka_unit_test(masked_lanes_are_appended_in_order),
        cmocka_unit_test(bits_are_reversed),
        cmocka_unit_test(frames_are_orthonormal_and_right_handed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
