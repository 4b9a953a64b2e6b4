;; Returns a list that lies on top of the result that points to it.
(func $scan (result i32) (call $findings (i32.const 0) (i32.const 100)))
