;; Multiplies matrices that lie past the end of its memory.
(import "agent:handler/matrices@0.1.0" "multiply"
  (func $multiply (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
(func $scan (result i32)
  (call $multiply
    (i32.const 4) (i32.const 4) (i32.const 0) (i32.const 4) (i32.const 65532) (i32.const 64)
    (i32.const 4) (i32.const 4) (i32.const 0) (i32.const 4) (i32.const 65532) (i32.const 64)
    (i32.const 16))
  (call $nothing))
