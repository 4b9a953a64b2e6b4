;; Asks for random bytes without end, a few at a time.
(import "wasi:random/random@0.2.0" "get-random-bytes" (func $random (param i64 i32)))
(func $scan (result i32)
  (loop $again (call $random (i64.const 16384) (i32.const 16)) (br $again))
  (call $nothing))
