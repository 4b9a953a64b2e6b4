;; Keeps state in a table, which no snapshot holds.
(table $table 1 funcref)
(elem declare func $startup)
(func $startup (result i32)
  (table.set $table (i32.const 0) (ref.func $startup))
  (call $nothing))
