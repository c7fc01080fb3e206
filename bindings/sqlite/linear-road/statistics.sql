-- Linear Road's segment statistics. Insert position reports into `reports`, and read `statistics`.

-- The present minute and the five before it. A key is a segment, above a vehicle's 32 bits.
CREATE VIRTUAL TABLE speeds USING streamdex_window(
    time INTEGER, key INTEGER, speed INTEGER, duration = 360, slide = 60);

-- LAV is the latest average velocity, or -1 for an empty road. NOV is the number of vehicles.
CREATE TABLE statistics(minute, segment, lav, nov, PRIMARY KEY (minute, segment)) WITHOUT ROWID;

CREATE VIEW minutes_ago(n) AS VALUES (1), (2), (3), (4), (5);

-- A segment is (expressway * 2 + direction) * 100 + its number.
CREATE VIEW reports(time, vehicle, speed, segment) AS SELECT 0, 0, 0, 0 WHERE FALSE;

CREATE TRIGGER on_report INSTEAD OF INSERT ON reports BEGIN
    INSERT INTO speeds VALUES (new.time, new.segment << 32 | new.vehicle, new.speed);
END;

-- The statistics hold for a whole minute, so a segment's first report in each computes them.
CREATE TRIGGER on_first_report INSTEAD OF INSERT ON reports
WHEN NOT EXISTS (SELECT * FROM statistics WHERE minute = new.time / 60 AND segment = new.segment)
BEGIN
    INSERT INTO statistics
    SELECT new.time / 60, new.segment,
           coalesce(CAST(avg(speed) AS INTEGER), -1),
           coalesce(sum(vehicles) FILTER (WHERE n = 1), 0)
    FROM (SELECT n, avg(vehicle.mean) AS speed, count(*) AS vehicles
          FROM minutes_ago, streamdex_key_stats(
              'speeds', new.segment << 32, new.segment << 32 | 0xffffffff,
              (new.time / 60 - n) * 60, (new.time / 60 - n) * 60 + 59) AS vehicle
          GROUP BY n);
END;
