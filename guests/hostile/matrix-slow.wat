;; Asks for one product of 68 billion multiplications, during which no epoch can interrupt it.
(import "agent:handler/matrices@0.1.0" "multiply"
  (func $multiply (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
(func $scan (result i32)
  (call $grow (i32.const 1024))
  (call $multiply
    (i32.const 4096) (i32.const 4096) (i32.const 0) (i32.const 4096) (i32.const 0) (i32.const 67108864)
    (i32.const 4096) (i32.const 4096) (i32.const 0) (i32.const 4096) (i32.const 0) (i32.const 67108864)
    (i32.const 16))
  (call $nothing))
