;; Waits for ever on a shared memory, where no fuel burns.
(memory $shared 1 1 shared)
(func $scan (result i32)
  (drop (memory.atomic.wait32 $shared (i32.const 0) (i32.const 0) (i64.const -1)))
  (call $nothing))
