;; Fills memory in its start-up, to swell the snapshot.
(func $startup (result i32) (local $page i32)
  (loop $again
    (local.set $page (memory.grow (i32.const 16)))
    (memory.fill (i32.shl (local.get $page) (i32.const 16)) (i32.const 1) (i32.const 1048576))
    (br_if $again (i32.lt_u (memory.size) (i32.const 4096))))
  (call $nothing))
