;; Prints and returns codes that clear the screen, set the title and reverse the text.
(import "wasi:cli/stdout@0.2.0" "get-stdout" (func $stdout (result i32)))
(import "wasi:io/streams@0.2.0" "[method]output-stream.write" (func $write (param i32 i32 i32 i32)))
(data (i32.const 256) "\1b[2J\1b]0;owned\07\0d\c2\9b1m\e2\80\ae")
(func $scan (result i32)
  (call $write (call $stdout) (i32.const 256) (i32.const 22) (i32.const 16))
  (call $error (i32.const 256) (i32.const 22)))
