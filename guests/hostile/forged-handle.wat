;; Passes a timer's handle where a stream's belongs.
(import "wasi:clocks/monotonic-clock@0.2.0" "subscribe-duration" (func $timer (param i64) (result i32)))
(import "wasi:io/streams@0.2.0" "[method]output-stream.write" (func $write (param i32 i32 i32 i32)))
(func $scan (result i32)
  (call $write (call $timer (i64.const 1)) (i32.const 0) (i32.const 1) (i32.const 16))
  (call $nothing))
