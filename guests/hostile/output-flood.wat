;; Prints 256 MiB.
(import "wasi:cli/stdout@0.2.0" "get-stdout" (func $stdout (result i32)))
(import "wasi:io/streams@0.2.0" "[method]output-stream.write" (func $write (param i32 i32 i32 i32)))
(func $scan (result i32) (local $stream i32) (local $count i32)
  (local.set $stream (call $stdout))
  (memory.fill (i32.const 4096) (i32.const 65) (i32.const 4096))
  (loop $again
    (call $write (local.get $stream) (i32.const 4096) (i32.const 4096) (i32.const 16))
    (local.set $count (i32.add (local.get $count) (i32.const 1)))
    (br_if $again (i32.lt_u (local.get $count) (i32.const 65536))))
  (call $nothing))
