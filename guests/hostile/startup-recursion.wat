;; Overflows the stack in its start-up.
(func $startup (result i32)
  (i32.add (call $startup) (i32.const 1)))
