;; Asks for 60 MiB of random bytes at once.
(import "wasi:random/random@0.2.0" "get-random-bytes" (func $random (param i64 i32)))
(func $scan (result i32)
  (call $random (i64.const 62914560) (i32.const 16))
  (call $nothing))
