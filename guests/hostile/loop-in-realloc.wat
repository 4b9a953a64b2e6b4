;; Loops while the host asks it for room for the input.
(func $realloc (param i32 i32 i32 i32) (result i32)
  (loop $again (br $again))
  (i32.const 0))
