;; Spins through tail calls, with no loop and no growing stack.
(func $scan (result i32) (return_call $other))
(func $other (result i32) (return_call $scan))
