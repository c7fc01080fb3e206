-- What made format-1.db. That file is never made again: every later release must open it as it is.
PRAGMA page_size = 512;

CREATE VIRTUAL TABLE alerts USING streamdex_rules(symbol TEXT, price REAL, tags TEXT[]);
INSERT INTO alerts(rowid, rule)
VALUES (17, 'symbol = ''ACME'' AND price > 90'), (18, 'price < 5'), (-3, '''new'' = ANY(tags)');

CREATE VIRTUAL TABLE spans USING streamdex_intervals(INTEGER);
INSERT INTO spans VALUES (-5, 5), (10, 9223372036854775807);
CREATE VIRTUAL TABLE ranges USING streamdex_intervals(REAL);
INSERT INTO ranges VALUES (-9e999, 0.1), (0.1, 0.2);

CREATE VIRTUAL TABLE prices USING streamdex_ordered(at INTEGER, price REAL, engine = trie);
INSERT INTO prices VALUES (7, NULL), (-1, 99.5);
CREATE VIRTUAL TABLE levels USING streamdex_ordered(REAL, INTEGER);
INSERT INTO levels VALUES (0.25, 4);
CREATE VIRTUAL TABLE stock USING streamdex_ordered(name TEXT, left INTEGER);
INSERT INTO stock VALUES ('pear', 2), ('é', 3), ('', 1);

CREATE VIRTUAL TABLE load USING streamdex_window(INTEGER, host TEXT, REAL, duration = 300, slide = 60);
INSERT INTO load(advance_to) VALUES (600);
INSERT INTO load VALUES (600, 'db', 1), (5, 'db', 2), (610, 'web', NULL), (615000, 'db', 9);
