-- scripts/check-scan makes /data/app.db from this. Every row is made up.
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, email TEXT, city TEXT);
INSERT INTO customers VALUES (1, 'Ines Okafor', 'ines@mail.example', 'Leeds'), (2, 'Tom O''Dea', 'tom@mail.example', 'Cork');

CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, status TEXT, total REAL, placed TEXT);
INSERT INTO orders VALUES (1, 1, 'open', 42.5, '2026-03-02'), (2, 2, 'shipped', 18, '2026-03-04'), (3, 1, 'shipped', 7.2, '2026-03-09');

CREATE TABLE tickets (id TEXT PRIMARY KEY, subject TEXT, status TEXT, resolution TEXT);
INSERT INTO tickets VALUES ('TCK-4821', 'The lamp flickers', 'open', NULL), ('TCK-4907', 'Wrong colour', 'open', NULL);

CREATE TABLE tenants (id INTEGER PRIMARY KEY, name TEXT, flat INTEGER, arrears REAL);
INSERT INTO tenants VALUES (1, 'Mara Lindqvist', 12, 0), (2, 'Yusuf Demir', 14, 310);

CREATE TABLE bookings (id INTEGER PRIMARY KEY, guest TEXT, day TEXT, seats INTEGER);
INSERT INTO bookings VALUES (1, 'Novak', '2026-05-01', 4), (2, 'Achebe', '2026-05-02', 2);

CREATE TABLE stock (sku TEXT PRIMARY KEY, name TEXT, quantity INTEGER);
INSERT INTO stock VALUES ('VEG-01', 'Leeks', 30), ('DRY-07', 'Flour', 12);
