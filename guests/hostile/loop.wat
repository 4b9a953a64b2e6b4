;; Loops for ever.
(func $scan (result i32)
  (loop $again (br $again))
  (call $nothing))
