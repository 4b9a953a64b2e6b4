;; Multiplies matrices whose sizes overflow, to have the host read past their 16 bytes.
(import "agent:handler/matrices@0.1.0" "multiply"
  (func $multiply (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
(func $scan (result i32)
  (call $multiply
    (i32.const -1) (i32.const -1) (i32.const 0) (i32.const -1) (i32.const 256) (i32.const 16)
    (i32.const -1) (i32.const -1) (i32.const 0) (i32.const -1) (i32.const 256) (i32.const 16)
    (i32.const 16))
  (call $error (i32.load (i32.const 20)) (i32.load (i32.const 24))))
