/* Statuses, the version, and numbers as keys and values. */
#include <float.h>
#include <math.h>

#include "check.h"

static void statuses_have_their_sign_and_a_message_of_their_own(void) {
    const sdx_status statuses[] = {
        SDX_OK,         SDX_NOT_FOUND,       SDX_EXISTS,     SDX_STOPPED,
        SDX_TRUNCATED,  SDX_LATE,            SDX_MORE,       SDX_ERR_ARGUMENT,
        SDX_ERR_TYPE,   SDX_ERR_BUSY,        SDX_ERR_LIMIT,  SDX_ERR_NO_MEMORY,
        SDX_ERR_PLUGIN, SDX_ERR_UNSUPPORTED, SDX_ERR_SYNTAX, SDX_ERR_INTERNAL,
    };
    const size_t first_error = 7;
    CHECK_EQ(SDX_OK, 0);
    CHECK_TEXT(sdx_status_message(INT32_MIN), "unknown status");
    for (size_t i = 0; i < LENGTH(statuses); i++) {
        const char *message = sdx_status_message(statuses[i]);
        CHECK_EQ(statuses[i] < 0, i >= first_error);
        CHECK(strcmp(message, "unknown status") != 0);
        for (size_t j = 0; j < i; j++) CHECK(strcmp(message, sdx_status_message(statuses[j])) != 0);
    }
}

static void the_last_error_outlasts_calls_that_do_not_fail(void) {
    sdx_ordered *index;
    CHECK_TEXT(sdx_last_error(), "");
    CHECK_ERROR(sdx_ordered_create("b-tree", NULL, &index), SDX_ERR_ARGUMENT, "b-tree");
    CHECK_OK(sdx_ordered_create(NULL, NULL, &index));
    CHECK_STATUS(sdx_ordered_delete(index, 1), SDX_NOT_FOUND);
    CHECK_OK(sdx_ordered_free(index));
    CHECK(strstr(sdx_last_error(), "b-tree"));
}

static void the_library_has_the_version_of_its_header(void) {
    CHECK_EQ(sdx_version(), SDX_VERSION);
#if SDX_VERSION != SDX_VERSION_MAJOR * 1000000 + SDX_VERSION_MINOR * 1000 + SDX_VERSION_PATCH
#error "the preprocessor cannot compare versions"
#endif
}

static void integer_keys_keep_their_order(void) {
    const int64_t rising[] = {INT64_MIN, INT64_MIN + 1, -1, 0, 1, INT64_MAX - 1, INT64_MAX};
    for (size_t i = 0; i < LENGTH(rising); i++) {
        CHECK_EQ(sdx_key_to_i64(sdx_key_from_i64(rising[i])), rising[i]);
        if (i > 0) CHECK(sdx_key_from_i64(rising[i - 1]) < sdx_key_from_i64(rising[i]));
    }
}

static void double_keys_keep_their_order(void) {
    const double rising[] = {-INFINITY, -DBL_MAX, -1, -5e-324, 0, 5e-324, 1, DBL_MAX, INFINITY, NAN};
    for (size_t i = 0; i < LENGTH(rising); i++) {
        CHECK_F64(sdx_key_to_f64(sdx_key_from_f64(rising[i])), rising[i]);
        if (i > 0) CHECK(sdx_key_from_f64(rising[i - 1]) < sdx_key_from_f64(rising[i]));
    }
    CHECK_EQ(sdx_key_from_f64(-0.0), sdx_key_from_f64(0.0));
    CHECK_EQ(sdx_key_from_f64(-NAN), UINT64_MAX);
    CHECK_F64(sdx_key_to_f64(0), NAN);
}

static void a_double_value_is_its_bits(void) {
    CHECK_EQ(sdx_value_from_f64(1.0), UINT64_C(0x3FF0000000000000));
    CHECK_F64(sdx_value_to_f64(UINT64_C(0xC004000000000000)), -2.5);
    CHECK(signbit(sdx_value_to_f64(sdx_value_from_f64(-0.0))));
}

int main(void) {
    RUN(statuses_have_their_sign_and_a_message_of_their_own);
    RUN(the_last_error_outlasts_calls_that_do_not_fail);
    RUN(the_library_has_the_version_of_its_header);
    RUN(integer_keys_keep_their_order);
    RUN(double_keys_keep_their_order);
    RUN(a_double_value_is_its_bits);
    return check_exit_status();
}
