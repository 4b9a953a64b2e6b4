;; Reads the byte after its memory.
(func $scan (result i32)
  (i32.store8 (i32.const 256) (i32.load8_u (i32.const 65536)))
  (call $error (i32.const 256) (i32.const 1)))
