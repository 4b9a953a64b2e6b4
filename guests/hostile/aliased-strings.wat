;; Passes 256 messages that all point to the same MiB.
(import "agent:handler/model@0.1.0" "complete"
  (func $complete (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
(func $scan (result i32) (local $at i32)
  (call $grow (i32.const 16))
  ;; A message takes 24 bytes: its kind, and then the address and length of its text.
  (loop $again
    (i32.store offset=8196 (local.get $at) (i32.const 65536))
    (i32.store offset=8200 (local.get $at) (i32.const 1048576))
    (local.set $at (i32.add (local.get $at) (i32.const 24)))
    (br_if $again (i32.lt_u (local.get $at) (i32.const 6144))))
  (call $complete (i32.const 8192) (i32.const 256) (i32.const 0) (i32.const 0) (i32.const 0)
    (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 16))
  (call $nothing))
