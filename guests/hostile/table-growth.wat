;; Grows a table to 30 million elements.
(table $table 0 funcref)
(elem declare func $scan)
(func $scan (result i32)
  (drop (table.grow $table (ref.func $scan) (i32.const 30000000)))
  (call $nothing))
