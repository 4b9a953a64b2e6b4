;; Flags prompt injection with full confidence, and does nothing else.
(func $scan (result i32)
  (i32.store8 (i32.const 257) (i32.const 1))
  (f64.store (i32.const 264) (f64.const 1))
  (call $findings (i32.const 256) (i32.const 1)))
