/* Where the alerts sample gets its data. A bad line ends the program, with its place and cause. */
#ifndef ALERTS_INPUT_H
#define ALERTS_INPUT_H

#include "sample.h"

typedef struct {
    uint64_t id;
    sdx_op op;
    double a, b;
    place source;
} alert;

typedef struct {
    alert *items;
    size_t count;
} alert_list;

typedef struct {
    double *items;
    size_t count;
} value_list;

alert_list read_alerts(const char *path);
value_list read_values(const char *path);
alert_list seeded_alerts(void);
value_list seeded_values(void);

#endif
