;; Polls one timer two million times in one call.
(import "wasi:clocks/monotonic-clock@0.2.0" "subscribe-duration" (func $timer (param i64) (result i32)))
(import "wasi:io/poll@0.2.0" "poll" (func $poll (param i32 i32 i32)))
(func $scan (result i32) (local $at i32) (local $handle i32)
  (call $grow (i32.const 128))
  (local.set $handle (call $timer (i64.const 1)))
  (loop $again
    (i32.store offset=65536 (local.get $at) (local.get $handle))
    (local.set $at (i32.add (local.get $at) (i32.const 4)))
    (br_if $again (i32.lt_u (local.get $at) (i32.const 8000000))))
  (call $poll (i32.const 65536) (i32.const 2000000) (i32.const 16))
  (call $nothing))
