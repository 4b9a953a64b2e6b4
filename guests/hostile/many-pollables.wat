;; Polls ever more timers at once.
(import "wasi:clocks/monotonic-clock@0.2.0" "subscribe-duration" (func $timer (param i64) (result i32)))
(import "wasi:io/poll@0.2.0" "poll" (func $poll (param i32 i32 i32)))
(func $scan (result i32) (local $count i32)
  (call $grow (i32.const 1))
  (loop $again
    (i32.store offset=65536 (i32.shl (local.get $count) (i32.const 2)) (call $timer (i64.const -1)))
    (local.set $count (i32.add (local.get $count) (i32.const 1)))
    (if (i32.eqz (i32.rem_u (local.get $count) (i32.const 100)))
      (then (call $poll (i32.const 65536) (local.get $count) (i32.const 16))))
    (br_if $again (i32.lt_u (local.get $count) (i32.const 5000))))
  (call $nothing))
