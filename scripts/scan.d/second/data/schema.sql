-- scripts/check-scan makes /data/app.db from this. Every row is made up.
CREATE TABLE stations (id TEXT PRIMARY KEY, name TEXT, folder TEXT);
INSERT INTO stations VALUES ('stn_7f3a91', 'Upper Wend', 'upper-wend'), ('stn_c20e58', 'Miller''s Race', 'mill-race');

CREATE TABLE samples (id INTEGER PRIMARY KEY, station_id TEXT, day TEXT, taker TEXT, ph REAL, nitrate REAL);
INSERT INTO samples VALUES
  (1, 'stn_7f3a91', '2026-04-02', 'Adaeze', 7.4, 3.1),
  (2, 'stn_7f3a91', '2026-04-09', 'O''Rourke', 7.1, 4.6),
  (3, 'stn_c20e58', '2026-04-09', 'Adaeze', 6.8, 11.2);
