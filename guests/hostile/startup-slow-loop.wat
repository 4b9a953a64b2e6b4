;; Loops in its start-up, with all the fuel there is.
(func $startup (result i32)
  (loop $again (br $again))
  (call $nothing))
