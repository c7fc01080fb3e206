/* Compound keys. */
#include "check.h"

static const char *const NAMES[] = {"x", "d", "s", "v"};
static const uint32_t WIDTHS[] = {4, 1, 7, 20};

static void packs_unpacks_and_ranges(void) {
    const uint64_t fields[] = {0xA, 1, 0x15, 0xBCDEF};
    uint64_t key, low, high, back[4];
    sdx_compound *layout;
    CHECK_OK(sdx_compound_create(NAMES, WIDTHS, 4, &layout));
    CHECK_OK(sdx_compound_pack(layout, fields, 4, &key));
    CHECK_EQ(key, 0xA95BCDEF);
    CHECK_OK(sdx_compound_unpack(layout, key, back, 4));
    CHECK(memcmp(back, fields, sizeof back) == 0);
    CHECK_OK(sdx_compound_range(layout, fields, 3, &low, &high));
    CHECK(low == 0xA9500000 && high == 0xA95FFFFF);
    CHECK_OK(sdx_compound_range(layout, NULL, 0, &low, &high));
    CHECK(low == 0 && high == 0xFFFFFFFF);
    CHECK_OK(sdx_compound_free(layout));
}

static void names_the_field_that_does_not_fit(void) {
    const uint64_t fields[] = {0, 0, 128, 0};
    uint64_t key = 7, high;
    sdx_compound *named, *unnamed;
    CHECK_OK(sdx_compound_create(NAMES, WIDTHS, 4, &named));
    CHECK_OK(sdx_compound_create(NULL, WIDTHS, 4, &unnamed));
    CHECK_ERROR(sdx_compound_pack(named, fields, 4, &key), SDX_ERR_ARGUMENT, "(\"s\") is 128");
    CHECK_ERROR(sdx_compound_range(unnamed, fields, 3, &key, &high), SDX_ERR_ARGUMENT, "field 2 is");
    CHECK_EQ(key, 7);
    CHECK_OK(sdx_compound_free(named));
    CHECK_OK(sdx_compound_free(unnamed));
}

static void refuses_bad_arguments(void) {
    const char *const missing[] = {"a", NULL};
    const uint32_t wide[] = {32, 33};
    uint64_t fields[4] = {0}, key;
    sdx_compound *layout;
    CHECK_ERROR(sdx_compound_create(NAMES, wide, 2, &layout), SDX_ERR_ARGUMENT, "65 bits");
    CHECK(layout == NULL);
    CHECK_ERROR(sdx_compound_create(missing, WIDTHS, 2, &layout), SDX_ERR_ARGUMENT, "name is NULL");
    CHECK_ERROR(sdx_compound_create(NULL, NULL, 0, &layout), SDX_ERR_ARGUMENT, "one field");
    CHECK_ERROR(sdx_compound_create(NULL, NULL, 1, &layout), SDX_ERR_ARGUMENT, "widths is NULL");
    CHECK_ERROR(sdx_compound_create(NULL, WIDTHS, 65, &layout), SDX_ERR_ARGUMENT, "65 fields");
    CHECK_ERROR(sdx_compound_create(NULL, WIDTHS, 4, NULL), SDX_ERR_ARGUMENT, "out is NULL");
    CHECK_ERROR(sdx_compound_pack(NULL, fields, 4, &key), SDX_ERR_ARGUMENT, "handle is NULL");
    CHECK_OK(sdx_compound_free(NULL));

    CHECK_OK(sdx_compound_create(NULL, WIDTHS, 4, &layout));
    CHECK_ERROR(sdx_compound_pack(layout, fields, 3, &key), SDX_ERR_ARGUMENT, "4 fields, not 3");
    CHECK_ERROR(sdx_compound_pack(layout, NULL, 4, &key), SDX_ERR_ARGUMENT, "fields is NULL");
    CHECK_ERROR(sdx_compound_pack(layout, fields, 4, NULL), SDX_ERR_ARGUMENT, "key is NULL");
    CHECK_ERROR(sdx_compound_unpack(layout, 0, fields, 3), SDX_ERR_ARGUMENT, "4 fields, not 3");
    CHECK_ERROR(sdx_compound_unpack(layout, UINT64_MAX, fields, 4), SDX_ERR_ARGUMENT, "wider");
    CHECK_ERROR(sdx_compound_range(layout, fields, 1, &key, NULL), SDX_ERR_ARGUMENT, "high is NULL");
    CHECK_OK(sdx_compound_free(layout));
}

int main(void) {
    RUN(packs_unpacks_and_ranges);
    RUN(names_the_field_that_does_not_fit);
    RUN(refuses_bad_arguments);
    return check_exit_status();
}
