;; Fills 8 MiB with each instruction, for far less fuel than that if each counted as one.
(func $scan (result i32) (local $done i32)
  (call $grow (i32.const 128))
  (loop $again
    (memory.fill (i32.const 65536) (i32.const 1) (i32.const 8388608))
    (local.set $done (i32.add (local.get $done) (i32.const 1)))
    (br_if $again (i32.lt_u (local.get $done) (i32.const 1000))))
  (call $nothing))
