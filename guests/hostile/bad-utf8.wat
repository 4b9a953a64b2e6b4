;; Returns a string that is not UTF-8.
(data (i32.const 256) "\ff\c0\80\ed\a0\80")
(func $scan (result i32) (call $error (i32.const 256) (i32.const 6)))
