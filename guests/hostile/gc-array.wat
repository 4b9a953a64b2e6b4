;; Asks the garbage collector for one array of 256 MiB.
(type $words (array (mut i64)))
(func $scan (result i32)
  (drop (array.new_default $words (i32.const 33554432)))
  (call $nothing))
