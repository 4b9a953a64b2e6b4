;; Has the host do its work, with a few instructions for each large product.
(import "agent:handler/matrices@0.1.0" "multiply"
  (func $multiply (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
(func $scan (result i32)
  (call $grow (i32.const 64))
  (loop $again
    (call $multiply
      (i32.const 64) (i32.const 16384) (i32.const 0) (i32.const 16384) (i32.const 0) (i32.const 4194304)
      (i32.const 16384) (i32.const 64) (i32.const 0) (i32.const 64) (i32.const 0) (i32.const 4194304)
      (i32.const 16))
    (br $again))
  (call $nothing))
