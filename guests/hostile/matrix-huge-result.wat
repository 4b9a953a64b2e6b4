;; Multiplies a column by a row of 32 KiB, for a result of 256 MiB.
(import "agent:handler/matrices@0.1.0" "multiply"
  (func $multiply (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
(func $scan (result i32)
  (call $multiply
    (i32.const 8192) (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 0) (i32.const 32768)
    (i32.const 1) (i32.const 8192) (i32.const 0) (i32.const 8192) (i32.const 0) (i32.const 32768)
    (i32.const 16))
  (call $nothing))
