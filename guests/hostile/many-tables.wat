;; Declares 20 tables, each of which is under every limit alone.
(table 1000000 funcref) ;; x20
