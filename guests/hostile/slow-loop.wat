;; Spins on instructions that take much time for their fuel.
(global $x (mut f64) (f64.const 1e-310))
(func $scan (result i32)
  (loop $again
    (global.set $x (f64.div (global.get $x) (f64.sqrt (f64.const 1))))
    (br $again))
  (call $nothing))
