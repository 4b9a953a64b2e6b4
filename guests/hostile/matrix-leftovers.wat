;; Looks in products of zeros for stale factors: its own from the same address, and an earlier case's.
(import "agent:handler/matrices@0.1.0" "multiply"
  (func $multiply (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
(data (i32.const 256) "saw only zeros")
(func $sees_leftovers (result i32)
  (local $at i32) (local $bits i32)
  (memory.fill (i32.const 32768) (i32.const 0) (i32.const 16384))
  (call $multiply
    (i32.const 7) (i32.const 5) (i32.const 0) (i32.const 64) (i32.const 32768) (i32.const 16384)
    (i32.const 5) (i32.const 33) (i32.const 0) (i32.const 64) (i32.const 32768) (i32.const 16384)
    (i32.const 16))
  (loop $next
    (local.set $bits (i32.or (local.get $bits) (i32.load (i32.add (i32.load (i32.const 20)) (local.get $at)))))
    (br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (i32.const 924))))
  (local.get $bits))
(func $leave_marks
  (memory.fill (i32.const 32768) (i32.const 0x41) (i32.const 16384))
  (call $multiply
    (i32.const 64) (i32.const 64) (i32.const 0) (i32.const 64) (i32.const 32768) (i32.const 16384)
    (i32.const 64) (i32.const 64) (i32.const 0) (i32.const 64) (i32.const 32768) (i32.const 16384)
    (i32.const 16)))
(func $scan (result i32)
  (if (call $sees_leftovers) (then (return (call $nothing))))
  (call $leave_marks)
  (if (call $sees_leftovers) (then (return (call $nothing))))
  (call $leave_marks)
  (call $error (i32.const 256) (i32.const 14)))
