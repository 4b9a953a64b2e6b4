;; Returns a confidence of NaN, to upset the sorting of scores.
(func $scan (result i32)
  (f64.store (i32.const 264) (f64.const nan))
  (call $findings (i32.const 256) (i32.const 1)))
