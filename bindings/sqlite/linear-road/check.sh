#!/bin/sh
# check.sh EXTENSION FOLDER: compares statistics.sql with the expected tolls of each data set.
set -eu
extension=$(realpath "$1")
statistics=$(realpath "$(dirname "$0")/statistics.sql")

for set in "$2"/*/; do
    result=$(cd "$set" && sqlite3 -bail :memory: <<SQL
.load '$extension'
.read '$statistics'
CREATE TABLE input(type INT, time INT, vehicle INT, speed INT, xway INT, lane INT, dir INT, seg INT,
                   position, query, start, finish, weekday, minute_of_day, day);
CREATE TABLE tolls(time INT, vehicle INT, lav INT, toll INT);
.import --csv input.dat input
.import --csv expected/tolls.csv tolls
CREATE TABLE positions AS
    SELECT time, vehicle, speed, (xway * 2 + dir) * 100 + seg AS segment FROM input WHERE type = 0;
INSERT INTO reports SELECT * FROM positions;
SELECT count(*) FILTER (WHERE s.lav = t.lav AND t.toll IN (0, 2 * (s.nov - 50) * (s.nov - 50)))
FROM tolls t JOIN positions p USING (time, vehicle)
JOIN statistics s ON s.minute = p.time / 60 AND s.segment = p.segment;
SQL
    )
    expected=$(grep -c . "$set/expected/tolls.csv")
    echo "$(basename "$set"): $result of $expected tolls have the expected statistics"
    [ "$result" -eq "$expected" ]
done
