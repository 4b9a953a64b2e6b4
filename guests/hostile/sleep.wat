;; Sleeps for an hour, and says so if its clock agrees.
(import "wasi:clocks/monotonic-clock@0.2.0" "now" (func $now (result i64)))
(import "wasi:clocks/monotonic-clock@0.2.0" "subscribe-duration" (func $timer (param i64) (result i32)))
(import "wasi:io/poll@0.2.0" "[method]pollable.block" (func $block (param i32)))
(data (i32.const 256) "slept for an hour")
(func $scan (result i32)
  (call $block (call $timer (i64.const 3600000000000)))
  (if (i64.lt_u (call $now) (i64.const 3600000000000)) (then (return (call $nothing))))
  (call $error (i32.const 256) (i32.const 17)))
