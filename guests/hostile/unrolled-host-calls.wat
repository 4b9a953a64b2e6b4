;; Makes costly host calls in a straight line, with no loop or function at which to be interrupted.
(import "agent:handler/model@0.1.0" "complete"
  (func $complete (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
(func $scan (result i32) (local $o i32)
  (call $grow (i32.const 64))
  (call $complete (local.get $o) (local.get $o) (local.get $o) (local.get $o) (local.get $o) (local.get $o) (i32.const 1) (i32.const 65536) (i32.const 4194304) (i32.const 16)) ;; x2000
  ;; A trap, since any function that ran now would notice the timeout, however late.
  unreachable)
