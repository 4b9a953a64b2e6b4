;; Loops for ever in its start-up.
(func $startup (result i32)
  (loop $again (br $again))
  (call $nothing))
