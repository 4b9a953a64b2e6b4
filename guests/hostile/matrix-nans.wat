;; Multiplies a signalling NaN with a payload, whose bits would tell one CPU from another.
(import "agent:handler/matrices@0.1.0" "multiply"
  (func $multiply (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
(data (i32.const 256) "\01\02\a3\ff" "\00\00\80\3f" "got the plain NaN")
(func $scan (result i32)
  (call $multiply
    (i32.const 1) (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 256) (i32.const 4)
    (i32.const 1) (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 260) (i32.const 4)
    (i32.const 16))
  (if (i32.ne (i32.load (i32.load (i32.const 20))) (i32.const 0x7fc00000))
    (then (return (call $nothing))))
  (call $error (i32.const 264) (i32.const 17)))
